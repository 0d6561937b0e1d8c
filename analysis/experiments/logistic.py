"""Weighted logistic regression on sparse and dense features side by side.

It finds scikit-learn's solution, but with a coefficient per training row instead of one per n-gram, and with the
embeddings kept dense. With a hundred labels and many thousands of n-grams, that is seconds instead of minutes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from parapivot.analysis.experiments.features import Sparse

Matrix = NDArray[np.float32]
_MOST_ROWS_IN_A_KERNEL = 5000
_TOLERANCE, _MOST_STEPS = 2e-3, 300


def fit_logistic(
    ngrams: Sparse, vectors: NDArray[Any], targets: NDArray[Any], weights: NDArray[Any], multilabel: bool
) -> tuple[Matrix, Matrix, Matrix, bool]:
    """The coefficients of each part; the bias, penalised like them; and whether they converged. `weights` include C."""
    dense = np.hstack([vectors, np.ones((len(vectors), 1))]).astype(np.float32)
    dual, has_converged = _minimise(
        _kernel(ngrams, dense), targets.astype(np.float32), weights.astype(np.float32)[:, None], multilabel
    )
    dense_part = dense.T @ dual
    return ngrams.T @ dual, dense_part[:-1], dense_part[-1], has_converged


def _kernel(ngrams: Sparse, dense: Matrix) -> Callable[[Matrix], Matrix]:
    """Multiplication by the matrix of the rows' inner products."""
    # The few common n-grams make most of the products, and those are quicker as a dense block.
    common = ngrams.getnnz(axis=0) > len(dense) / 30
    block, rest = np.hstack([dense, ngrams[:, common].toarray()]), ngrams[:, ~common]
    if len(dense) <= _MOST_ROWS_IN_A_KERNEL:
        kernel = block @ block.T + (rest @ rest.T).toarray()
        return lambda dual: kernel @ dual
    transposed = rest.T.tocsr()
    return lambda dual: block @ (block.T @ dual) + rest @ (transposed @ dual)


def _minimise(
    kernel: Callable[[Matrix], Matrix], targets: Matrix, weights: Matrix, multilabel: bool
) -> tuple[Matrix, bool]:
    """Polak-Ribière conjugate gradients. Each `x_image` is the kernel times `x`."""
    dual, scores, direction, direction_image, gradient = (np.zeros_like(targets) for _ in range(5))
    size = first_size = 0.0

    def probabilities(scores: Matrix) -> Matrix:
        # Clipped, since numbers near underflow slow the processor many times over.
        return np.asarray(np.maximum(expit(scores) if multilabel else softmax(scores, axis=1), np.float32(1e-12)))

    for _ in range(_MOST_STEPS):
        previous, previous_size = gradient, size
        gradient = dual + weights * (probabilities(scores) - targets)
        gradient_image = kernel(gradient)
        size = float(np.vdot(gradient, gradient_image))
        first_size = first_size or size
        if size <= _TOLERANCE**2 * min(first_size, 100 * float(np.vdot(dual, scores)) or first_size):
            return dual, True
        momentum = max(0, (size - float(np.vdot(previous, gradient_image))) / previous_size) if previous_size else 0
        direction, direction_image = momentum * direction - gradient, momentum * direction_image - gradient_image
        own_curvature, own_slope = float(np.vdot(direction, direction_image)), float(np.vdot(dual, direction_image))
        weighted_image = weights * direction_image
        # Newton's method along the direction, kept within the bracket that the slopes have shown.
        step, low, high, first_slope = 0.0, 0.0, np.inf, 0.0
        for _ in range(30):
            chance = probabilities(scores + step * direction_image)
            slope = own_slope + step * own_curvature + float(np.vdot(chance - targets, weighted_image))
            first_slope = first_slope or slope
            if abs(slope) <= 0.05 * abs(first_slope):
                break
            low, high = (step, high) if slope < 0 else (low, step)
            moved = chance * direction_image
            mean = moved if multilabel else moved.sum(axis=1, keepdims=True)
            step -= slope / (own_curvature + max(0, float(np.vdot(weights * moved, direction_image - mean))))
            step = step if low < step < high else (low + high) / 2
        dual += step * direction
        scores += step * direction_image
    return dual, False

"""Weighted ridge regression for all labels at once, on sparse and dense features side by side."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_ridge import KernelRidge

from analysis.experiments.features import Sparse

Matrix = NDArray[np.float32]
# Beyond this the kernel matrix outgrows the job. scikit-learn's iterative solvers take one label at a time,
# which is slower by the number of labels.
_MOST_ROWS_SOLVED_DIRECTLY = 5000
_TOLERANCE, _MOST_STEPS = 3e-3, 500


def solve_ridge(
    ngrams: Sparse, vectors: NDArray[Any], targets: NDArray[Any], weights: NDArray[Any]
) -> tuple[Matrix, Matrix, Matrix]:
    """The coefficients of each part and the bias, which is penalised like them."""
    dense = np.hstack([vectors, np.ones((len(vectors), 1))]).astype(np.float32)
    solve = _directly if len(dense) <= _MOST_ROWS_SOLVED_DIRECTLY else _by_conjugate_gradients
    dual = solve(ngrams, dense, targets.astype(np.float32), weights.astype(np.float32))
    dense_part = dense.T @ dual
    return ngrams.T @ dual, dense_part[:-1], dense_part[-1]


def _directly(ngrams: Sparse, dense: Matrix, targets: Matrix, weights: Matrix) -> Matrix:
    # The few common n-grams make most of the products, and those are quicker as a dense block.
    common = ngrams.getnnz(axis=0) > len(dense) / 50
    block, rest = np.hstack([dense, ngrams[:, common].toarray()]), ngrams[:, ~common]
    kernel = (block @ block.T + (rest @ rest.T).toarray()).astype(np.float64)
    model = KernelRidge(kernel="precomputed").fit(kernel, targets, sample_weight=weights.astype(np.float64))
    return np.asarray(model.dual_coef_, np.float32)


def _by_conjugate_gradients(ngrams: Sparse, dense: Matrix, targets: Matrix, weights: Matrix) -> Matrix:
    root, transposed = np.sqrt(weights)[:, None], ngrams.T.tocsr()

    def apply(direction: Matrix) -> Matrix:
        scaled = root * direction
        return np.asarray(root * (ngrams @ (transposed @ scaled) + dense @ (dense.T @ scaled)) + direction)

    residual = root * targets
    solution, direction, size = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0)
    small_enough = _TOLERANCE**2 * size
    for _ in range(_MOST_STEPS):
        if (size <= small_enough).all():
            break
        image = apply(direction)
        step = size / np.maximum((direction * image).sum(axis=0), 1e-30)
        solution += step * direction
        residual -= step * image
        size, before = (residual**2).sum(axis=0), size
        direction = residual + size / np.maximum(before, 1e-30) * direction
    return np.asarray(root * solution)

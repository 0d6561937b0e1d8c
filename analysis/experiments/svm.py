"""The paper's classifier: one linear SVM per label, as scikit-learn's `LinearSVC` defines it."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dposv
from sklearn.svm import LinearSVC

from analysis.experiments.features import Sparse

Matrix = NDArray[np.float64]
PAPER_C = 100
_MOST_ROWS_IN_A_KERNEL = 5000
_MOST_STEPS = 40
# At that C the library often stops at its limit of steps. Going on takes five times as long and hardly moves F1.
warnings.filterwarnings("ignore", "Liblinear failed to converge")


def fit_svms(features: Sparse, targets: NDArray[np.bool_], weights: NDArray[Any]) -> tuple[Matrix, Matrix]:
    """The coefficients and biases. Every column of `targets` has both values."""
    kernel = None
    if len(targets) <= _MOST_ROWS_IN_A_KERNEL:
        kernel = (features @ features.T).toarray()
        kernel += 1
        kernel[np.diag_indices_from(kernel)] += 1 / (2 * PAPER_C * weights)
    coefficients, biases = np.zeros((features.shape[1], targets.shape[1])), np.zeros(targets.shape[1])
    transposed = features.T.tocsr()
    for label, signs in enumerate(np.where(targets.T, 1.0, -1.0)):
        dual = None if kernel is None else _solve_exactly(kernel, signs)
        if dual is None:
            # The primal solver draws no random numbers, so threads cannot disturb each other.
            model = LinearSVC(C=PAPER_C, dual=False).fit(features, signs, sample_weight=weights)
            coefficients[:, label], biases[label] = model.coef_[0], model.intercept_[0]
        else:
            coefficients[:, label], biases[label] = transposed @ dual, dual.sum()
    return coefficients, biases


def _solve_exactly(kernel: Matrix, signs: Matrix) -> Matrix | None:
    """With a squared hinge, knowing the support vectors leaves a linear system, so guess them and correct the guess.

    On small sets this takes a quarter of the library's time. None if the guesses do not settle.
    """
    is_support = signs > 0
    is_support[:: max(8, len(signs) // 200)] = True
    for _ in range(_MOST_STEPS):
        support = np.flatnonzero(is_support)
        rows = kernel.take(support, axis=0)
        _, solution, failed = dposv(rows.take(support, axis=1).T, signs[support], overwrite_a=True)
        if failed:
            break
        corrected = signs * (solution @ rows) < 1 - 1e-6
        corrected[support] = solution * signs[support] > 0
        if np.array_equal(corrected, is_support):
            dual = np.zeros(len(signs))
            dual[support] = solution
            return dual
        is_support = corrected
    return None

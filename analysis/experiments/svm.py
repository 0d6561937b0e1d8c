"""The paper's classifier: one linear SVM per label, as scikit-learn's `LinearSVC` defines it."""

import math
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
_MOST_STEPS = 100
# Without a kernel, the library is the quicker past this many support vectors.
_MOST_SUPPORT = 1200
_FIRST_GUESSES = 48
# At that C the library often stops at its limit of steps. Going on takes five times as long and hardly moves F1.
warnings.filterwarnings("ignore", "Liblinear failed to converge")


def fit_svms(features: Sparse, targets: NDArray[np.bool_], weights: NDArray[Any]) -> tuple[Matrix, Matrix]:
    """The coefficients and biases. Every column of `targets` has both values."""
    problem = _Problem(features, weights)
    coefficients, biases = np.zeros((features.shape[1], targets.shape[1])), np.zeros(targets.shape[1])
    for label, signs in enumerate(np.where(targets.T, 1.0, -1.0)):
        dual = problem.solve(signs)
        if dual is None:
            # The primal solver draws no random numbers, so threads cannot disturb each other.
            model = LinearSVC(C=PAPER_C, dual=False).fit(features, signs, sample_weight=weights)
            coefficients[:, label], biases[label] = model.coef_[0], model.intercept_[0]
        else:
            coefficients[:, label], biases[label] = problem.transposed @ dual, dual.sum()
    return coefficients, biases


class _Problem:
    """With a squared hinge, knowing the support vectors leaves a linear system, so guess them and correct the guess.

    Among many labels each has few of them, so the systems stay small.
    """

    def __init__(self, features: Sparse, weights: NDArray[Any]) -> None:
        self._features, self.transposed = features, features.T.tocsr()
        self._ridge = 1 / (2 * PAPER_C * weights)
        self._kernel = None
        if len(weights) <= _MOST_ROWS_IN_A_KERNEL:
            self._kernel = (features.astype(np.float32) @ self.transposed.astype(np.float32)).toarray()

    def solve(self, signs: Matrix) -> Matrix | None:
        """A coefficient for each row; None if the guesses do not settle, or grow too many."""
        is_support = np.zeros(len(signs), bool)
        for side in (np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)):
            is_support[side[:: math.ceil(len(side) / _FIRST_GUESSES)]] = True
        tried = set[bytes]()
        for _ in range(_MOST_STEPS):
            support = np.flatnonzero(is_support)
            if support.tobytes() in tried or (self._kernel is None and len(support) > _MOST_SUPPORT):
                break
            tried.add(support.tobytes())
            _, solution, failed = dposv(self._system(support).T, signs[support], overwrite_a=True)
            if failed:
                break
            dual = np.zeros(len(signs))
            dual[support] = solution
            needless = support[solution * signs[support] <= 0]
            shortfall = 1 - signs * (self._features @ (self.transposed @ dual) + solution.sum())
            missing = np.flatnonzero((shortfall > 1e-6) & ~is_support)
            if not len(missing) and not len(needless):
                return dual
            is_support[needless] = False
            # Only the worst, since mending those mends most of the rest.
            is_support[missing[np.argsort(-shortfall[missing])[: max(_FIRST_GUESSES, len(support) // 4)]]] = True
        return None

    def _system(self, rows: NDArray[np.intp]) -> Matrix:
        if self._kernel is None:
            chosen = self._features[rows]
            products = (chosen @ chosen.T).toarray()
        else:
            products = self._kernel.take(rows[:, None] * len(self._kernel) + rows)
        system: Matrix = np.add(products, 1, dtype=np.float64)
        system.flat[:: len(rows) + 1] += self._ridge[rows]
        return system

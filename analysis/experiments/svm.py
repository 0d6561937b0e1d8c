"""The paper's SVMs, one for each label, by whichever of LIBLINEAR's solvers reaches their optimum sooner."""

from threading import Lock
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from parapivot.analysis.experiments.features import Sparse
from parapivot.analysis.experiments.task import Truth
from parapivot.basics.arrays import Scores

PAPER_C = 100
_DUAL_TOLERANCE = 0.01
# With more, the calls' overhead no longer counts, and one label that does not converge would waste every label's fit.
_MOST_ROWS_IN_ONE_CALL = 2000
# LIBLINEAR has one generator for the whole process, so fits that draw from it take turns, and can be repeated.
_RANDOM_NUMBERS = Lock()


def fit_svms(matrix: Sparse, truth: Truth, weights: Scores, only_primal: bool) -> tuple[Scores, Scores, bool]:
    """Returns a column of coefficients and a bias for each label, and whether all of them converged."""
    coefficients = np.zeros((matrix.shape[1], truth.shape[1]))
    bias, has_converged = np.where(truth.all(axis=0), 1.0, -np.inf), True
    labels = np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0))
    is_one_call = not only_primal and _fit_in_one_call(truth, len(labels))
    if is_one_call and (model := _by_dual(matrix, truth.argmax(axis=1), weights)):
        coefficients[:, labels], bias[labels] = model.coef_.T, model.intercept_
        return coefficients, bias, True
    for label in labels:
        model = None if only_primal else _by_dual(matrix, truth[:, label], weights)
        model = model or LinearSVC(C=PAPER_C, dual=False).fit(matrix, truth[:, label], weights)
        coefficients[:, label], bias[label] = model.coef_[0], model.intercept_[0]
        has_converged &= model.n_iter_ < model.max_iter
    return coefficients, bias, has_converged


def _fit_in_one_call(truth: Truth, labels: int) -> bool:
    """scikit-learn gives two labels a single SVM, and warns if most rows have a label to themselves."""
    has_one_label_each = bool((truth.sum(axis=1) == 1).all())
    return has_one_label_each and 2 < labels <= len(truth) / 2 and len(truth) <= _MOST_ROWS_IN_ONE_CALL


def _by_dual(matrix: Sparse, targets: Any, weights: Scores) -> Any:
    """It is ten times as quick as the primal solver. It stalls where like texts have unlike labels, and gives None."""
    with _RANDOM_NUMBERS:
        model = LinearSVC(C=PAPER_C, dual=True, tol=_DUAL_TOLERANCE, random_state=0).fit(matrix, targets, weights)
    return model if model.n_iter_ < model.max_iter else None

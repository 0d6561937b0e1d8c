"""The quick ways to fit the SVMs find what scikit-learn's primal solver finds when it is given time."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from parapivot.analysis.experiments.svm import PAPER_C, fit_svms


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("used", "is_multilabel", "words"),
    [([0, 2, 3], False, 80), ([0, 2, 3], True, 80), ([1, 3], False, 80), ([0, 2, 3], False, 4)],
    ids=["in one call", "several labels each", "two labels", "where the dual solver stalls"],
)
def test_every_label_gets_its_own_optimum(used, is_multilabel, words):
    generator = np.random.default_rng(0)
    matrix, weights = sparse.csr_matrix(generator.random((60, words)) < 0.2, dtype=float), generator.random(60) + 0.5
    truth = np.eye(4, dtype=bool)[generator.choice(used, 60)]
    truth[:10, used[0]] |= is_multilabel
    coefficients, bias, _ = fit_svms(matrix, truth, weights, only_primal=False)
    for label in used:
        exact = LinearSVC(C=PAPER_C, dual=False, tol=1e-9, max_iter=10**5).fit(matrix, truth[:, label], weights)
        assert matrix @ coefficients[:, label] + bias[label] == pytest.approx(exact.decision_function(matrix), abs=0.02)
    assert (np.delete(bias, used) == -np.inf).all()

"""The classifiers and their scores, against scikit-learn where it has the same. The corpora are made up."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from parapivot.analysis.experiments import comparison, folds, logistic
from parapivot.analysis.experiments.features import choose_features, ignoring
from parapivot.analysis.experiments.results import judge_gain
from parapivot.analysis.experiments.scoring import Scorer
from parapivot.analysis.experiments.study import Condition
from tests.made_up import synonyms
from tests.project import UNJUDGED
from tests.tasks import task_of

WORDS = choose_features("words", "en", None)


def test_f1_equals_scikit_learns_and_ties_or_a_few_lucky_utterances_are_no_verdict(project):
    generator = np.random.default_rng(0)
    labels = ["a", "b", '["a", "c"]', "d"]
    project("import", project.write_csv("u.csv", [(f"text {index}", labels[index % 4]) for index in range(200)]))
    task = task_of(project, unscored=("d",))
    scorer = Scorer(task, [folds.Fold(0, [], task.train)], seed=0)
    predicted = task.truth ^ (generator.random(task.truth.shape) < 0.2)
    scores = scorer.scores([predicted])
    for average in ("macro", "micro"):
        assert scores[f"{average}_f1"] == pytest.approx(f1_score(task.truth[:, :3], predicted[:, :3], average=average))

    def outcome(mended):
        better, wrong = predicted.copy(), np.flatnonzero((predicted != task.truth)[:, :3].any(axis=1))[:mended]
        better[wrong] = task.truth[wrong]
        conditions = [Condition("a", WORDS), Condition("b", WORDS, baseline="a")]
        return judge_gain(scorer.table(conditions, {"a": [predicted], "b": [better]})[1])[0]

    assert list(map(outcome, (0, 4, 20))) == ["cannot tell", "cannot tell", "helps"]


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("most_rows", [1000, 0])
def test_logistic_regression_equals_scikit_learns(monkeypatch, most_rows, multilabel):
    monkeypatch.setattr(logistic, "_MOST_ROWS_IN_A_KERNEL", most_rows)
    generator = np.random.default_rng(0)
    ngrams, vectors = sparse.random(200, 300, 0.02, "csr", np.float32, rng=0), generator.normal(size=(200, 8)) / 3
    labels, weights = generator.integers(3, size=200), 10 * generator.random(200) + 1
    targets, together = np.eye(3, dtype=bool)[labels], np.hstack([ngrams.toarray(), vectors, np.ones((200, 1))])
    theirs = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1000)
    expected = [theirs.fit(together, y, sample_weight=weights).coef_ for y in (targets.T if multilabel else [labels])]
    *ours, has_converged = logistic.fit_logistic(ngrams, vectors, targets, weights, multilabel)
    assert has_converged
    assert np.vstack(ours) == pytest.approx(np.vstack(expected).T, abs=0.05)


def test_a_solver_that_stops_short_says_so(project, monkeypatch):
    monkeypatch.setattr(logistic, "_MOST_STEPS", 1)
    project.add_trips(synonyms())
    notes = project.json("experiment", "--features", "ngrams", "--no-checks", "--no-extras", *UNJUDGED)["notes"]
    assert any("still improving when their training ended" in note for note in notes)


def test_an_ignore_list_drops_whole_words_phrases_and_numbers():
    assert (
        ignoring(["company car", "car", "<number>"])("A Company  car, 60,000 or 10% and a card") == "A , or and a card"
    )


def test_very_many_labels_are_told_apart_by_their_centres(project, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_LABELS_TO_FIT", 2)
    project.add_trips(synonyms())
    result = project.json("experiment", "--no-checks", "--no-extras", *UNJUDGED)
    assert all("nearest label's centre" in row["classifier"] for row in result["rows"])
    assert result["rows"][1]["macro_f1"] > 0.9 > result["rows"][0]["macro_f1"]

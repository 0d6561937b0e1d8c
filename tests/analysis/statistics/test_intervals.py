"""Each kind of 95% interval holds the truth about that often, in simulations where the truth is known."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from parapivot.analysis.experiments.comparison import Design, make_folds
from parapivot.analysis.experiments.features import Features
from parapivot.analysis.experiments.folds import paper_folds
from parapivot.analysis.experiments.scoring import Scorer
from parapivot.analysis.experiments.study import Condition
from parapivot.analysis.experiments.task import Scope, Task
from parapivot.analysis.judging.bleu import corpus_bleu
from parapivot.analysis.phrases.evaluation.sheets import _shares
from parapivot.analysis.smt.findings import bleu_intervals
from parapivot.analysis.statistics.bootstrap import mean_intervals
from parapivot.analysis.statistics.correlation import correlation_interval, rank_correlation
from parapivot.analysis.statistics.shares import wilson_interval
from parapivot.basics.records import Utterance

RUNS = 200
WORDS = Features("words", ())
CONDITIONS = [Condition("a", WORDS), Condition("b", WORDS, baseline="a")]


def assert_covers(simulate):
    """A true 95% falls under 91.5% in one such test of a hundred."""
    covered = [low <= truth <= high for low, truth, high in (simulate(np.random.default_rng(n)) for n in range(RUNS))]
    assert np.mean(covered) >= 0.915


def make_task(train, test, per_dialogue=None):
    count = train + test
    utterances = [
        Utterance(str(n), group=per_dialogue and str(n // per_dialogue), split="train" if n < train else "test")
        for n in range(count)
    ]
    truth, forms = np.eye(3, dtype=bool)[np.arange(count) % 3], list(map(str, range(count)))
    data = SimpleNamespace(utterances=utterances)
    return Task(data, Scope(), list("abc"), truth, forms, list(range(train)), list(range(train, count)))


@pytest.mark.parametrize(
    ("task", "design"),
    [
        *((make_task(90, 600), Design(shots=3, samples=samples)) for samples in (1, 2, 5)),
        (make_task(150, 0), Design(shots=3, samples=3)),
        (make_task(60, 0), Design()),
        (make_task(120, 0, per_dialogue=15), Design()),
        (make_task(200, 0), None),
    ],
    ids=["1 sample", "2 samples", "5 samples", "held-out thirds", "folds", "folds of dialogues", "the paper's folds"],
)
def test_a_gain_between_two_classifiers_that_are_equally_good(task, design):
    folds = make_folds(task, design)[0] if design else paper_folds(task, 0)
    labels, scorer = task.truth.argmax(axis=1), Scorer(task, folds, 0)

    def simulate(generator):
        predictions = {}
        for each in CONDITIONS:
            # Each gives a row to the nearest label's mean, by its own noisy view of the rows.
            points = np.eye(3)[labels] + generator.normal(0, 0.6, (len(labels), 3))
            predictions[each.name] = []
            for fold in folds:
                members = task.truth[fold.train]
                means = members.T @ points[fold.train] / np.maximum(members.sum(axis=0), 1)[:, None]
                nearest = ((points[fold.test, None] - means) ** 2).sum(axis=2).argmin(axis=1)
                predictions[each.name].append(np.eye(3, dtype=bool)[nearest])
        row = scorer.table(CONDITIONS, predictions)[1]
        return row["gain_low"], 0, row["gain_high"]

    assert_covers(simulate)


@pytest.mark.parametrize(("count", "per_dialogue"), [(30, None), (300, None), (120, 20)])
def test_a_gain_on_a_test_split(count, per_dialogue):
    task = make_task(60, count, per_dialogue)
    scorer, truth = Scorer(task, make_folds(task, Design())[0], 0), task.truth[task.test]

    def simulate(generator):
        def predict():
            ease = np.repeat(generator.normal(1, 1, count // (per_dialogue or 1)), per_dialogue or 1)
            return [np.where((generator.random(count) < expit(ease))[:, None], truth, np.roll(truth, 1, axis=1))]

        row = scorer.table(CONDITIONS, {"a": predict(), "b": predict()})[1]
        return row["gain_low"], 0, row["gain_high"]

    assert_covers(simulate)


@pytest.mark.parametrize("utterances", [5, 12, 100])
@pytest.mark.parametrize("shape", [(2, 2), (0.3, 2)])
def test_a_pivots_mean_score(utterances, shape):
    def simulate(generator):
        scores, units = np.repeat(generator.beta(*shape, utterances), 3), np.repeat(np.arange(utterances), 3)
        [(low, high)] = mean_intervals(scores, np.zeros_like(units), units, 0)
        return low, shape[0] / sum(shape), high

    assert_covers(simulate)


@pytest.mark.parametrize("pairs", [4, 8, 60])
def test_a_rank_correlation(pairs):
    def simulate(generator):
        spearman, low, high = correlation_interval(
            *generator.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], pairs).T, 0
        )
        assert low <= spearman <= high
        return low, 6 / np.pi * np.arcsin(0.35), high

    assert_covers(simulate)


def test_three_pivots_in_order_are_no_proof():
    assert rank_correlation(np.array([1, 2, 3]), np.array([2, 4, 9])) == pytest.approx((1, 1 / 3))


@pytest.mark.parametrize("sentences", [20, 100])
@pytest.mark.parametrize("figure", ["bleu", "gain"])
def test_corpus_bleu_and_its_gain(sentences, figure):
    def translate(generator, lengths):
        totals = lengths[:, None] - np.arange(4)
        matched = generator.binomial(totals, generator.beta(5, 3, (len(lengths), 1)) ** np.arange(1, 5))
        return np.column_stack([matched, totals, lengths])

    world = np.random.default_rng(0)
    truth = corpus_bleu(translate(world, world.integers(5, 40, 200_000)).sum(axis=0)) if figure == "bleu" else 0

    def simulate(generator):
        lengths = generator.integers(5, 40, sentences)
        row = bleu_intervals(translate(generator, lengths), translate(generator, lengths), 0)
        return row[f"{figure}_low"], truth, row[f"{figure}_high"]

    assert_covers(simulate)


@pytest.mark.parametrize(("items", "judges"), [(10, 1), (40, 1), (40, 3)])
def test_the_share_that_judges_accept(items, judges):
    def simulate(generator):
        answers = generator.random((items, judges, 1)) < generator.beta(4, 1, (items, 1, 1))
        row = _shares(answers.tolist(), ["meaning"])
        return row["accuracy_low"], 0.8, row["accuracy_high"]

    assert_covers(simulate)


@pytest.mark.parametrize(("successes", "count"), [(0, 1), (0, 12), (30, 40), (500, 500)])
def test_wilsons_interval_equals_scipys(successes, count):
    expected = binomtest(successes, count).proportion_ci(method="wilson")
    assert wilson_interval(successes, count) == pytest.approx(tuple(expected), abs=1e-4)

"""Macro and micro F1, and paired intervals for their differences."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from parapivot.analysis.experiments.folds import Fold
from parapivot.analysis.experiments.study import Condition
from parapivot.analysis.experiments.task import Task, Truth
from parapivot.analysis.statistics.bootstrap import FEWEST_UNITS, margins, resample, student_factor
from parapivot.basics.arrays import Scores
from parapivot.basics.records import Row

# A row for each tested utterance: its hits, true labels and predicted labels, side by side.
Tallies = NDArray[Any]


class Scorer:
    """F1 is taken over each repeat's test utterances together, for the labels among them, and averaged over repeats."""

    def __init__(self, task: Task, folds: Sequence[Fold], seed: int) -> None:
        self._task, self._seed = task, seed
        self._is_sampled = any(fold.is_sample for fold in folds)
        repeats = sorted({fold.repeat for fold in folds})
        self._members = [[index for index, fold in enumerate(folds) if fold.repeat == each] for each in repeats]
        self._tested = [[position for index in each for position in folds[index].test] for each in self._members]

    def by_repeat(self, by_fold: Sequence[Tallies]) -> list[Tallies]:
        return [np.vstack([by_fold[index] for index in members]) for members in self._members]

    def _outcomes(self, predictions: Sequence[Truth]) -> list[Tallies]:
        scored, merged = self._task.scored, self._task.with_one_refusal
        pairs = zip(self._tested, self.by_repeat(predictions), strict=True)
        sides = (
            (merged(self._task.truth[tested])[:, scored], merged(predicted)[:, scored]) for tested, predicted in pairs
        )
        return [np.hstack([truth & predicted, truth, predicted]) for truth, predicted in sides]

    @staticmethod
    def macro_f1(outcomes: Sequence[Tallies]) -> float:
        return float(_macro(_totals(outcomes)).mean())

    def scores(self, predictions: Sequence[Truth]) -> Row:
        counts = _totals(self._outcomes(predictions))
        by_label, is_tested = _f1_by_label(counts)
        hits, true, predicted = (part.sum(axis=1) for part in np.split(counts, 3, axis=1))
        labels = np.array(self._task.labels)[self._task.scored].tolist()
        return {
            "macro_f1": float(_macro(counts).mean()),
            "micro_f1": float((2 * hits / np.maximum(true + predicted, 1)).mean()),
            "f1_by_label": {
                label: float(by_label[is_tested[:, index], index].mean())
                for index, label in enumerate(labels)
                if is_tested[:, index].any()
            },
        }

    def table(self, conditions: Sequence[Condition], predictions: dict[str, list[Truth]]) -> list[Row]:
        """Each gain is in macro F1 over the condition's baseline."""
        rows, measured = [], cache(lambda name: self._measured(self._outcomes(predictions[name])))
        for each in conditions:
            row = {"condition": each.name, "classifier": each.features.describe()} | self.scores(predictions[each.name])
            gain = each.baseline and self._compare(measured(each.name), measured(each.baseline))
            rows.append(row | {"baseline": each.baseline} | (gain or dict.fromkeys(("gain", "gain_low", "gain_high"))))
        return rows

    def gain(self, outcomes: Sequence[Tallies], baseline: Sequence[Tallies]) -> Row:
        return self._compare(self._measured(outcomes), self._measured(baseline))

    @cached_property
    def _resampling(self) -> tuple[int, list[Any], Scores]:
        """How many units are tested; for each repeat, a matrix that sums utterances into blocks; the blocks' draws."""
        tested = sorted({position for each in self._tested for position in each})
        units, unit_of = np.unique([self._task.unit(position) for position in tested], return_inverse=True)
        block_of_unit, draws = resample(len(units), self._seed)
        block_of = dict(zip(tested, block_of_unit[unit_of].tolist(), strict=True))
        to_blocks = [
            sparse.csr_matrix(
                (np.ones(len(each)), ([block_of[p] for p in each], np.arange(len(each)))), (draws.shape[1], len(each))
            )
            for each in self._tested
        ]
        return len(units), to_blocks, np.ascontiguousarray(draws.T)

    def _measured(self, outcomes: Sequence[Tallies]) -> tuple[Scores, Scores]:
        """Macro F1 for each repeat, and for each resample."""
        _, to_blocks, draws = self._resampling
        blocks = (merge @ sparse.csr_matrix(outcome) for merge, outcome in zip(to_blocks, outcomes, strict=True))
        return _macro(_totals(outcomes)), np.mean([_macro((each.T @ draws).T) for each in blocks], axis=0)

    def _compare(self, measured: tuple[Scores, Scores], baseline: tuple[Scores, Scores]) -> Row:
        """The gain, with its 95% interval."""
        gains, units = measured[0] - baseline[0], self._resampling[0]
        gain, low, high = float(gains.mean()), -1.0, 1.0
        if units >= FEWEST_UNITS:
            # Without this continuity correction, four lucky utterances would be called a gain.
            slack = 1 / len(set().union(*self._tested))
            by_testing = margins(gain, measured[1] - baseline[1], units)
            below, above = (math.hypot(margin, self._by_training(gains)) + slack for margin in by_testing)
            low, high = max(gain - below, -1), min(gain + above, 1)
        return {"gain": gain, "gain_low": low, "gain_high": high}

    def _by_training(self, gains: Scores) -> float:
        """The margin for the luck of each repeat's training rows."""
        if len(gains) == 1:
            return math.inf if self._is_sampled else 0
        # Repeats of a cross-validation share all their rows, so their spread is a small part of the whole.
        factor = student_factor(len(gains)) if self._is_sampled else 2
        return factor * float(gains.std(ddof=1)) / math.sqrt(len(gains))


def _totals(outcomes: Sequence[Tallies]) -> Scores:
    return np.array([outcome.sum(axis=0) for outcome in outcomes], np.float64)


def _f1_by_label(counts: Scores) -> tuple[Scores, Truth]:
    hits, true, predicted = np.split(counts, 3, axis=1)
    return 2 * hits / np.maximum(true + predicted, 1), true > 0


def _macro(counts: Scores) -> Scores:
    by_label, is_tested = _f1_by_label(counts)
    return np.asarray(by_label.sum(axis=1) / np.maximum(is_tested.sum(axis=1), 1))

"""Macro and micro F1, and paired intervals for their differences."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from parapivot.analysis.arrays import Scores
from parapivot.analysis.bootstrap import FEWEST_UNITS, margins, resample, student_factor
from parapivot.analysis.experiments.folds import Fold
from parapivot.analysis.experiments.study import Condition
from parapivot.analysis.experiments.task import Task, Truth
from parapivot.crawler.records import Row


class Scorer:
    """F1 is taken over each repeat's test utterances together, for the labels among them, and averaged over repeats."""

    def __init__(self, task: Task, folds: Sequence[Fold], seed: int) -> None:
        self._task, self._seed = task, seed
        self._is_sampled = any(fold.is_sample for fold in folds)
        repeats = sorted({fold.repeat for fold in folds})
        self._members = [[index for index, fold in enumerate(folds) if fold.repeat == each] for each in repeats]
        self._tested = [[position for index in each for position in folds[index].test] for each in self._members]

    def _outcomes(self, predictions: Sequence[Truth]) -> list[Truth]:
        """For each repeat, a row per utterance: hits, true labels and predicted labels side by side."""
        outcomes, scored = [], self._task.scored
        for members, tested in zip(self._members, self._tested, strict=True):
            truth = self._task.truth[tested][:, scored]
            predicted = np.vstack([predictions[index] for index in members])[:, scored]
            outcomes.append(np.hstack([truth & predicted, truth, predicted]))
        return outcomes

    def scores(self, predictions: Sequence[Truth]) -> Row:
        counts = np.array([outcome.sum(axis=0) for outcome in self._outcomes(predictions)], np.float64)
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
        """Each gain is in macro F1 over the condition's baseline, with a 95% interval."""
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
        transposed = np.ascontiguousarray(draws.T)
        by_repeat, resampled = {}, {}
        for condition in conditions:
            outcomes = self._outcomes(predictions[condition.name])
            by_repeat[condition.name] = _macro(np.array([outcome.sum(axis=0) for outcome in outcomes], np.float64))
            resampled[condition.name] = np.mean(
                [
                    _macro((sparse.csr_matrix(merge @ outcome).T @ transposed).T)
                    for merge, outcome in zip(to_blocks, outcomes, strict=True)
                ],
                axis=0,
            )
        rows: dict[str, Row] = {
            each.name: {"condition": each.name, "classifier": each.features.describe()}
            | self.scores(predictions[each.name])
            for each in conditions
        }
        # Without this continuity correction, four lucky utterances would be called a gain.
        slack = 1 / len(tested)
        for each in conditions:
            comparison: Row = dict.fromkeys(("gain", "gain_low", "gain_high"))
            if each.baseline:
                gains = by_repeat[each.name] - by_repeat[each.baseline]
                gain, low, high = float(gains.mean()), -1.0, 1.0
                if len(units) >= FEWEST_UNITS:
                    by_testing = margins(gain, resampled[each.name] - resampled[each.baseline], len(units))
                    below, above = (math.hypot(margin, self._by_training(gains)) + slack for margin in by_testing)
                    low, high = max(gain - below, -1), min(gain + above, 1)
                comparison = {"gain": gain, "gain_low": low, "gain_high": high}
            rows[each.name] |= {"baseline": each.baseline} | comparison
        return list(rows.values())

    def _by_training(self, gains: Scores) -> float:
        """The margin for the luck of each repeat's training rows."""
        if len(gains) == 1:
            return math.inf if self._is_sampled else 0
        # Repeats of a cross-validation share all their rows, so their spread is a small part of the whole.
        factor = student_factor(len(gains)) if self._is_sampled else 2
        return factor * float(gains.std(ddof=1)) / math.sqrt(len(gains))


def _f1_by_label(counts: Scores) -> tuple[Scores, Truth]:
    hits, true, predicted = np.split(counts, 3, axis=1)
    return 2 * hits / np.maximum(true + predicted, 1), true > 0


def _macro(counts: Scores) -> Scores:
    by_label, is_tested = _f1_by_label(counts)
    return np.asarray(by_label.sum(axis=1) / np.maximum(is_tested.sum(axis=1), 1))

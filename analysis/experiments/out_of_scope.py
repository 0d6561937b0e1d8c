"""Right and wrong answers on tests that hold out-of-scope messages."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import matthews_corrcoef

from parapivot.analysis.experiments.confidence import Answers
from parapivot.analysis.experiments.folds import Fold
from parapivot.analysis.experiments.scoring import Scorer, Tallies
from parapivot.analysis.experiments.task import Task
from parapivot.basics.records import Row

_THRESHOLDS = np.arange(51) / 50


class AnswerCount:
    """One condition's answers on all its folds. An out-of-scope label is no answer, and nor is no label."""

    def __init__(self, task: Task, folds: Sequence[Fold], answers: Sequence[Answers]) -> None:
        tested = [position for fold in folds for position in fold.test]
        self._answers, self._ends = answers, np.cumsum([len(fold.test) for fold in folds])
        self._is_stray = task.is_out_of_scope[tested]
        self._stray_count = int(task.is_out_of_scope[sorted(set(tested))].sum())
        self._truth = task.truth[tested] & task.is_intent
        guesses = np.vstack([each.guesses for each in answers]) & task.is_intent
        self._given = np.vstack([each.given for each in answers]) & task.is_intent
        self._is_answered = self._given.any(axis=1)
        self._is_right = (guesses == self._truth).all(axis=1) & ~self._is_stray
        self._is_wrong = guesses.any(axis=1) & ~self._is_right

    def figures(self) -> Row:
        """`right` and `wrong` are shares of all the tested messages, and `in_scope_accuracy` uses no threshold."""
        numbers: dict[bytes, int] = {}
        true, given = (
            [numbers.setdefault(row.tobytes(), len(numbers)) for row in side] for side in (self._truth, self._given)
        )
        in_scope = self._is_right[~self._is_stray]
        return {
            "messages": self._stray_count,
            "threshold": float(np.mean([each.threshold for each in self._answers])),
            "recall": float(1 - np.asarray(self._is_answered)[self._is_stray].mean()),
            "right": float((self._is_right & self._is_answered).mean()),
            "wrong": float((self._is_wrong & self._is_answered).mean()),
            "in_scope_accuracy": float(in_scope.mean()) if len(in_scope) else None,
            "matthews_correlation": float(matthews_corrcoef(true, given)) if len(numbers) > 1 else 0.0,
        }

    def curve(self) -> list[Row]:
        confidence = np.concatenate([each.confidence for each in self._answers])
        return [
            {
                "threshold": threshold,
                "right": float((self._is_right & (confidence >= threshold)).mean()),
                "wrong": float((self._is_wrong & (confidence >= threshold)).mean()),
            }
            for threshold in _THRESHOLDS.tolist()
        ]

    def recall_gain(self, baseline: "AnswerCount", scorer: Scorer) -> Row:
        """The change in the share of out-of-scope messages that get no answer, with its 95% interval."""
        return scorer.gain(scorer.by_repeat(self._refusals()), scorer.by_repeat(baseline._refusals()))

    def _refusals(self) -> list[Tallies]:
        # With as many labels predicted as true, the scorer's F1 is the recall.
        tallies = np.column_stack([self._is_stray & ~self._is_answered, self._is_stray, self._is_stray])
        return np.split(tallies, self._ends[:-1])


def count_answers(
    task: Task, folds: Sequence[Fold], answers: dict[str, list[Answers]], rows: Sequence[Row], seed: int
) -> list[Row]:
    """Gives each of the scorer's rows its figures under `out_of_scope`, and returns the points of their curves."""
    if not any(task.is_out_of_scope[fold.test].any() for fold in folds):
        return []
    counts, scorer = {name: AnswerCount(task, folds, own) for name, own in answers.items()}, Scorer(task, folds, seed)
    for row in rows:
        own = counts[row["condition"]]
        row["out_of_scope"] = figures = own.figures()
        if baseline := counts.get(row["baseline"]):
            figures["without"] = baseline.figures()
            figures |= {f"recall_{name}": value for name, value in own.recall_gain(baseline, scorer).items()}
    return [{"condition": name} | point for name, own in counts.items() for point in own.curve()]

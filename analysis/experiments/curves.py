"""Learning curves: the same conditions on the first so many of each fold's training utterances."""

from collections.abc import Sequence
from dataclasses import replace

from parapivot.analysis.experiments.answering import answer
from parapivot.analysis.experiments.folds import Fold
from parapivot.analysis.experiments.scoring import Scorer
from parapivot.analysis.experiments.study import Condition, Study
from parapivot.basics.records import Row


def learning_curves(
    study: Study, conditions: Sequence[Condition], folds: Sequence[Fold], sizes: Sequence[int], seed: int = 0
) -> list[Row]:
    scorer = Scorer(study.task, folds, seed=0)
    shortened = {size: [replace(fold, train=fold.train[:size]) for fold in folds] for size in sizes}
    points = [(size, condition) for size in sizes for condition in conditions]
    trials = [(condition, fold) for size, condition in points for fold in shortened[size]]
    results = (each.given for each in answer(study, trials, seed, "curves"))
    return [
        curve_point(condition.name, size, scorer.scores([next(results) for _ in folds])) for size, condition in points
    ]


def curve_point(condition: str, size: int, scores: Row) -> Row:
    return {"condition": condition, "size": size, "macro_f1": scores["macro_f1"], "micro_f1": scores["micro_f1"]}

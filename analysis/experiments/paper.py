"""The experiment of Konovalov, Adler and Dagan, with what they left as future work, and our recipes beside theirs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from parapivot.analysis.choosing import Choosing
from parapivot.analysis.experiments.curves import learning_curves
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.features import Features
from parapivot.analysis.experiments.folds import Fold, folds_within, paper_folds
from parapivot.analysis.experiments.results import Result, describe_settings, judge_gain
from parapivot.analysis.experiments.scoring import Scorer
from parapivot.analysis.experiments.study import Condition, Study
from parapivot.analysis.experiments.task import Task
from parapivot.analysis.ranking.table import ROUTE_KEYS, rank
from parapivot.analysis.sources import source_of
from parapivot.analysis.statistics.correlation import rank_correlation
from parapivot.basics.errors import TooLittleData
from parapivot.basics.records import Row

_MOST_CURVE_POINTS = 12
_MOST_PIVOTS_COMBINED = 3


def route_groups(task: Task, by: str) -> dict[str, frozenset[int]]:
    keys = list(map(ROUTE_KEYS[by], task.data.routes))
    return {name: frozenset(i for i, key in enumerate(keys) if key == name) for name in sorted(set(keys))}


def _grouped(task: Task, words: Features, by: str) -> list[Condition]:
    groups = route_groups(task, by)
    return [
        Condition(f"{by}:{name}", words, Expansion("first", routes=routes), "none") for name, routes in groups.items()
    ]


def paper_grid(task: Task, words: Features) -> list[Condition]:
    # As large as the training set grows with one pivot.
    copies = 1 + max(1, round(len(task.data.routes) / len(route_groups(task, "pivot"))))
    return [
        Condition("none", words),
        Condition("oversampled", words, Expansion(copies=copies), "none"),
        *_grouped(task, words, "pivot"),
        *_grouped(task, words, "engines"),
        Condition("all", words, Expansion("first"), "none"),
    ]


def _recipes(features: Features) -> list[Condition]:
    name = features.name
    expansions = {
        "weighted": Expansion("all", weighted=True),
        "checked": Expansion("checked", weighted=True),
        "varied": Expansion("checked", weighted=True, choosing=Choosing(keep="varied")),
    }
    baseline = f"{name}:none".removeprefix("words:")
    weighted = [Condition(f"{name}:{recipe}", features, each, baseline) for recipe, each in expansions.items()]
    return weighted if name == "words" else [Condition(f"{name}:none", features, baseline="none"), *weighted]


def reproduce(study: Study, features: Sequence[Features], seed: int, extras: bool = True) -> Result:
    """`features` starts with the paper's."""
    task, words = study.task, features[0]
    if task.data.sample is not None:
        routes = ",".join(map(str, task.data.routes))
        raise TooLittleData(
            "`run` took some routes only for the utterances that needed them, so comparing routes would be unfair. "
            f"Take them in full with: parapivot crawl --route {routes}"
        )
    folds = paper_folds(task, seed)
    grid = paper_grid(task, words)
    conditions = (
        [*grid, *_grouped(task, words, "family"), *(c for each in features for c in _recipes(each))] if extras else grid
    )
    predictions = study.run_grid(conditions, folds)
    findings: dict[str, Any] = {"equal_texts": _count_equal_texts(task, folds)}
    pivots = route_groups(task, "pivot")
    if extras and len(pivots) > 2:
        chosen = [_best_combination(study, words, fold, pivots, seed) for fold in folds]
        combination = Condition("combination", words, baseline="none")
        trials = [(_with_pivots(combination, each, pivots), fold) for each, fold in zip(chosen, folds, strict=True)]
        predictions[combination.name] = study.run(trials)
        conditions.insert(len(grid), combination)
        findings["combination"] = dict(Counter(pivot for each in chosen for pivot in each).most_common())
    rows = Scorer(task, folds, seed).table(conditions, predictions)
    # BLEU says how far a paraphrase is from its utterance, and says nothing of any other row.
    paraphrasing = {route.pivot for route in task.data.routes if source_of(route).keeps_meaning}
    bleu = {row["pivot"]: row["bleu"] for row in rank(task.data, None) if row["pivot"] in paraphrasing}
    findings |= _about_pivots(rows, bleu)
    points = []
    if extras:
        smallest = min(len(fold.train) for fold in folds)
        step = 10 * -(-smallest // (10 * _MOST_CURVE_POINTS))
        in_order = list(bleu)
        shown = {"none", "oversampled", "all", *(f"pivot:{pivot}" for pivot in (*in_order[:2], *in_order[-2:]))}
        points = learning_curves(study, [c for c in grid if c.name in shown], folds, range(step, smallest + 1, step))
    notes = [
        *study.notes,
        f"As in the paper, equal texts stay in: per fold, {findings['equal_texts']:.1f} of "
        f"{np.mean([len(fold.test) for fold in folds]):,.0f} test utterances equal a training text.",
    ]
    if task.test:
        notes.append(f"The corpus's {len(task.test):,} test utterances take no part.")
    outcome, verdict = judge_gain(rows[len(grid) - 1])
    method = f"ten folds of {len(task.train):,} utterances, training on one and testing on nine"
    settings = describe_settings(task, seed, protocol="paper", features=[vars(each) for each in features])
    return Result(rows, outcome, verdict, "all", method, settings, notes, points, findings)


def _count_equal_texts(task: Task, folds: Sequence[Fold]) -> float:
    counts = []
    for fold in folds:
        trained = {task.forms[position] for position in fold.train}
        counts.append(sum(task.forms[position] in trained for position in fold.test))
    return float(np.mean(counts))


def _with_pivots(condition: Condition, chosen: Sequence[str], pivots: dict[str, frozenset[int]]) -> Condition:
    return replace(condition, expansion=Expansion("first", routes=frozenset().union(*map(pivots.__getitem__, chosen))))


def _best_combination(
    study: Study, words: Features, fold: Fold, pivots: dict[str, frozenset[int]], seed: int
) -> list[str]:
    """Pivots are added one by one while cross-validation inside the training fold improves."""
    try:
        inner = folds_within(study.task, fold, 3, seed)
    except TooLittleData:
        return []
    scorer, best = Scorer(study.task, inner, seed), -1.0
    chosen: list[str] = []
    while len(chosen) < _MOST_PIVOTS_COMBINED:
        candidates = [
            _with_pivots(Condition(each, words), [*chosen, each], pivots) for each in pivots if each not in chosen
        ]
        results = study.run_grid(candidates, inner, "combining pivots")
        scores = {pivot: scorer.scores(predictions)["macro_f1"] for pivot, predictions in results.items()}
        if max(scores.values()) <= best:
            break
        chosen.append(max(scores, key=scores.__getitem__))
        best = scores[chosen[-1]]
    return chosen


def _about_pivots(rows: list[Row], bleu: dict[str, float]) -> dict[str, Any]:
    by_pivot = {row["condition"].removeprefix("pivot:"): row for row in rows if row["condition"].startswith("pivot:")}
    for pivot, row in by_pivot.items():
        row["bleu"] = bleu.get(pivot)
    best = {
        label: max(by_pivot, key=lambda pivot: by_pivot[pivot]["f1_by_label"][label])
        for label in rows[0]["f1_by_label"]
    }
    pairs = np.array([(bleu[pivot], by_pivot[pivot]["macro_f1"]) for pivot in bleu])
    correlation = None
    if len(pairs) > 2 and np.ptp(pairs, axis=0).all():
        spearman, p = rank_correlation(*pairs.T)
        correlation = {"spearman": spearman, "p": p, "pivots": len(pairs)}
    return {"best_pivot_by_label": best, "bleu_f1_correlation": correlation}

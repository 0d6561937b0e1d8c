"""Which sources of rows, and which policy for keeping them, do best."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from parapivot.analysis.choosing import Keep
from parapivot.analysis.experiments.answering import answer
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.features import Features
from parapivot.analysis.experiments.folds import Fold, enough_of, folds_within
from parapivot.analysis.experiments.scoring import Scorer
from parapivot.analysis.experiments.study import Condition, Study
from parapivot.analysis.sources import source_of
from parapivot.basics.errors import TooLittleData
from parapivot.basics.records import Route, Row
from parapivot.text.listing import in_words


def routes_by_source(routes: Sequence[Route]) -> dict[str, frozenset[int]]:
    groups = defaultdict(set)
    for index, route in enumerate(routes):
        groups[source_of(route).name].add(index)
    return {name: frozenset(indices) for name, indices in groups.items()}


def _recipes(routes: Sequence[Route], given: Expansion) -> dict[Expansion, str]:
    """Gives each recipe with its sources in words. The given one is first, and so wins a tie."""
    groups = routes_by_source(routes)
    choices = {in_words(groups): given.routes} | (groups if len(groups) > 1 else {})
    return {
        replace(given, routes=indices, choosing=replace(given.choosing, keep=keep)): sources
        for sources, indices in choices.items()
        for keep in (given.choosing.keep, *get_args(Keep))
        # The policy makes no difference to rows that no judge reads.
        if keep == given.choosing.keep or any(source_of(routes[at]).judge for at in indices or range(len(routes)))
    }


def _file_name(keep: Keep, source: str) -> str:
    """Each recipe has a name of its own, so that exporting one never overwrites another."""
    return "-".join([*re.findall("[a-z]+", source), keep])


def choose_recipes(
    study: Study, kinds: Sequence[Features], given: Expansion, folds: Sequence[Fold], seed: int
) -> list[Row | None]:
    """For each kind of classifier: the recipe that validated best, and the gain from choosing one anew in each fold."""
    task, outer = study.task, enough_of(folds)
    recipes = _recipes(task.data.routes, given)
    try:
        inner = [enough_of(folds_within(task, fold, 3, seed)) for fold in outer]
    except TooLittleData:
        inner = []
    if len(recipes) < 2 or given.choosing.reviewed or not inner:
        return [None] * len(kinds)
    grid = [(kind, recipe, number) for kind in kinds for recipe in recipes for number in range(len(outer))]
    trials = [(Condition("", kind, recipe), fold) for kind, recipe, number in grid for fold in inner[number]]
    results = iter(study.run(trials, "choosing a recipe"))
    score = {
        key: Scorer(task, inner[key[2]], seed).scores([next(results) for _ in inner[key[2]]])["macro_f1"]
        for key in grid
    }
    trials = [
        (Condition("", kind, recipe), fold)
        for kind in kinds
        for number, fold in enumerate(outer)
        for recipe in (Expansion(), max(recipes, key=lambda recipe: score[kind, recipe, number]))
    ]
    results, rows = (each.given for each in answer(study, trials, seed, "testing it")), list[Row | None]()
    for kind in kinds:
        both = [next(results) for _ in range(2 * len(outer))]
        conditions = [Condition("none", kind), Condition("chosen", kind, baseline="none")]
        row = Scorer(task, outer, seed).table(conditions, {"none": both[::2], "chosen": both[1::2]})[1]
        best = max(recipes, key=lambda recipe: sum(score[kind, recipe, number] for number in range(len(outer))))
        routes = [
            str(each) for index, each in enumerate(task.data.routes) if best.routes is None or index in best.routes
        ]
        facts = {"sources": recipes[best], "keep": best.choosing.keep, "routes": routes, "is_tested": best == given}
        facts["name"] = _file_name(best.choosing.keep, "" if best.routes == given.routes else recipes[best])
        rows.append(facts | {name: row[name] for name in ("gain", "gain_low", "gain_high")})
    return rows

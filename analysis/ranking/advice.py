"""From a pilot, the order in which routes are worth buying."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from parapivot.analysis.choosing import Choosing, Keep
from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.context import check_in_context
from parapivot.analysis.choosing.policy import ask_judge
from parapivot.analysis.judging.rules.damage import units
from parapivot.analysis.ranking.table import ROUTE_KEYS
from parapivot.analysis.sources import source_of
from parapivot.basics.records import Route, Utterance
from parapivot.text.sentences import has_letters

# A choice is worth its price while it adds this much of what the first one gave.
_WORTH_BUYING = 0.5


@dataclass(frozen=True)
class Step:
    name: str
    # This step's routes and all earlier ones, and the share of the pilot's new wording that they give together.
    routes: list[Route]
    share: float
    recommended: bool


def choose_pilot(utterances: Sequence[Utterance], size: int, seed: int) -> list[int]:
    """Positions of distinct training texts, taken from each label in turn."""
    usable = {
        each.text: position
        for position, each in enumerate(utterances)
        if each.split == "train" and has_letters(each.text)
    }
    by_label: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for position in random.Random(seed).sample(list(usable.values()), len(usable)):
        by_label[utterances[position].labels].append(position)
    return sorted(
        [position for turn in zip_longest(*by_label.values()) for position in turn if position is not None][:size]
    )


def _acceptable(checked: Checked, keep: Keep) -> list[int]:
    """The rows that an export could keep."""
    rows, reasons = check_in_context(checked, range(len(checked.data.utterances)), (), keep)
    rows = np.setdiff1d(rows[~reasons[rows].astype(bool)], np.array(list(checked.refused), np.int64))
    return [
        row
        for row, reason in zip(rows.tolist(), ask_judge(checked, rows, Choosing(keep=keep)), strict=True)
        if not reason
    ]


def best_first(checked: Checked, prices: Mapping[Route, float], how: Choosing) -> list[Route]:
    """The routes in `prices`, each the one that fills most of the places still open in a sample, for its price."""
    data, given = checked.data, defaultdict[Route, set[tuple[int, int]]](set)
    for row in _acceptable(checked, how.keep):
        given[data.routes[data.route[row]]].add((data.utterance[row], data.forms[row]))
    order: list[Route] = []
    have: set[tuple[int, int]] = set()

    def filled(found: set[tuple[int, int]]) -> int:
        return sum(min(count, how.per_utterance) for count in Counter(position for position, _ in found).values())

    def worth(route: Route) -> tuple[bool, float, int]:
        return not prices[route], (filled(have | given[route]) - filled(have)) / (prices[route] or 1), len(given[route])

    while left := [route for route in prices if route not in order]:
        order.append(max(left, key=worth))
        have |= given[order[-1]]
    return order


def advise(checked: Checked, by: str) -> list[Step]:
    """Greedily, by the words that a choice's passing paraphrases add to their utterances and no earlier choice has.

    A pilot is far too small to compare routes by F1.
    """
    data = checked.data
    keys = list(map(ROUTE_KEYS[by], data.routes))
    ordered = (key for key, route in zip(keys, data.routes, strict=True) if source_of(route).can_be_ordered)
    new_words: dict[str, set[tuple[int, str]]] = {key: set() for key in ordered}
    for row in _acceptable(checked, "varied"):
        position = int(data.utterance[row])
        texts = data.utterances[position].text, data.paraphrases[row]
        own, reworded = (set(units(text, data.corpus.language)) for text in texts)
        new_words[keys[data.route[row]]].update((position, word) for word in reworded - own)
    total = len(set().union(*new_words.values()))
    covered: set[tuple[int, str]] = set()
    steps: list[Step] = []
    routes: list[Route] = []
    while new_words:
        best = max(new_words, key=lambda key: len(new_words[key] - covered))
        added = new_words.pop(best) - covered
        covered |= added
        routes = routes + [route for route, key in zip(data.routes, keys, strict=True) if key == best]
        worthwhile = bool(added) and (not steps or len(added) / total >= _WORTH_BUYING * steps[0].share)
        steps.append(Step(best, routes, len(covered) / max(total, 1), worthwhile))
    return steps

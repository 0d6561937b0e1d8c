"""From a pilot, the order in which routes are worth buying."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from parapivot.analysis.choosing import Choosing
from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.judging.rules.damage import units
from parapivot.analysis.ranking.places import Places, shares_places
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
    """Returns the positions of distinct training texts, taken from each label in turn."""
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


def _is_advised_on(route: Route) -> bool:
    return source_of(route).can_be_ordered and shares_places(route)


def advise(checked: Checked, by: str) -> list[Step]:
    """Orders the choices greedily, by the words that their paraphrases add and that no earlier choice has.

    A pilot is far too small to compare routes by F1.
    """
    data = checked.data
    keys = list(map(ROUTE_KEYS[by], data.routes))
    ordered = (key for key, route in zip(keys, data.routes, strict=True) if _is_advised_on(route))
    new_words: dict[str, set[tuple[int, str]]] = {key: set() for key in ordered}
    places = Places(checked, Choosing(keep="varied"))
    for row in [*places.usable(checked, places.contenders(checked)).tolist(), *checked.accepted]:
        if not _is_advised_on(data.routes[data.route[row]]):
            continue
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

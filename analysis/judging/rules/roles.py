"""Whether values that came back whole still play their parts, as the words around them tell."""

import re
from collections.abc import Hashable, Sequence
from itertools import combinations, groupby, permutations
from typing import NamedTuple

from parapivot.analysis.judging.rules.directions import ARTICLES, direction
from parapivot.basics.records import Entity, Span
from parapivot.text.wording import UNSPACED, words

_Cue = tuple[str, ...]
_REACH_IN_CHARACTERS, _REACH_IN_WORDS = 40, 4
_ARTICLES = set(ARTICLES.split())
_PREPOSITIONS = {"to", "from", "for", "by", "at", "with", "into", "on", "in"}
_CONJUNCTION = re.compile(r"\b(?:and|or|plus|und|oder|et|ou|y|och|og|и)\b|[和、，,;]")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
# Many data sets put the role in the type's name, as in from_city, toloc.city_name or origin.
_ROLE_IN_NAME = re.compile(
    r"\b(?:(?:from|to)(?:loc)?|origin|orig|source|src|target|dest|destination|dst|start|end|goal|depart|departure"
    r"|arrive|arrival|return|stoploc|via|pickup|dropoff|old|new|sender|recipient|receiver|payer|payee|min|max)\b"
)
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[^\W\d_]+")


class _Place(NamedTuple):
    """The text on each side of a value, in lower case."""

    before: str
    after: str

    def neighbours(self, side: int) -> _Cue:
        """Return the words before the value (side 0) or after it (1), nearest first, up to a conjunction."""
        if side:
            return _tokens(_CONJUNCTION.split(self.after)[0])[:_REACH_IN_WORDS]
        return _tokens(_CONJUNCTION.split(self.before)[-1])[::-1][:_REACH_IN_WORDS]


def _place(text: str, span: Span) -> _Place:
    start, end = span
    return _Place(
        text[max(0, start - _REACH_IN_CHARACTERS) : start].lower(), text[end : end + _REACH_IN_CHARACTERS].lower()
    )


def _tokens(text: str) -> _Cue:
    return tuple(word for word in words(_UNSPACED_CHARACTER.sub(r" \g<0> ", text)) if word not in _ARTICLES)


def _follow(was: Sequence[_Place], now: Sequence[_Place], side: int) -> dict[int, int]:
    """Map each old place to the one new place that has the words which set it apart from the other old ones."""
    old, new = ([place.neighbours(side) for place in places] for places in (was, now))
    followed = {}
    for index, own in enumerate(old):
        for length in range(1, len(own) + 1):
            if sum(each[:length] == own[:length] for each in old) == 1:
                matches = [at for at, each in enumerate(new) if each[:length] == own[:length]]
                if len(matches) == 1:
                    followed[index] = matches[0]
                break
    return followed


def match_repeats(
    source: str, paraphrase: str, before: Sequence[Span], after: Sequence[Span], labels: Sequence[Hashable]
) -> list[Span] | None:
    """Put the places of a repeated value in the order of its places in the source, or return None if that is unclear.

    `labels` tells how each place in the source is marked, and is None for one that is not.
    """
    if len(set(labels)) == 1:
        return list(after)
    was, now = [_place(source, span) for span in before], [_place(paraphrase, span) for span in after]
    if was == now:
        return list(after)
    old_ends, new_ends = ([direction(*place) for place in places] for places in (was, now))
    if len(set(old_ends)) == len(old_ends) and sorted(old_ends) == sorted(new_ends):
        return [after[new_ends.index(end)] for end in old_ends]
    sides = [_follow(was, now, side) for side in (0, 1)]
    links = {*sides[0].items(), *sides[1].items()}
    linked = dict(links)
    if not len(links) == len(linked) == len(set(linked.values())):
        return None
    # One neighbour may stay by chance, as "want" does when the items of a list change places.
    marked = {index for index, label in enumerate(labels) if label is not None}
    if len({labels[index] for index in marked}) > 1 and not any(marked <= side.keys() for side in sides):
        return None
    if len({label for index, label in enumerate(labels) if index not in linked}) > 1:
        return None
    spare = (at for at in range(len(after)) if at not in linked.values())
    return [after[linked[index] if index in linked else next(spare)] for index in range(len(before))]


def changes_roles(source: str, paraphrase: str, before: Sequence[Entity], after: Sequence[Entity]) -> bool:
    """Tell whether a value took another role, or is marked with one and cannot be shown to have kept it.

    `before` has the values of the source, and `after` has the same ones, in that order, in the paraphrase.
    """
    was = [_place(source, (each.start, each.end)) for each in before]
    now = [_place(paraphrase, (each.start, each.end)) for each in after]
    if was == now:
        return False
    if any(direction(*old) * direction(*new) < 0 for old, new in zip(was, now, strict=True)):
        return True
    if _stretches_of_groups(after) > _stretches_of_groups(before):
        return True
    unconfirmed = {index for index, each in enumerate(before) if _has_a_role(each)}
    for first, second in combinations(range(len(before)), 2):
        old, new = (was[first], was[second]), (now[first], now[second])
        in_order = (before[first].start < before[second].start) == (after[first].start < after[second].start)
        link = _between(source, before[first], before[second])
        same_link = link == _between(paraphrase, after[first], after[second])
        if _are_rivals(before[first], before[second]):
            if not _rivals_keep_their_roles(old, new, in_order and same_link):
                return True
            unconfirmed -= {first, second}
        elif _trade_neighbours(old, new, 0) or (in_order and _trade_neighbours(old, new, 1)):
            return True
        elif not in_order and (_trade_directions(old, new) or (same_link and link and not _CONJUNCTION.search(link))):
            # "Ann owes Bo" has become "Bo owes Ann".
            return True
    return not all(_keeps_its_role(was[index], now[index]) for index in unconfirmed)


def _stretches_of_groups(entities: Sequence[Entity]) -> int:
    """Count the runs of Rasa's groups. There are more once a topping has moved to another pizza."""
    groups = (each.attributes.get("group") for each in sorted(entities, key=lambda each: each.start))
    return len(list(groupby(group for group in groups if group is not None)))


def _name(entity: Entity) -> str:
    return " ".join(_NAME_PART.findall(entity.entity)).lower()


def _has_a_role(entity: Entity) -> bool:
    return bool(entity.attributes.get("role") or _ROLE_IN_NAME.search(_name(entity)))


def _are_rivals(first: Entity, second: Entity) -> bool:
    """Rivals are things of one kind in different roles, so either would make sense in the other's place."""
    if first.overlaps(second):
        return False
    if first.entity == second.entity:
        return first.attributes.get("role") != second.attributes.get("role")
    return _ROLE_IN_NAME.sub("", _name(first)).split() == _ROLE_IN_NAME.sub("", _name(second)).split()


def _between(text: str, first: Entity, second: Entity) -> str:
    return " ".join(_tokens(text[min(first.end, second.end) : max(first.start, second.start)]))


def _keeps_its_role(was: _Place, now: _Place) -> bool:
    old, new = direction(*was, loosely=True), direction(*now, loosely=True)
    if old and new:
        return old == new
    sides = [(was.neighbours(side)[:1], now.neighbours(side)[:1]) for side in (0, 1)]
    return not any(old for old, _ in sides) or any(old and old == new for old, new in sides)


def _rivals_keep_their_roles(was: Sequence[_Place], now: Sequence[_Place], same_link: bool) -> bool:
    old, new = (direction(*second, loosely=True) - direction(*first, loosely=True) for first, second in (was, now))
    if old and new:
        return old * new > 0
    # A passive reverses the roles and leaves the order.
    if len({tuple(place.neighbours(0)[:1] == ("by",) for place in places) for places in (was, now)}) > 1:
        return False
    return (same_link and not old and not new) or any(_follow(was, now, side) == {0: 0, 1: 1} for side in (0, 1))


def _trade_directions(was: Sequence[_Place], now: Sequence[_Place]) -> bool:
    old, new = ([direction(*place, loosely=True) for place in places] for places in (was, now))
    return old != new and old == new[::-1]


def _trade_neighbours(was: Sequence[_Place], now: Sequence[_Place], side: int) -> bool:
    """Tell whether each of two values stands beside the word that the other has left, or one took its preposition."""
    changes = [(*old.neighbours(side)[:1], *new.neighbours(side)[:1]) for old, new in zip(was, now, strict=True)]
    return all(len(set(change)) == 2 for change in changes) and any(
        first[1] == second[0] and (first[0] == second[1] or (side == 0 and first[1] in _PREPOSITIONS))
        for first, second in permutations(changes)
    )

"""Values that are marked as an entity in some rows and left plain in others."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from parapivot.basics.records import Utterance
from parapivot.text.frequencies import FUNCTION_WORD, WordList, word_list
from parapivot.text.wording import SPACED_LETTER

_TOKEN = re.compile(rf"{SPACED_LETTER}+(?:['’.,:]{SPACED_LETTER}+)*|\S")
_Tokens = tuple[str, ...]
_LONGEST_VALUE, _EXAMPLES = 8, 3
# From this Zipf frequency, a word is likely to have other senses.
_AMBIGUOUS = 4.8


@dataclass(frozen=True)
class UnmarkedValue:
    value: str
    entity: str
    # In how many rows it is marked, and in how many it is not.
    marked: int
    unmarked: int
    marked_example: str
    # Some of the rows in which it is not marked.
    examples: tuple[str, ...]


@dataclass
class _Uses:
    written: str
    types: Counter[str] = field(default_factory=Counter)
    # These hold texts, each once and in the file's order.
    marked: dict[str, None] = field(default_factory=dict)
    plain: dict[str, None] = field(default_factory=dict)
    # The tokens that stand before it and after it where it is marked.
    before: set[_Tokens] = field(default_factory=set)
    after: set[_Tokens] = field(default_factory=set)


def find_unmarked_values(utterances: Sequence[Utterance], language: str) -> list[UnmarkedValue]:
    """Returns the surest first: those that are nearly always marked."""
    rows = [each for each in utterances if each.split == "train" and not each.is_held]
    uses, types_by_labels = dict[_Tokens, _Uses](), defaultdict[tuple[str, ...], set[str]](set)
    for row in rows:
        for entity in row.entities:
            written = row.text[entity.start : entity.end]
            own = uses.setdefault(_tokens(written), _Uses(written))
            own.marked[row.text] = None
            own.types[entity.entity] += 1
            own.before.add(_tokens(row.text[: entity.start])[-1:])
            own.after.add(_tokens(row.text[entity.end :])[:1])
            types_by_labels[row.labels].add(entity.entity)
    if not uses:
        return []
    known = word_list(language)
    for row in rows:
        tokens = _tokens(row.text)
        for first, last in _plain_values(row, uses):
            own = uses[tokens[first:last]]
            is_expected = not types_by_labels[row.labels].isdisjoint(own.types)
            neighbours = tokens[first - 1 : first] if first else (), tokens[last : last + 1]
            if _has_the_same_sense(own, neighbours, is_expected, known):
                own.plain[row.text] = None
    found = [
        UnmarkedValue(
            own.written,
            own.types.most_common(1)[0][0],
            len(own.marked),
            len(own.plain),
            next(iter(own.marked)),
            tuple(own.plain)[:_EXAMPLES],
        )
        for own in uses.values()
        if own.plain
    ]
    return sorted(found, key=lambda each: (-each.marked / (each.marked + each.unmarked + 1), each.value))


def _has_the_same_sense(uses: _Uses, neighbours: tuple[_Tokens, _Tokens], is_expected: bool, known: WordList) -> bool:
    """`is_expected` if other rows of the same label have such an entity."""
    rarest = min(map(known.zipf, _tokens(uses.written)), default=0)
    if rarest >= FUNCTION_WORD:
        return False
    is_placed_alike = neighbours[0] in uses.before - {()} or neighbours[1] in uses.after - {()}
    is_distinctive = rarest < _AMBIGUOUS or uses.written[:1].isupper()
    if is_expected:
        return is_distinctive or is_placed_alike
    return is_distinctive and (is_placed_alike or uses.written[:1].isupper() or len(uses.marked) > 1)


def _tokens(text: str) -> _Tokens:
    return tuple(token.casefold() for token in _TOKEN.findall(text))


def _plain_values(row: Utterance, values: Collection[_Tokens]) -> Iterator[tuple[int, int]]:
    """The spans, in tokens, of the longest values that lie wholly outside the row's entities."""
    tokens = tuple(
        "" if any(own.start < each.end() and each.start() < own.end for own in row.entities) else each[0].casefold()
        for each in _TOKEN.finditer(row.text)
    )
    first = 0
    while first < len(tokens):
        ends = range(min(first + _LONGEST_VALUE, len(tokens)), first, -1)
        if last := next((end for end in ends if tokens[first:end] in values), None):
            yield first, last
        first = last or first + 1

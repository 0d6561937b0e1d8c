"""Finding entities again in a paraphrase."""

import re
from collections.abc import Sequence
from dataclasses import replace

from parapivot.analysis.checks.roles import changes_roles
from parapivot.crawler.records import Entity, Utterance
from parapivot.crawler.text.wording import whole_word

# A tagger would be taught a span that ends inside a token.
_POSSESSIVE = re.compile(r"['’]s\b")


def _occurrences(value: str, text: str) -> list[tuple[int, int]]:
    pattern = whole_word(value, r"\s+".join(map(re.escape, value.split())) or re.escape(value))
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]


def find_entities(source: Utterance, paraphrase: str, trusted: bool = False) -> tuple[Entity, ...] | None:
    """None unless each value comes back as often as it went. The k-th of a value in one is the k-th in the other.

    In a `trusted` paraphrase, which a person has read, the words around a value are not checked.
    """
    found = []
    for entity in source.entities:
        value = source.text[entity.start : entity.end]
        start = entity.start + len(value) - len(value.lstrip())
        before, after = _occurrences(value.strip(), source.text), _occurrences(value.strip(), paraphrase)
        index = next((index for index, span in enumerate(before) if span[0] == start), None)
        if index is None:  # The span is part of a word.
            before, after = (
                [match.span() for match in re.finditer(re.escape(value), text)] for text in (source.text, paraphrase)
            )
            index = next((index for index, span in enumerate(before) if span[0] == entity.start), None)
        if index is None or len(before) != len(after):
            return None
        found.append(replace(entity, start=after[index][0], end=after[index][1]))
    moves = [((old.start, old.end), (new.start, new.end)) for old, new in zip(source.entities, found, strict=True)]
    if _overlaps(found) != _overlaps(source.entities):
        return None
    if not trusted and changes_roles(source.text, paraphrase, moves):
        return None
    if not trusted and any(
        _POSSESSIVE.match(paraphrase, new[1]) and not _POSSESSIVE.match(source.text, old[1]) for old, new in moves
    ):
        return None
    return tuple(sorted(found, key=lambda entity: (entity.start, entity.end)))


def _overlaps(entities: Sequence[Entity]) -> list[bool]:
    return [first.start < second.end and second.start < first.end for first in entities for second in entities]

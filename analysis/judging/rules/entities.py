"""Finding entities again in a paraphrase."""

import re
from collections.abc import Sequence
from dataclasses import replace

from parapivot.analysis.judging.rules.roles import changes_roles, match_repeats
from parapivot.basics.records import Entity, Span, Utterance
from parapivot.text.wording import follows_a_clitic, whole_word

# A tagger would be taught a span that ends inside a token.
_POSSESSIVE = re.compile(r"['’]s\b")
# Anything shorter is often the end of another word.
_SHORTEST_AFTER_A_CLITIC = 3


def _occurrences(value: str, text: str) -> list[Span]:
    pattern = r"\s+".join(map(re.escape, value.split())) or re.escape(value)
    spans = {match.span() for match in re.finditer(whole_word(value, pattern), text, re.IGNORECASE)}
    if len(value) >= _SHORTEST_AFTER_A_CLITIC and not text.isascii():
        endings = re.finditer(whole_word(f" {value}", pattern), text, re.IGNORECASE)
        spans |= {match.span() for match in endings if follows_a_clitic(text, match.start())}
    return sorted(spans)


def _trimmed(text: str, entity: Entity) -> Span:
    value = text[entity.start : entity.end]
    start = entity.start + len(value) - len(value.lstrip())
    return start, start + len(value.strip())


def _label_at(source: Utterance, span: Span) -> str | None:
    """Describe every entity that covers the span, so that spans which are marked alike compare equal."""
    covering = (each for each in source.entities if each.start <= span[0] and span[1] <= each.end)
    labels = [
        (each.entity, each.attributes.get("role"), each.attributes.get("group"), each.attributes.get("value"))
        for each in covering
    ]
    return repr(labels) if labels else None


def _find_again(source: Utterance, entity: Entity, paraphrase: str, trusted: bool) -> Span | None:
    own = _trimmed(source.text, entity)
    before, after = (_occurrences(source.text[own[0] : own[1]], text) for text in (source.text, paraphrase))
    if own not in before:  # The span is part of a word.
        own, value = (entity.start, entity.end), re.escape(source.text[entity.start : entity.end])
        before, after = ([match.span() for match in re.finditer(value, text)] for text in (source.text, paraphrase))
    if own not in before or len(before) != len(after):
        return None
    matched = match_repeats(source.text, paraphrase, before, after, [_label_at(source, span) for span in before])
    if matched is None and not trusted:
        return None
    return (matched or after)[before.index(own)]


def find_entities(source: Utterance, paraphrase: str, trusted: bool = False) -> tuple[Entity, ...] | None:
    """Return the entities of the paraphrase, or None unless each value comes back as often as it went, in its role.

    A person has read a `trusted` paraphrase, so its roles are not checked. There, the places of a repeated value are
    taken in order if the words around them do not tell them apart.
    """
    found = []
    for entity in source.entities:
        if (span := _find_again(source, entity, paraphrase, trusted)) is None:
            return None
        found.append(replace(entity, start=span[0], end=span[1]))
    if _overlaps(found) != _overlaps(source.entities):
        return None
    if not trusted and changes_roles(source.text, paraphrase, source.entities, found):
        return None
    if not trusted and any(
        _POSSESSIVE.match(paraphrase, new.end) and not _POSSESSIVE.match(source.text, old.end)
        for old, new in zip(source.entities, found, strict=True)
    ):
        return None
    return tuple(sorted(found, key=lambda entity: (entity.start, entity.end)))


def _overlaps(entities: Sequence[Entity]) -> list[bool]:
    return [first.overlaps(second) for first in entities for second in entities]

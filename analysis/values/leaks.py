"""Rows that a person accepted stay when their values' utterance is tested, unless they are found here."""

from collections.abc import Iterable, Iterator, Sequence

from parapivot.analysis.judging.rules.damage import units
from parapivot.analysis.values.lists import Lists
from parapivot.basics.records import Utterance
from parapivot.files.formats.declared import type_key

# An entity type, and a value's words.
_Typed = tuple[str, tuple[str, ...]]


def _values(utterances: Iterable[Utterance], language: str) -> Iterator[_Typed]:
    for each in utterances:
        for entity in each.entities:
            yield type_key(entity.entity), tuple(units(each.text[entity.start : entity.end], language))


def giving_away(
    texts: Iterable[str], tested: Sequence[Utterance], train: Sequence[Utterance], lists: Lists, language: str
) -> set[str]:
    """Returns the texts that hold a value which only a tested utterance could have supplied.

    An accepted text does not say where it came from, so one that has the same words by chance is returned too.
    """
    known = set(_values(train, language))
    types = {name for name, _ in known}
    known |= {(name, tuple(units(text, language))) for name, own in lists.by_type.items() for e in own for text in e}
    secret = {words for name, words in _values(tested, language) if name in types and (name, words) not in known}
    lengths = set(map(len, secret)) - {0}

    def holds_one(words: list[str]) -> bool:
        return any(tuple(words[at : at + length]) in secret for length in lengths for at in range(len(words)))

    return {text for text in texts if holds_one(units(text, language))}

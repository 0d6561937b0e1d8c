"""Marking, in a found text, the entity values that the training examples know."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from parapivot.basics.records import PLACE_ATTRIBUTES, Entity, Utterance
from parapivot.text.wording import LETTER_BEFORE_THAI, words

_TOKEN = re.compile(rf"{LETTER_BEFORE_THAI}+|\S")


def entity_types(entities: Iterable[Entity]) -> tuple[str, ...]:
    return tuple(sorted(entity.entity for entity in entities))


def _word_before(text: str, start: int) -> str:
    return "".join(words(text[:start])[-1:])


class Marker:
    def __init__(self, examples: Iterable[Utterance]) -> None:
        # By labels and a value's tokens. None where only the sentence could tell: it has a role, or several types.
        self._values: dict[frozenset[str], dict[tuple[str, ...], Entity | None]] = defaultdict(dict)
        self._plain_words: set[str] = set()
        # Each type of entity with each word that has come before one. The start of a text is the empty word.
        self._leads: set[tuple[str, str]] = set()
        self._longest = 0
        value_words: set[str] = set()
        for example in examples:
            self._plain_words.update(words(example.text))
            for entity in example.entities:
                value = example.text[entity.start : entity.end]
                tokens, own = tuple(_TOKEN.findall(value.casefold())), self._values[frozenset(example.labels)]
                meaning = None if entity.attributes.keys() & PLACE_ATTRIBUTES else replace(entity, start=0, end=0)
                own[tokens] = meaning if own.get(tokens, meaning) == meaning else None
                self._leads.add((entity.entity, _word_before(example.text, entity.start)))
                self._longest = max(self._longest, len(tokens))
                value_words.update(words(value))
        self._plain_words -= value_words

    def mark(self, text: str, labels: Iterable[str]) -> tuple[tuple[Entity, ...], bool]:
        """Its entities, and whether those are sure: an unknown word, or a value in a new place, leaves doubt."""
        values = self._values.get(frozenset(labels))
        if not values:
            return (), True
        tokens, entities, rest, first = list(_TOKEN.finditer(text)), [], text, 0
        folded = [token[0].casefold() for token in tokens]
        while first < len(tokens):
            ends = range(min(first + self._longest, len(tokens)), first, -1)
            last = next((end for end in ends if tuple(folded[first:end]) in values), first + 1)
            if entity := values.get(tuple(folded[first:last])):
                start, end = tokens[first].start(), tokens[last - 1].end()
                entities.append(replace(entity, start=start, end=end))
                rest = rest[:start] + " " * (end - start) + rest[end:]
            first = last
        is_usual = all((each.entity, _word_before(text, each.start)) in self._leads for each in entities)
        return tuple(entities), is_usual and self._plain_words.issuperset(words(rest))

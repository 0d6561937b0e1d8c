"""The values that each entity type is known to have, from training rows and from the user's lists."""

import re
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from parapivot.analysis.values.grammars import grammar_of
from parapivot.analysis.values.lists import Lists
from parapivot.analysis.values.shapes import TEMPORAL, Shape, Surroundings, shape_of, surroundings_of
from parapivot.basics.records import PLACE_ATTRIBUTES, Entity, Utterance
from parapivot.files.formats.declared import Entries, type_key
from parapivot.text.frequencies import word_list
from parapivot.text.wording import plain_form, words

Labels = frozenset[str]
# An entity is offered this many values from each shelf, so that time does not grow with the lists.
_OFFERED = 32
# Markup, a pattern, a template's placeholder or a file's name.
_NO_VALUE = re.compile(r"[\[\]{}<>|\\\n\t]|\.txt$|^\W*$")


class Mention(NamedTuple):
    labels: Labels
    entity: Entity
    text: str
    around: Surroundings


@dataclass(eq=False)
class Value:
    # As it is spelt in the middle of a sentence.
    text: str
    key: str
    shape: Shape
    # Equal for two spellings of one thing.
    meaning: str
    attributes: Mapping[str, Any]
    is_listed: bool = False
    # It was only seen with a capital at a sentence's start, and nothing tells whether it has one elsewhere.
    only_opens: bool = False
    labels: Counter[Labels] = field(default_factory=Counter)
    roles: set[str] = field(default_factory=set)
    # Where it has stood. The words are kept in sets of their own, since a common value has stood in many places.
    sites: set[str] = field(default_factory=set)
    leads: set[str] = field(default_factory=set)
    followers: set[str] = field(default_factory=set)
    governors: set[tuple[str, ...]] = field(default_factory=set)

    def note(self, mention: Mention) -> None:
        self.labels[mention.labels] += 1
        self.roles.add(role_of(mention.entity))
        self.sites.add(mention.around.site)
        self.leads.add(mention.around.lead)
        self.followers.add(mention.around.follower)
        self.governors.add(mention.around.governors)


def role_of(entity: Entity) -> str:
    return str(entity.attributes.get("role") or "")


def key_of(text: str) -> str:
    return plain_form(text)


def lot(*parts: str) -> int:
    """Returns a number that looks random, and is the same in every process."""
    # A checksum alone is linear, so texts of one length would all rank the values alike.
    return (zlib.crc32("\0".join(parts).encode()) * 0x9E3779B1) % 2**32


def _is_capitalised(text: str) -> bool:
    return text[0].isupper() and not any(map(str.isupper, text[1:]))


class EntityType:
    """One type's values, and what they show about the type as a whole."""

    def __init__(self, mentions: Sequence[Mention], entries: Entries, language: str, has_canonical: bool) -> None:
        grammar = self._grammar = grammar_of(language)
        self._language = language
        inside = {each.text for each in mentions if not each.around.opens_sentence}
        cased = [text[0].isupper() for text in inside if text[0].lower() != text[0].upper()]
        self._is_upper_inside = set(cased)
        # Its values are names, even those that somebody typed in lower case.
        self.has_names = 2 * sum(cased) > len(cased) and not grammar.capitalises_nouns
        self._lists_names = 2 * sum(entry[0][0].isupper() for entry in entries) > len(entries)
        self.values: dict[str, Value] = {}
        self._add_seen(mentions, {key_of(text): text for entry in entries for text in entry})
        self._add_listed(mentions, entries, has_canonical)
        seen = [each for each in self.values.values() if each.labels]
        self.labels = {labels for each in seen for labels in each.labels}
        self.is_temporal = 5 * sum(each.shape.kind in TEMPORAL for each in self.values.values()) > len(self.values)
        # Its plain values are of several parts of speech, as in "rain", "cold" and "umbrella".
        self.is_mixed = any(
            each.shape.kind == "action" or (each.shape.kind == "plain" and "predicate" in each.sites) for each in seen
        )
        self.has_common_nouns = 3 * sum("head" in each.sites for each in seen) > len(seen)
        # Each label's values that another has too. They show that values do not tell the two apart.
        self._shared: dict[Labels, set[str]] = defaultdict(set)
        for each in seen:
            for labels in each.labels if len(each.labels) > 1 else ():
                self._shared[labels].add(each.key)
        self._counted: dict[tuple[Labels, Labels], int] = {}
        self._shelves = self._shelve()

    def shape(self, text: str, is_bare: bool) -> Shape:
        shape = shape_of(text, self._grammar)
        return shape._replace(kind="name") if shape.kind == "plain" and self.has_names and is_bare else shape

    def is_stray(self, value: Value) -> bool:
        """Tells ordinary words in a list of names, such as "current position" among cities."""
        if value.labels or not self._lists_names or not value.text.islower():
            return False
        return all(map(word_list(self._language, "small").zipf, words(value.text)))

    def values_shared(self, one: Labels, other: Labels) -> int:
        if (one, other) not in self._counted:
            self._counted[one, other] = len(self._shared[one] & self._shared[other])
        return self._counted[one, other]

    def _add_seen(self, mentions: Sequence[Mention], listed: Mapping[str, str]) -> None:
        by_key = defaultdict(list)
        for each in mentions:
            by_key[key_of(each.text)].append(each)
        for key, own in by_key.items():
            first = min(own, key=lambda each: (each.around.opens_sentence, each.text, repr(each.entity.attributes)))
            text, only_opens = first.text, False
            if first.around.opens_sentence and _is_capitalised(text) and self._is_upper_inside != {True}:
                is_small = self._grammar.is_small_word(text.split()[0].casefold())
                if is_small or (self._is_upper_inside == {False} and not self._grammar.capitalises_nouns):
                    text = text[0].lower() + text[1:]
                elif key in listed:
                    text = listed[key]
                else:
                    only_opens = not self.has_names
            attributes = {k: v for k, v in first.entity.attributes.items() if k not in PLACE_ATTRIBUTES}
            canonical = [each.entity.attributes["value"] for each in own if "value" in each.entity.attributes]
            meanings = {key_of(str(each)) for each in canonical}
            attributes |= {"value": min(canonical, key=repr)} if canonical else {}
            sites = {each.around.site for each in own}
            # A single word that has only stood before a noun may be an adjective.
            shape = self.shape(text, "head" not in sites and ("bare" in sites or " " in text))
            value = self.values[key] = Value(text, key, shape, min(meanings or {key}), attributes, False, only_opens)
            # With two canonical values, only its sentence can tell which is meant, so it goes into no other.
            for each in own if len(meanings) < 2 else ():
                value.note(each)

    def _add_listed(self, mentions: Sequence[Mention], entries: Entries, has_canonical: bool) -> None:
        names = set[str].intersection(*(set(each.entity.attributes) for each in mentions))
        # Each of its values stands for something else, such as a date or a code, which a bare list does not give.
        is_resolved = "value" in names and all(each.meaning != each.key for each in self.values.values())
        meanings: dict[str, set[str]] = defaultdict(set)
        for entry in entries:
            for text in entry if len(entry) > 1 else ():
                meanings[key_of(text)].add(entry[0])
        for entry in entries:
            for text in entry:
                known = meanings.get(key := key_of(text), set())
                is_code = len(entry) > 1 and "_" in text
                if len(known) > 1 or is_code or _NO_VALUE.search(text) or (is_resolved and not known):
                    continue
                canonical = min(known or {text})
                if (value := self.values.get(key)) is None:
                    attributes: dict[str, Any] = {name: text for name in ("text", "value") if name in names}
                    value = self.values[key] = Value(text, key, self.shape(text, True), key, attributes)
                value.is_listed = True
                if value.meaning == key and canonical != value.text and known:
                    value.meaning = key_of(canonical)
                    value.attributes = {**value.attributes, **({"value": canonical} if has_canonical else {})}

    def _shelve(self) -> dict[Hashable, list[tuple[int, str]]]:
        shelves = defaultdict(list)
        for value in self.values.values():
            if (value.labels or value.is_listed) and not _NO_VALUE.search(value.text):
                for name in (("kind", value.shape.kind), *value.leads, *value.labels):
                    shelves[name].append((lot(value.key), value.key))
        return {name: sorted(shelf) for name, shelf in shelves.items()}

    def offer(self, seed: str, shape: Shape, lead: str, labels: Labels) -> list[Value]:
        """Returns values that may fit, in an order that follows from the seed. A new value displaces few others."""
        keys = set[str]()
        for name in (("kind", shape.kind), lead, labels):
            shelf = self._shelves.get(name, [])
            first = bisect_left(shelf, (lot(seed), ""))
            keys.update(shelf[(first + at) % len(shelf)][1] for at in range(min(len(shelf), _OFFERED)))
        return [self.values[key] for key in sorted(keys, key=lambda key: (lot(seed, key), key))]


def take_stock(train: Iterable[Utterance], lists: Lists, language: str) -> dict[str, EntityType]:
    mentions, grammar = defaultdict(list), grammar_of(language)
    for each in train:
        for entity in () if each.is_held else each.entities:
            if text := each.text[entity.start : entity.end].strip():
                around = surroundings_of(each.text, entity.start, entity.end, grammar)
                mentions[entity.entity].append(Mention(frozenset(each.labels), entity, text, around))
    has_canonical = lists.has_canonical_values or any(
        "value" in each.entity.attributes for own in mentions.values() for each in own
    )
    synonyms = defaultdict[str, Entries](list)
    for entry in lists.synonyms:
        for text in entry:
            synonyms[key_of(text)].append(entry)
    stock = {}
    for name, own in mentions.items():
        entries = lists.by_type.get(type_key(name), [])
        texts = [text for each in own for text in (each.text, str(each.entity.attributes.get("value", each.text)))]
        keys = set(map(key_of, [*texts, *(entry[0] for entry in entries)])) if synonyms else ()
        joined = {tuple(entry) for key in keys for entry in synonyms.get(key, ())}
        stock[name] = EntityType(own, sorted([*entries, *map(list, joined)]), language, has_canonical)
    return stock

"""Putting other values into an utterance."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from parapivot.analysis.values.fitting import Gap
from parapivot.analysis.values.grammars import grammar_of
from parapivot.analysis.values.labels import LabelGuard, frame_of
from parapivot.analysis.values.lists import Lists
from parapivot.analysis.values.shapes import NUMERIC, indefinite_article, tokens_of
from parapivot.analysis.values.stock import Value, key_of, take_stock
from parapivot.basics.records import PLACE_ATTRIBUTES, Entity, Utterance
from parapivot.text.glossary import NO_GLOSSARY, Glossary
from parapivot.text.protection import PLACEHOLDER
from parapivot.text.wording import SPACED_LETTER, whole_word

# Every pair of entities is compared, and a text with more of them is a document.
_MOST_ENTITIES = 16
_ARTICLE = re.compile(r"(?i)\b(an?)(\s+\W?)\Z")


def _mentions(text: str, value: str) -> bool:
    folded = value.casefold()
    return folded in text.casefold() and bool(re.search(whole_word(folded, re.escape(folded)), text.casefold()))


class Swapper:
    """It knows only the training utterances and the lists that it is given."""

    def __init__(
        self, train: Sequence[Utterance], lists: Lists, language: str, glossary: Glossary = NO_GLOSSARY
    ) -> None:
        self._grammar, self._glossary = grammar_of(language), glossary
        self.stock, self._guard = take_stock(train, lists, language), LabelGuard(train, language)

    def variants(self, utterance: Utterance, count: int, cells: Collection[str] = ()) -> list[Utterance]:
        """Returns up to `count`. A value stays if one of `cells`, which a new row would inherit, repeats it."""
        if utterance.is_held or not 0 < len(utterance.entities) <= _MOST_ENTITIES:
            return []
        frame, labels, signs = frame_of(utterance), frozenset(utterance.labels), self._guard.signs(utterance)
        choices: dict[int, list[Value]] = {}
        for at in self._changeable(utterance, [frame, *cells]):
            gap = self._gap(utterance, at)
            offered = gap.type.offer(f"{utterance.text} {at}", gap.shape, gap.around.lead, labels)
            choices[at] = [
                value
                for value in offered
                if value is not gap.own
                and gap.takes(value)
                and self._guard.allows(value, gap.type, labels, signs)
                and not _mentions(frame, value.text)
            ]
        rows = {key_of(utterance.text): utterance}
        for turn in range(count):
            row = utterance
            for at, values in choices.items():
                # An entity with few other values takes its own again in its turn.
                first = turn % (len(values) + 1)
                fitting = (each for each in values[first:] if self._suits(row, utterance, at, each))
                if value := next(fitting, None):
                    row = self._put(row, at, value)
            rows.setdefault(key_of(row.text), row)
        return [replace(row, extra=None) for row in rows.values()][1:]

    def _gap(self, utterance: Utterance, at: int) -> Gap:
        entity = utterance.entities[at]
        return Gap(utterance.text, entity, self.stock[entity.entity], self._grammar)

    def _changeable(self, utterance: Utterance, elsewhere: Sequence[str]) -> Iterator[int]:
        """Yields the positions of the entities on which nothing else in the row depends."""
        text, entities = utterance.text, utterance.entities
        values = [text[each.start : each.end] for each in entities]
        fixed = [*self._glossary.spans(text), *(each.span() for each in PLACEHOLDER.finditer(text))]
        tied = {at for at, value in enumerate(values) if value != value.strip() or not value}
        for (at, one), (other_at, other) in combinations(enumerate(entities), 2):
            is_repeat = one.entity == other.entity and key_of(values[at]) == key_of(values[other_at])
            if is_repeat or one.overlaps(other):
                tied |= {at, other_at}
        for at, entity in enumerate(entities):
            if at in tied or entity.entity not in self.stock or self._is_part_of_a_word(text, entity):
                continue
            if any(start < entity.end and entity.start < end for start, end in fixed):
                continue
            gap = self._gap(utterance, at)
            is_referred_to = not self._grammar.pronouns.isdisjoint(tokens_of(text[entity.end :].casefold()))
            if is_referred_to and gap.shape.kind in ("name", "plain", "noun phrase"):
                continue
            spellings = {values[at], str(entity.attributes.get("value") or values[at])}
            if not any(_mentions(each, spelling) for each in elsewhere for spelling in spellings):
                yield at

    @staticmethod
    def _is_part_of_a_word(text: str, entity: Entity) -> bool:
        """A number may have its unit joined to it, unless that makes it an ordinal."""
        before, after = text[max(0, entity.start - 2) : entity.start], text[entity.end : entity.end + 3]
        if text[entity.start : entity.end].isdigit() and re.match(r"(?i)[ap]m\b|k[gm]\b", after):
            after = ""
        return bool(re.search(rf"{SPACED_LETTER}[-:./]?\Z", before) or re.match(rf"[-:./]?{SPACED_LETTER}", after))

    def _suits(self, row: Utterance, original: Utterance, at: int, value: Value) -> bool:
        """The row's other entities may have changed already. No two may be the same, nor numbers change their order."""
        gap, was = self._gap(row, at), self._gap(original, at).shape
        for other_at, entity in enumerate(row.entities):
            if other_at == at or entity.entity not in self.stock:
                continue
            other = self._gap(row, other_at)
            is_same = key_of(other.old) == value.key or (other.own and other.own.meaning == value.meaning)
            is_comparable = entity.entity == gap.entity.entity or was.kind == other.shape.kind == "number"
            if is_comparable and was.kind in NUMERIC and other.shape.kind in NUMERIC:
                before = self._gap(original, other_at)
                if not _keeps_order(value.shape.size, other.shape.size, was.size, before.shape.size):
                    return False
                # Nothing here tells which of "9 pm" and "10 am" comes first.
                if was.kind != "number" and _unit(value.text) != _unit(gap.old):
                    return False
            elif is_same or _mentions(other.old, value.text) or _mentions(value.text, other.old):
                return False
            # In "[Monday] at [5 pm]", the day must not become a second time of day.
            if entity.entity == gap.entity.entity and gap.type.is_temporal and value.shape.kind != was.kind:
                return False
        return row is original or gap.takes(value)

    def _put(self, row: Utterance, at: int, value: Value) -> Utterance:
        gap, new = self._gap(row, at), value.text
        entity, before = gap.entity, row.text[: gap.entity.start]
        if gap.around.opens_sentence and gap.old[0].isupper() and new.split()[0].islower():
            new = new[0].title() + new[1:]
        if row.text.isupper() and len(row.text.split()) > len(gap.old.split()):
            new = new.upper()
        if self._grammar.agreement == "number" and (article := _ARTICLE.search(before)):
            right = indefinite_article(value.text) or article[1]
            right = right.upper() if row.text.isupper() else right.title() if article[1][0].isupper() else right
            if not any(each.start <= article.start() < each.end for each in row.entities):
                before = before[: article.start()] + right + article[2]
        attributes = {name: entity.attributes[name] for name in PLACE_ATTRIBUTES if name in entity.attributes}
        attributes |= {**value.attributes, **({"text": new} if "text" in value.attributes else {})}
        placed = Entity(len(before), len(before) + len(new), entity.entity, attributes)
        shift = placed.end - entity.end
        entities = [
            replace(each, start=each.start + shift, end=each.end + shift) if each.start >= entity.end else each
            for each in row.entities
        ]
        entities[at] = placed
        return replace(row, text=before + new + row.text[entity.end :], entities=tuple(entities))


def _unit(text: str) -> str:
    return re.sub(r"[\d\s:.,]", "", text.casefold())


def _keeps_order(one: float | None, other: float | None, was_one: float | None, was_other: float | None) -> bool:
    if one is None or other is None or was_one is None or was_other is None:
        return False
    return (one > other, one < other) == (was_one > was_other, was_one < was_other)

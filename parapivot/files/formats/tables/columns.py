"""An utterance from a table's record, and a record for each of its paraphrases."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from parapivot.basics.records import Entity, Utterance
from parapivot.files.formats.base import EXPORT_COLUMNS, Parsed, Reading, UnsoundSpan, is_in_language
from parapivot.files.formats.spans.markup import mark_like, read_marked
from parapivot.files.formats.spans.offsets import (
    choices_in,
    holds_offsets,
    read_offsets,
    without_offsets,
    write_offsets,
)
from parapivot.files.formats.spans.pairing import counterparts
from parapivot.files.formats.spans.pieces import are_pieces, read_pieces, write_pieces
from parapivot.files.formats.spans.tokens import are_tags, read_tagged, tag_like
from parapivot.files.formats.tables.cells import TRUTH, as_text, items_of, parse_labels, spelt_like, structure_of
from parapivot.files.formats.tables.descriptions import DescriptionColumn
from parapivot.files.formats.tables.relabelling import cells_by_label, flag_like, label_cell, with_choices
from parapivot.files.formats.tables.roles import Roles, find_roles, holds_tokens
from parapivot.files.formats.tables.table import Cells, Copied, Table
from parapivot.text.wording import text_key

_ROUTE = re.compile(r"[^:]+:[\w-]+:[^:]+")
_EMPTY: tuple[Any, ...] = (None, "", [], {})


@dataclass(frozen=True)
class _Columns:
    roles: Roles
    separator: str | None
    reads_entities: bool
    table: Table
    language: str

    def parse(self, record: Cells) -> Parsed:
        """Spans that had to be mended are mended in the record too."""
        roles, annotations = self.roles, self._annotations(record)
        found, is_mended = self._text(record, has_markup=not annotations), False
        labels = [label for name in annotations for label in choices_in(structure_of(record[name]))]
        if self.reads_entities:
            for name in annotations:
                entities, was_off = self._entities(record, name, found.text)
                if was_off:
                    mended = write_offsets(structure_of(record[name]), found.text, entities, found.text, entities)
                    record[name], is_mended = spelt_like(record[name], mended), True
                if found.entities and entities and _places(entities) != _places(found.entities):
                    raise ValueError(
                        f"{name} disagrees with another column about the entities. Remove one, or use --no-entities."
                    )
                found = replace(found, entities=found.entities or entities)
        labels += [name for name in roles.one_hot if TRUTH[as_text(record.get(name)).strip()]]
        if roles.label and roles.label not in annotations:
            labels += parse_labels(record.get(roles.label), self.separator)
        extra = {name: _plain(record[name]) for name in roles.extras if record.get(name) not in (None, "")}
        group = (as_text(record.get(roles.group)).strip() or None) if roles.group else None
        split = as_text(record.get(roles.split)) if roles.split else ""
        if roles.flag and split.strip():
            split = roles.flag[TRUTH[split.strip().casefold()]]
        # Prodigy keeps the examples that its annotator turned down.
        is_turned_down = record.get("answer") in ("reject", "ignore") and "_task_hash" in record
        is_held, own = found.is_held or is_turned_down, () if is_turned_down else tuple(map(as_text, labels))
        utterance = Utterance(
            found.text, own, found.entities, group, "train", extra | dict(found.extra or {}) or None, is_held
        )
        tag = as_text(record.get("language")) if self.table.layout.get("is_project") else ""
        is_foreign = bool(tag) and not is_in_language(tag, self.language)
        return Parsed(utterance, split, self._origin(record), is_mended, is_foreign)

    def _annotations(self, record: Cells) -> list[str]:
        """The columns that say something of this record's entities. Some tools put spans under `label`."""
        label = self.roles.label
        names = [name for name in self.roles.spans if structure_of(record.get(name)) not in _EMPTY]
        if label and label not in names and isinstance(cell := structure_of(record.get(label)), list):
            return names + [label] * (holds_offsets(cell) or bool(choices_in(cell)))
        return names

    def _text(self, record: Cells, has_markup: bool) -> Utterance:
        cell = record.get(self.roles.text)
        if not isinstance(cell, str | list | dict):
            return Utterance(as_text(cell))
        if isinstance(cell, str) and not (cell.startswith("[") and self._text_is_tokens):
            return read_marked(cell) if has_markup else Utterance(cell)
        if are_pieces(cell := structure_of(cell)):
            return read_pieces(cell)
        if not (self._text_is_tokens and isinstance(cell, list) and all(isinstance(token, str) for token in cell)):
            raise ValueError(f"{self.roles.text} must be a string.")
        return Utterance(" ".join(cell))

    @property
    def _text_is_tokens(self) -> bool:
        return holds_tokens(self.roles.text)

    def _entities(self, record: Cells, column: str, text: str) -> tuple[tuple[Entity, ...], bool]:
        cell = structure_of(record[column])
        if are_tags(tags := items_of(cell)):
            return read_tagged(
                text, list(map(as_text, items_of(record.get(self.roles.tokens or self.roles.text)))), tags
            ), False
        if isinstance(cell, str) and (marked := read_marked(cell)).text == text:
            return marked.entities, False
        try:
            return ((), False) if isinstance(cell, dict) and choices_in(cell) else read_offsets(cell, text)
        except UnsoundSpan:
            raise
        except ValueError:
            raise ValueError(
                f"{column} looks like entities, but not in a form that is known, such as "
                '[{"start": 7, "end": 11, "entity": "city"}] or a tag like B-city for each word. '
                "To import the intents alone, use --no-entities."
            ) from None

    def _origin(self, record: Cells) -> tuple[str, str] | None:
        """A column that says "web" or "phone" marks nothing."""
        if not (self.roles.source and (source := as_text(record.get(self.roles.source)))):
            return None
        route = as_text(record.get("route"))
        is_ours = _ROUTE.fullmatch(route) or text_key(source.encode(errors="replace").decode()) in self.roles.originals
        return (source, route) if is_ours else None

    def reword(self, record: Cells, old: Utterance, new: Utterance) -> Cells:
        roles, annotations, cell = self.roles, self._annotations(record), record[self.roles.text]
        if not new.entities:
            new = replace(new, text=self.table.tidy(new.text))
        elif self.table.tidy(new.text) != new.text:
            raise ValueError
        if not all(self.table.can_repeat(as_text(record.get(name))) for name in (roles.label, roles.group) if name):
            raise ValueError
        copy = dict(record) | {name: None for name in roles.not_following if name in record}
        # A tool would take null for a list of no tokens, or for a hash, and works out afresh what is missing.
        for name in [name for name in roles.not_following if name[0] == "_" or isinstance(record.get(name), list)]:
            copy.pop(name, None)
        copy[roles.text] = new.text if annotations or not isinstance(cell, str) else mark_like(cell, new)
        if are_pieces(cell):
            copy[roles.text] = write_pieces(cell, old if self.reads_entities else replace(old, entities=()), new)
        elif self._text_is_tokens and isinstance(structure_of(cell), list):
            copy[roles.text] = spelt_like(cell, tag_like([], new, old.text.split())[0])
        for name in annotations:
            copy |= self._rewritten(record, name, old, new)
        return copy

    def relabel(self, record: Cells, labels: tuple[str, ...]) -> Cells:
        roles, annotations = self.roles, self._annotations(record)
        if not all(map(self.table.can_repeat, labels)):
            raise ValueError
        copy = record | {name: cells.get(labels) for name, cells in self._cells_by_label.items()}
        copy |= {name: flag_like(record.get(name), name in labels) for name in roles.one_hot}
        for name in annotations:
            if choices_in(structure_of(record[name])):
                copy[name] = with_choices(record[name], labels)
        if roles.label and roles.label not in annotations:
            copy[roles.label] = label_cell(record.get(roles.label), labels, self.separator)
        return copy

    @cached_property
    def _cells_by_label(self) -> dict[str, dict[tuple[str, ...], Any]]:
        parsed = ((self.parse(dict(record)), record) for _, record in self.table.records())
        own = ((each.utterance.labels, record) for each, record in parsed if each.utterance.text and not each.origin)
        return cells_by_label(own, self.roles.extras) if self.roles.extras else {}

    def _rewritten(self, record: Cells, column: str, old: Utterance, new: Utterance) -> Cells:
        cell = structure_of(record[column])
        if isinstance(cell, dict) and choices_in(cell):
            return {}
        if not self.reads_entities:
            return {
                column: spelt_like(record[column], without_offsets(cell)) if isinstance(cell, list | dict) else None
            }
        if are_tags(old_tags := items_of(cell)):
            old_tokens = list(map(as_text, items_of(record.get(self.roles.tokens or self.roles.text))))
            tokens, tags = tag_like(old_tags, new, old_tokens)
            lists = {column: tags, self.roles.tokens or self.roles.text: tokens}
            return {
                name: spelt_like(record[name], items)
                if isinstance(structure_of(record[name]), list)
                else (" " if name != column or "," not in record[name] else ",").join(items)
                for name, items in lists.items()
            }
        if isinstance(cell, str):
            return {column: mark_like(cell, new)}
        own = replace(old, entities=read_offsets(cell, old.text)[0])
        if own.entities and not new.entities:
            return {column: spelt_like(record[column], without_offsets(cell))}
        moved = counterparts(own, new) if own.entities else []
        return {column: spelt_like(record[column], write_offsets(cell, old.text, own.entities, new.text, moved))}


def _places(entities: tuple[Entity, ...]) -> set[tuple[int, int, str]]:
    return {(each.start, each.end, each.entity) for each in entities}


def _plain(value: Any) -> Any:
    """Parquet has dates and other values that JSON lacks."""
    return value if isinstance(value, str | int) else json.loads(as_text(value), parse_constant=str)


def read_table(reading: Reading, table: Table) -> None:
    if not table.columns:
        return
    roles = find_roles(reading, table)
    codec = _Columns(roles, reading.options.label_separator, reading.reads_entities, table, reading.options.language)
    is_export = bool(roles.source) and {"source", "route"} <= set(table.columns)
    reading.shows_marks = is_export
    is_free = table.takes_columns and set(table.columns).isdisjoint(EXPORT_COLUMNS)
    names = {role: getattr(roles, role) for role in ("text", "label", "group")} | {"columns": table.columns}
    reading.layout |= table.layout | (names if reading.options.header else {})
    reading.layout |= {
        "label_separator": reading.options.label_separator,
        "following": [name for name in roles.extras if name not in roles.not_following],
        "has_marks": is_export or is_free,
    }

    descriptions = DescriptionColumn(roles.extras)

    def copied() -> Copied:
        for place, record in table.records():
            descriptions.note(record.get(roles.label or ""), record)
            for cells, row in reading.take(place, record, codec):
                if is_export or is_free:
                    marks = float(row.weight), row.source, row.route and str(row.route)
                    cells = cells | dict(zip(EXPORT_COLUMNS, marks, strict=True))
                yield place, cells, row.source is not None

    if reading.out:
        table.write(
            copied(),
            [name for name in EXPORT_COLUMNS if (is_export or is_free) and name not in table.columns],
            reading.out,
        )
    else:
        for _ in copied():
            pass
    descriptions.declare(reading.layout)
    reading.skipped += table.skipped

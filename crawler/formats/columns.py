"""Utterances from a table's records, and records from an export's rows."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.base import (
    SPLIT_NAMES,
    Export,
    Marked,
    NoUtterances,
    Reading,
    ReadOptions,
    check_characters,
)
from parapivot.crawler.formats.markup import parse_markup, render_markup
from parapivot.crawler.formats.table import USUAL_NAMES, Table, columns_named
from parapivot.crawler.records import Entity, Utterance

EXPORT_COLUMNS = ("weight", "source", "route")
# The key in `Utterance.extra` for the text as the file had it, markup included.
MARKED_TEXT = ""
_LIST_STARTS = ('["', "['", "[]")
_ROUTE = re.compile(r"[^:]+:[\w-]+:[^:]+")


def text_column_names(options: ReadOptions) -> tuple[str, ...]:
    return (options.text_column,) if options.text_column else USUAL_NAMES["text"]


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def parse_labels(value: Any, separator: str | None = None) -> tuple[str, ...]:
    if isinstance(value, str) and value.startswith(_LIST_STARTS):
        try:
            # pandas writes a list as Python does.
            value = json.loads(value) if value[1] != "'" else ast.literal_eval(value.replace("' '", "', '"))
        except (ValueError, SyntaxError):
            raise ValueError('a list of labels must look like ["a", "b"].') from None
    if not isinstance(value, list):
        value = as_text(value).split(separator) if separator else [value]
    if any(isinstance(label, dict | list) for label in value):
        raise ValueError("a label must be a string or a number.")
    return tuple(dict.fromkeys(label for each in value if (label := as_text(each).strip())))


def _parse_entities(value: Any, text: str) -> tuple[Entity, ...]:
    try:
        spans = (json.loads(value or "[]") if isinstance(value, str) else value) or []
        # Hugging Face datasets give every span every key, with null for those it lacks.
        entities = tuple(Entity.from_json({k: v for k, v in span.items() if v is not None}) for span in spans)
        sound = all(type(e.start) is type(e.end) is int and isinstance(e.entity, str) for e in entities)
    except (ValueError, KeyError, TypeError, AttributeError):
        sound = False
    if not sound:
        raise ValueError('entities must be a list such as [{"start": 7, "end": 11, "entity": "city"}].')
    if not all(0 <= entity.start < entity.end <= len(text) for entity in entities):
        raise ValueError("an entity's start and end do not lie within the text.")
    return entities


def _choose(reading: Reading, columns: list[str], role: str, named: str | None) -> str | None:
    listing = f"Its columns are: {', '.join(name[:40] for name in columns[:30])}."
    if named == "":
        return None
    found = [named] if named in columns else columns_named(columns, [named] if named else USUAL_NAMES[role])
    if len(found) > 1:
        raise InputError(
            f"{reading.path}: {' and '.join(found)} could each be the {role} column. {listing} "
            + (f"Choose with --{role}-column." if role in ("text", "label", "group") else "Rename one.")
        )
    if not found and role == "text":
        raise NoUtterances(
            f"{reading.path} has no {f'column {named}' if named else 'text column'}. {listing} "
            "Name one with --text-column; if the first row is data, add --no-header."
        )
    if not found and named:
        raise InputError(f"{reading.path} has no column {named}. {listing}")
    return found[0] if found else None


def read_table(reading: Reading, table: Table) -> None:
    if not table.columns:
        return
    options, columns = reading.options, table.columns
    by_position = not options.header
    text = _choose(reading, columns, "text", options.text_column or ("1" if by_position else None)) or ""
    others = [column for column in columns if column != text]
    second = "2" if by_position and others == ["2"] else None
    label = (
        None
        if reading.is_unlabelled
        else _choose(reading, others, "label", second if options.label_column is None else options.label_column)
    )
    others = [column for column in others if column != label]
    group = _choose(reading, others, "group", options.group_column)
    split, spans = _choose(reading, others, "split", None), _choose(reading, others, "entities", None)
    if (
        options.header
        and not options.text_column
        and any(len(name.split()) > 3 for name in others)
        and len(columns) == 2
    ):
        raise InputError(f"The first row of {reading.path} looks like data. Add --no-header, or --text-column.")
    check_characters(reading.path, "the names of its columns", columns)
    records = list(table.records)
    source_of = _sources(reading, columns, records, text)
    split = split or next((name for name in others if _holds_splits(records, name)), None)
    is_export = "route" in columns and "source" in columns
    extras = [name for name in others if name not in (group, split, spans, *(EXPORT_COLUMNS * is_export))]
    if label is None and not reading.is_unlabelled and extras and options.label_column is None:
        reading.notes.append(f"No label column among {', '.join(extras)}. Name one with --label-column.")
    for index, (place, record) in enumerate(records):
        try:
            if isinstance(record.get(text), dict | list):
                raise ValueError(f"{text} must be a string.")
            marked = content = as_text(record.get(text))
            extra = {name: record[name] for name in extras if record.get(name) not in (None, "")}
            entities = _parse_entities(record.get(spans), content) if spans else ()
            if not spans and "]" in marked:
                content, entities = parse_markup(marked, strict=False)
                extra |= {MARKED_TEXT: marked} if entities else {}
            labels = parse_labels(record.get(label), options.label_separator) if label else ()
        except ValueError as error:
            raise reading.error(place, str(error)) from None
        group_name = (as_text(record.get(group)).strip() or None) if group else None
        utterance = Utterance(content, labels, entities, group_name, extra=extra or None)
        split_name = as_text(record.get(split)) if split else ""
        if source := source_of.get(index):
            reading.marked.append(Marked(place, utterance, split_name, source, as_text(record.get("route"))))
        else:
            reading.add(place, utterance, split_name)
    reading.skipped += table.skipped
    reading.layout = table.layout | {
        "text": text,
        "label": label,
        "group": group,
        "columns": columns,
        "label_separator": options.label_separator,
    }
    if by_position:
        reading.layout = table.layout


def _holds_splits(records: list[tuple[str, dict[str, Any]]], column: str) -> bool:
    """Whatever it is called, a column that says only train and test must keep test rows out of training."""
    seen = set()
    for _, record in records:
        seen.add(SPLIT_NAMES.get(as_text(record.get(column)).strip().casefold()))
        if None in seen:
            return False
    return {"train", "test"} <= seen


def _sources(
    reading: Reading, columns: list[str], records: list[tuple[str, dict[str, Any]]], text: str
) -> dict[int, str]:
    """The source of each row that is marked as a paraphrase. A column that says "web" or "phone" marks nothing."""
    sources = [name for name in columns_named(columns, ["source"]) if name != text]
    if not (sources and columns_named(columns, ["weight", "route"]) and reading.options.skip_generated):
        return {}
    # An export keeps the input's `Source` or `sources`, and puts its own after them.
    source = "source" if "source" in sources else sources[-1]
    unmarked = {as_text(record.get(text)) for _, record in records if not record.get(source)}
    return {
        index: origin
        for index, (_, record) in enumerate(records)
        if (origin := as_text(record.get(source)))
        and (origin in unmarked or _ROUTE.fullmatch(as_text(record.get("route"))))
    }


def extra_columns(export: Export, taken: tuple[str, ...]) -> dict[str, str]:
    """The input's other columns, and the names that they get beside ours."""
    names = dict.fromkeys(name for each in export.originals for name in each.extra or () if name != MARKED_TEXT)
    return {name: f"input_{name}" if name in (*taken, *EXPORT_COLUMNS) else name for name in names}


def export_grid(export: Export) -> Iterator[list[str | float]]:
    """A header, then the rows, under the input's own column names."""
    layout = next((layout for layout in export.layouts if "text" in layout), {})
    originals = export.originals
    inline = all(MARKED_TEXT in (each.extra or ()) for each in originals if each.entities)
    names = {
        "text": layout.get("text", "text"),
        "label": any(each.labels for each in originals) and (layout.get("label") or "label"),
        "group": any(each.group for each in originals) and (layout.get("group") or "group"),
        "split": any(each.split == "test" for each in originals) and "split",
        "entities": not inline and "entities",
    }
    own = {role: role if name in EXPORT_COLUMNS else name for role, name in names.items() if name}
    extras = extra_columns(export, tuple(own.values()))
    order = {name: index for index, name in enumerate(layout.get("columns", ()))}
    header = sorted([*own.values(), *extras.values()], key=lambda name: order.get(name, len(order)))
    yield [*header, *EXPORT_COLUMNS]
    for row in export.rows:
        utterance, extra = row.utterance, row.utterance.extra or {}
        values = {
            "text": inline_text(utterance) if inline else utterance.text,
            "label": _label_cell(utterance.labels, layout.get("label_separator")),
            "group": utterance.group or "",
            "split": utterance.split,
            "entities": as_text([entity.to_json() for entity in utterance.entities] or None),
        }
        cells = {name: values[role] for role, name in own.items()}
        cells |= {name: as_text(extra.get(key)) for key, name in extras.items()}
        yield [*(cells[name] for name in header), row.weight, row.source or "", str(row.route or "")]


def inline_text(utterance: Utterance) -> str:
    return (utterance.extra or {}).get(MARKED_TEXT) or render_markup(utterance.text, utterance.entities)


def _label_cell(labels: tuple[str, ...], separator: str | None) -> str:
    joined = (separator or "").join(labels)
    reads_back = not joined.startswith(_LIST_STARTS) and parse_labels(joined, separator) == labels
    return joined if reads_back else as_text(list(labels))

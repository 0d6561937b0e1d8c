"""A file of entity values by type, as `--values` takes it."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.declared import Layout, list_values, tidied, type_key
from parapivot.files.formats.decoding import read_text
from parapivot.files.formats.json.declarations import entry_of, read_declarations
from parapivot.files.formats.lines import rasa_markdown
from parapivot.files.formats.rasa import reading as rasa_reading
from parapivot.files.formats.rasa.blocks import text_only_yaml
from parapivot.files.formats.registry import base_name, extension, open_table
from parapivot.files.formats.tables.cells import as_text, structure_of
from parapivot.files.formats.tables.table import Cells, Table, column_key, columns_named

_LARGEST_BYTES = 32 << 20
_TYPE = ("type", "entity", "entity_type", "entity_name", "slot", "slot_type", "slot_name", "parameter", "label")
_VALUE = ("value", "text", "entity_value", "slot_value", "example")
_CANONICAL = ("canonical", "canonical_value", "canonical_form", "reference_value")
_SYNONYMS = re.compile(r"(synonym|alias|aliase|spelling)_?\d*|column_\d+")
# An entity type's name, and one entry for it.
Found = Iterator[tuple[str, Sequence[object]]]


def read_value_lists(path: Path, types: Collection[str], options: ReadOptions) -> Layout:
    """Returns `values` and `synonyms`, as a layout has them. `types` are the corpus's, by which a header is found."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    lists: Layout = {}
    by_type = defaultdict(list)
    for name, entry in _entries(path, types, options, lists):
        by_type[tidied(name).removeprefix("@")].append(entry)
    for name, entries in by_type.items():
        list_values(lists, name, entries)
    lists.pop("descriptions", None)
    named = lists.get("values", {})
    if named and "synonyms" not in lists and set(map(type_key, types)).isdisjoint(map(type_key, named)):
        own = f"The corpus's are: {', '.join(sorted(types))}." if types else "The corpus has no marked entities."
        raise InputError(
            f"{path} has values for {', '.join(name[:40] for name in list(named)[:10])}, "
            f"and none of those is an entity type. {own}"
        )
    return lists


def _entries(path: Path, types: Collection[str], options: ReadOptions, lists: Layout) -> Found:
    """A tool's own file goes straight into `lists`."""
    kind = extension(path)
    if kind not in (".yml", ".yaml", ".json", ".md", ".txt"):
        yield from _in_table(path, types, options)
        return
    if not (text := read_text(path, options.encoding, _LARGEST_BYTES)).strip():
        return
    document = text.splitlines() if kind == ".txt" else None if kind == ".md" else _load(path, text)
    if kind == ".md":
        rasa_markdown.read_declarations(lists, text)
    elif isinstance(document, dict) and isinstance(document.get("nlu"), list):
        rasa_reading.read_declarations(lists, document["nlu"])
    else:
        read_declarations(lists, document, options.language)
    if lists.keys() - {"descriptions"}:
        return
    if not (found := list(_in_document(path, document, types, len(text)))):
        raise InputError(f'{path} has no lists of values. Write each type with its values, as in "city: [Oslo, Rome]".')
    yield from found


def _load(path: Path, text: str) -> Any:
    try:
        if extension(path) == ".json":
            return json.loads(text, parse_float=str, parse_int=str)
        return text_only_yaml().load(text)
    except (ValueError, YAMLError, RecursionError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else getattr(error, "lineno", 1)
        raise InputError(
            f"{path}, line {line}: not valid {'JSON' if extension(path) == '.json' else 'YAML'}."
        ) from None


def _in_document(path: Path, document: Any, types: Collection[str], most: int) -> Found:
    if isinstance(document, dict) and len(document) == 1 and {"entities", "values", "slots"} - {*types} & {*document}:
        document = next(iter(document.values()))
    if isinstance(document, list) and all(isinstance(each, dict) and columns_named(each, _TYPE) for each in document):
        yield from _in_records(path, (("an item", each) for each in document))
    elif isinstance(document, list):
        # A bare list is named for its type, as Dialogflow's city_entries_en.json is.
        name = re.sub(r"_entries_[\w-]+$", "", base_name(path))
        lines = [each for each in document if not (isinstance(each, str) and each.startswith("# "))]
        yield from ((name, entry) for entry in _listed(lines) if type_key(tidied(entry[0])) != type_key(name))
    elif isinstance(document, dict) and "nlu" not in document:
        for name, values in document.items():
            for entry in _listed(values):
                if (most := most - len(entry)) < -100_000:
                    raise InputError(f"{path}: its aliases repeat more values than a file may hold.")
                yield name, entry


def _listed(values: Any) -> Iterator[list[object]]:
    """Reads a list of values, a block of lines, or canonical values with their other spellings."""
    if isinstance(values, str):
        lines = values.strip().splitlines() if "\n" in values else re.split(r",\s", values)
        yield from ([line.strip().removeprefix("- ")] for line in lines)
    elif isinstance(values, dict) and not isinstance(values.get("value"), str):
        yield from ([canonical, *_spellings(others)] for canonical, others in values.items())
    elif isinstance(values, dict):
        yield entry_of(values)
    elif isinstance(values, list):
        for each in values:
            yield from (
                _listed(each) if isinstance(each, dict) else [each if isinstance(each, list) and each else [each]]
            )


def _spellings(cell: Any) -> list[Any]:
    value = structure_of(cell)
    return value if isinstance(value, list) else re.split(r"[;|\n]|,(?!\d)", as_text(value))


def _in_records(path: Path, records: Iterable[tuple[str, Cells]]) -> Found:
    """A row with no type has that of the row above it."""
    name = ""
    for place, record in records:
        kind, value, canonical = (_cell(record, names) for names in (_TYPE, _VALUE, _CANONICAL))
        if not (name := as_text(kind).strip() or name):
            raise InputError(f"{path}, {place}: no entity type is named in or above this row.")
        others = [cell for column, cell in record.items() if _SYNONYMS.fullmatch(column_key(str(column)))]
        spellings = [each for cell in others for each in _spellings(cell)]
        if isinstance(value := structure_of(value), list):
            yield from ((name, entry) for entry in _listed(value))
        else:
            yield name, [as_text(canonical), as_text(value), *spellings]


def _cell(record: Cells, names: Collection[str]) -> Any:
    columns = [column for column in record if isinstance(column, str)]
    return next((record[column] for name in names for column in columns_named(columns, [name])), None)


def _in_table(path: Path, types: Collection[str], options: ReadOptions) -> Found:
    table, keys = open_table(path, options, [*types, *_TYPE, *_VALUE]), set(map(type_key, types))
    own = [column for column in table.columns if type_key(column) in keys]
    roles = [columns_named(table.columns, names) for names in (_TYPE, _VALUE)]
    if all(roles) and not {roles[0][0], roles[1][0]} <= set(own):
        yield from _in_records(path, table.records())
    elif roles[0] and not own:
        raise InputError(f"{path} has no column of values. Its columns are: {', '.join(table.columns)}.")
    elif len(own) < 2 and len(table.columns) > 1 and _names_types(table, keys):
        yield from _in_rows(open_table(path, replace(options, header=False), ()))
    elif not own and roles[1] and type_key(base_name(path)) in keys:
        named = {"type": base_name(path)}
        yield from _in_records(path, ((place, named | record) for place, record in table.records()))
    else:
        for _, record in table.records():
            yield from ((column, [as_text(cell)]) for column, cell in record.items())


def _names_types(table: Table, keys: Collection[str]) -> bool:
    """Tells whether the first column holds types, so that what was taken for the header is a row like the others."""
    return any(type_key(as_text(record.get(table.columns[0]))) in keys for _, record in table.records())


def _in_rows(table: Table) -> Found:
    """A type with one row has its values in it. One with more has a value and its synonyms in each, as in Watson."""
    by_type = defaultdict(list)
    for _, record in table.records():
        name, *cells = map(as_text, record.values())
        by_type[name].append(cells)
    for name, rows in by_type.items():
        yield from ((name, list(entry)) for entry in (rows if len(rows) > 1 else ([cell] for cell in rows[0])))

"""JSON and JSON Lines as files. The contents tell which of the two it is, whatever the extension says."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any, BinaryIO

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import MOST_ROWS, Export, NoUtterances, Reading, ReadOptions, too_many_rows
from parapivot.files.formats.decoding import LongLine, check_size, encoding_of, read_lines, read_text
from parapivot.files.formats.flat import flat_objects
from parapivot.files.formats.json import dialogflow, negochat
from parapivot.files.formats.json.declarations import read_declarations
from parapivot.files.formats.json.document import (
    as_item,
    as_record,
    find_shelves,
    restock,
    table_of,
    table_of_shelves,
)
from parapivot.files.formats.streams import as_text_file, check_limits
from parapivot.files.formats.tables.columns import read_table
from parapivot.files.formats.tables.table import Cells, Copied, Table

# A row, and its entities.
_OBJECTS_PER_ROW = 4
_SPACE = re.compile(r"\s*")
Values = Iterable[tuple[str, Any]]


def _not_json(path: Path, line: int, error: Exception) -> InputError:
    reason = getattr(error, "msg", "nested too deeply, or a number too long")
    return InputError(f"{path}, line {line}: not valid JSON ({reason}).")


def _has_a_value_on_each_line(path: Path, encoding: str | None) -> bool:
    check_size(path)
    with suppress(ValueError, RecursionError, LongLine):
        first, _ = islice(filter(str.strip, read_lines(path, encoding)), 2)
        return isinstance(json.loads(first), dict | list)
    return False


def _lines(path: Path, encoding: str | None) -> Values:
    for number, line in enumerate(read_lines(path, encoding), start=1):
        try:
            if line.strip():
                yield f"line {number}", json.loads(line)
        except (ValueError, RecursionError) as error:
            raise _not_json(path, number, error) from None


def _load(path: Path, text: str) -> list[tuple[str, Any]]:
    """Every top-level value, with its line."""
    _check_list_lengths(path, text)
    values: list[tuple[str, Any]] = []
    decoder, start, end, line = json.JSONDecoder(), 0, 0, 1
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _not_json(path, line if values else getattr(error, "lineno", line), error) from None
        values.append((f"line {line}", value))
    return values


def _check_list_lengths(path: Path, text: str) -> None:
    """Refuses a list of far too many rows, by a pass that keeps no object."""
    if text.count(",") < MOST_ROWS:
        return
    objects = count()

    def check(values: Iterable[Any]) -> None:
        too_long = any(isinstance(value, list) and len(value) > MOST_ROWS for value in values)
        if too_long or next(objects) > _OBJECTS_PER_ROW * MOST_ROWS:
            raise too_many_rows(path)

    # What is wrong with it as JSON is for the real pass to say.
    with suppress(ValueError, RecursionError):
        check(json.JSONDecoder(object_hook=lambda each: check(each.values())).raw_decode(text.lstrip()))


def _dumped(value: Any, indent: str | None = None) -> str:
    # Some readers end a line at these, though JSON allows them in a string.
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _table_of_values(path: Path, values: Callable[[], Values], encoding: str) -> Table:
    def write(records: Copied, _: Sequence[str], file: BinaryIO) -> None:
        sources, at, source = iter(values()), "", None
        with as_text_file(file, encoding) as text:
            for place, record, is_paraphrase in records:
                while at != place:
                    at, source = next(sources)
                text.write(_dumped(as_item(source, {}, record, is_paraphrase)) + "\n")

    for place, first in islice(values(), 1):
        if not isinstance(first, dict | list):
            raise NoUtterances(f'{path}, {place}: expected an object such as {{"text": "…", "label": "…"}}.')
    table = table_of(lambda: ((place, as_record(path, place, value, {})) for place, value in values()))
    table.write = write
    return table


def table_of_text(path: Path, text: str, encoding: str, given: Cells | None = None) -> tuple[Table, Any]:
    """And its first value. `given` has columns for every example."""
    values = _load(path, text)
    document = values[0][1] if values else None
    if not (found := len(values) == 1 and find_shelves(path, document)):
        return _table_of_values(path, lambda: values, encoding), document
    shelves = [shelf._replace(given=shelf.given | (given or {})) for shelf in found[0]]

    def write(records: Copied, _: Sequence[str], file: BinaryIO) -> None:
        restock(document, found[1], shelves, records)
        indent = re.match(r"\s*[\[{]\r?\n([ \t]*)", text)
        with as_text_file(file, encoding) as out:
            out.write(_dumped(document, indent and indent[1]) + "\n")

    table = table_of_shelves(path, shelves)
    table.write, table.tidy = write, found[1].tidy
    # Only a Dialogflow agent's files are given their intent.
    table.layout["is_project"] = found[1].is_project or bool(given)
    if given or (found[1].gives == "label" and "*" not in found[1].path):
        table.layout["is_by_intent"] = True
    return table, document


def _open(path: Path, options: ReadOptions, given: Cells | None = None) -> tuple[Table, Any]:
    encoding = encoding_of(path, options.encoding)
    if not _has_a_value_on_each_line(path, options.encoding):
        return table_of_text(path, read_text(path, options.encoding), encoding, given)
    check_limits(path, (line for line in read_lines(path, options.encoding) if line.strip()))
    return _table_of_values(path, lambda: _lines(path, options.encoding), encoding), None


def open_table(path: Path, options: ReadOptions, wanted: Collection[str]) -> Table:
    return _open(path, options)[0]


def read(reading: Reading) -> None:
    path = reading.path

    def read_beside(name: str) -> str:
        return read_text(path.parent / name)

    intent = dialogflow.intent_of(path, reading.options.language, read_beside)
    table, document = _open(path, reading.options, {"intent": intent} if intent else None)
    if intent and not reading.out:
        dialogflow.read_declarations(reading.layout, path, intent, document, read_beside)
    elif not reading.out:
        read_declarations(reading.layout, document, reading.options.language)
    negochat.read(reading, document) if negochat.recognises(document) else read_table(reading, table)


def _flat_lines(export: Export) -> Iterator[bytes]:
    return (_dumped(each).encode() for each in flat_objects(export))


def write_lines(export: Export, file: BinaryIO) -> None:
    file.writelines(line + b"\n" for line in _flat_lines(export))


def write_array(export: Export, file: BinaryIO) -> None:
    file.write(b"[")
    file.writelines((b",\n" if index else b"\n") + line for index, line in enumerate(_flat_lines(export)))
    file.write(b"\n]\n")

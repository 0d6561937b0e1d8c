"""JSON and JSON Lines."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats import clinc, negochat
from parapivot.crawler.formats.base import (
    MOST_ROWS,
    Export,
    NoUtterances,
    Reading,
    ReadOptions,
    check_row_count,
    too_many_rows,
)
from parapivot.crawler.formats.columns import extra_columns, read_table
from parapivot.crawler.formats.decoding import read_text
from parapivot.crawler.formats.table import Table

_SPLIT_KEYS = {"train", "test", "val", "validation", "dev"}
# A row, and its entities.
_OBJECTS_PER_ROW = 4
_SPACE = re.compile(r"\s*")


def _load(path: Path, options: ReadOptions) -> list[tuple[str, Any]]:
    """Every top-level value with its line, so one reader serves both formats whatever the extension says."""
    text, decoder = read_text(path, options.encoding), json.JSONDecoder()
    check_row_count(path, text, re.finditer(r"(?m)^\{", text))
    _check_list_lengths(path, text)
    values: list[tuple[str, Any]] = []
    start, end, line = 0, 0, 1
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            where = getattr(error, "lineno", line) if len(values) == 0 else line
            reason = getattr(error, "msg", "nested too deeply, or a number too long")
            raise InputError(f"{path}, line {where}: not valid JSON ({reason}).") from None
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


def _records(values: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """The objects in a list, in an object that only wraps a list, or in an object of splits."""
    if len(values) != 1:
        return values
    document = values[0][1]
    if isinstance(document, dict):
        document = document.get("rasa_nlu_data", document)
        lists = {
            key: value
            for key, value in document.items()
            if isinstance(value, list) and value and isinstance(value[0], dict) and key != "entities"
        }
        if lists and set(lists) <= _SPLIT_KEYS:
            return [
                (f"{split} item {number}", item | {"split": split} if isinstance(item, dict) else item)
                for split, items in lists.items()
                for number, item in enumerate(items, start=1)
            ]
        document = lists.get("common_examples") or (next(iter(lists.values())) if len(lists) == 1 else None)
    if not isinstance(document, list):
        return values
    return [(f"item {number}", item) for number, item in enumerate(document, start=1)]


def _table(path: Path, values: list[tuple[str, Any]]) -> Table:
    records = _records(values)
    for index, (place, record) in enumerate(records):
        if not isinstance(record, dict):
            problem = f'{path}, {place}: expected an object such as {{"text": "…", "label": "…"}}.'
            raise (InputError if index else NoUtterances)(problem)
    return Table(list(dict.fromkeys(key for _, record in records for key in record)), records)


def open_table(path: Path, options: ReadOptions, wanted: Collection[str]) -> Table:
    return _table(path, _load(path, options))


def read(reading: Reading) -> None:
    values = _load(reading.path, reading.options)
    for corpus_format in (negochat, clinc):
        if len(values) == 1 and corpus_format.recognises(values[0][1]):
            corpus_format.read(reading, values[0][1])
            return
    read_table(reading, _table(reading.path, values))


def _objects(export: Export) -> Iterator[bytes]:
    """Every object has the same keys, which is what Hugging Face datasets needs."""
    extras = extra_columns(export, ("text", "labels", "entities", "group", "split"))
    has_groups = any(each.group for each in export.originals)
    has_test = any(each.split == "test" for each in export.originals)
    for row in export.rows:
        utterance = row.utterance
        record = {
            "text": utterance.text,
            "labels": utterance.labels,
            "entities": [entity.to_json() for entity in utterance.entities],
            "weight": float(row.weight),
            "source": row.source,
            "route": row.route and str(row.route),
            **({"group": utterance.group} if has_groups else {}),
            **({"split": utterance.split} if has_test else {}),
            **{name: (utterance.extra or {}).get(key) for key, name in extras.items()},
        }
        # Some readers end a line at these, though JSON allows them in a string.
        line = json.dumps(record, ensure_ascii=False)
        yield re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line).encode()


def write_lines(export: Export, file: BinaryIO) -> None:
    file.writelines(line + b"\n" for line in _objects(export))


def write_array(export: Export, file: BinaryIO) -> None:
    file.write(b"[")
    file.writelines((b",\n" if index else b"\n") + line for index, line in enumerate(_objects(export)))
    file.write(b"\n]\n")

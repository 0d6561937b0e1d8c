"""Sheets for people to judge: shuffled, with each item's conditions kept in a key beside the sheet."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from parapivot.analysis.statistics.shares import wilson_interval
from parapivot.basics.errors import InputError
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.decoding import read_text
from parapivot.files.formats.registry import base_name, extension, open_table
from parapivot.files.formats.replacing import replacing
from parapivot.files.formats.tables.delimited import write_grid
from parapivot.files.formats.tables.table import columns_named

_ANSWERS = {
    **dict.fromkeys(("y", "yes", "1", "1.0", "true", "ja", "oui", "si", "sí"), True),
    **dict.fromkeys(("n", "no", "0", "0.0", "false", "nein", "non"), False),
}


class Item(NamedTuple):
    condition: str
    # What the judge sees, by column.
    shown: Mapping[str, str]


def key_path(sheet: Path) -> Path:
    return sheet.with_name(f"{base_name(sheet)}.key.json")


def check_new_sheet(path: Path) -> None:
    if extension(path) not in (".csv", ".tsv"):
        raise InputError(f"A sheet is written as .csv or .tsv, not as {path.name}.")
    if existing := [each for each in (path, key_path(path)) if each.exists()]:
        raise InputError(f"{existing[0]} exists, and may belong to someone's judgements. Name another file.")


def write_sheet(path: Path, items: Iterable[Item], questions: Sequence[str], seed: int) -> int:
    """An item that several conditions give is judged once. Returns the number of rows."""
    check_new_sheet(path)
    shown: dict[str, Mapping[str, str]] = {}
    conditions: dict[str, list[str]] = defaultdict(list)
    for item in items:
        # Named by its contents, so that no other sheet's key fits. The letter keeps it text in a spreadsheet.
        name = "i" + sha256(json.dumps(item.shown).encode()).hexdigest()[:11]
        shown[name] = item.shown
        conditions[name].append(item.condition)
    if not shown:
        raise InputError("There is nothing to judge: none of those phrases has a paraphrase in a new context.")
    names = sorted(shown)
    random.Random(seed).shuffle(names)
    grid = [["item", *shown[names[0]], *questions], *([n, *shown[n].values(), *[""] * len(questions)] for n in names)]
    with replacing(key_path(path)) as key, replacing(path) as file:
        key.write(json.dumps({"questions": questions, "conditions": conditions}).encode())
        # Without the mark, Excel misreads UTF-8.
        file.write("\ufeff".encode())
        write_grid(grid, file, "\t" if extension(path) == ".tsv" else ",")
    return len(names)


def score_sheets(paths: Sequence[Path], key: Path | None = None) -> tuple[list[dict[str, Any]], int]:
    """A row per condition, over every judge's copy; and how many rows have not been judged."""
    key = key or key_path(paths[0])
    try:
        facts = json.loads(read_text(key))
        questions, conditions = list(facts["questions"]), dict(facts["conditions"])
    except (InputError, ValueError, KeyError, TypeError):
        raise InputError(f"{key} is not the key that was written with the sheet. Name that with --key.") from None
    answers: dict[str, list[list[bool]]] = defaultdict(list)
    blank = 0
    for path in paths:
        judged = _read_answers(path, questions, conditions)
        blank += len(conditions) - len(judged)
        for name, own in judged.items():
            answers[name].append(own)
    by_condition: dict[str, list[list[list[bool]]]] = defaultdict(list)
    for name, own_conditions in conditions.items():
        if name in answers:
            for condition in own_conditions:
                by_condition[condition].append(answers[name])
    return [{"condition": name} | _shares(items, questions) for name, items in by_condition.items()], blank


def _shares(items: list[list[list[bool]]], questions: list[str]) -> dict[str, Any]:
    """Each item counts once however many judged it, so that more judges do not narrow the 95% Wilson interval."""
    row: dict[str, Any] = {"items": len(items)}
    for name, asked in {"accuracy": len(questions), **({questions[0]: 1} if len(questions) > 1 else {})}.items():
        right = sum(sum(all(answers[:asked]) for answers in judges) / len(judges) for judges in items)
        low, high = wilson_interval(round(right), len(items))
        row |= {name: right / len(items), f"{name}_low": low, f"{name}_high": high}
    return row


def _read_answers(path: Path, questions: list[str], known: Mapping[str, Any]) -> dict[str, list[bool]]:
    table = open_table(path, ReadOptions(), ["item"])
    columns = [found[0] for name in ("item", *questions) if (found := columns_named(table.columns, [name]))]
    if len(columns) <= len(questions):
        raise InputError(f"{path} needs the columns item, {', '.join(questions)}.")
    judged: dict[str, list[bool]] = {}
    for place, record in table.records():
        name, *cells = (str(record.get(column, "")).strip().casefold() for column in columns)
        if not any(cells):
            continue
        if name not in known or name in judged:
            problem = "comes twice" if name in judged else "is not in the key. Is it another sheet's?"
            raise InputError(f'{path}, {place}: the item "{name[:40]}" {problem}')
        for question, cell in zip(questions, cells, strict=True):
            if cell not in _ANSWERS:
                raise InputError(f'{path}, {place}: {question} is "{cell[:40]}". Write y or n.')
        judged[name] = [_ANSWERS[cell] for cell in cells]
    return judged

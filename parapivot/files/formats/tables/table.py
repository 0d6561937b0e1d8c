"""Named columns, as CSV, xlsx and JSON all give them, and finding the header among a grid's rows."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from parapivot.basics.errors import InputError

ROWS_SEARCHED_FOR_A_HEADER = 30
USUAL_NAMES = {
    "text": ("text", "utterance", "sentence", "query", "question", "example", "message", "phrase", "input", "utt"),
    "label": ("label", "intent", "category", "class", "tag", "act", "target", "intent_name", "class_name"),
    "group": ("group", "dialogue", "dialog", "conversation", "dialogue_id", "dialog_id", "conversation_id"),
    "split": ("split", "partition"),
    "entities": (
        "entities",
        "spans",
        "slots",
        "mentions",
        "ner_tags",
        "slot_tags",
        "slot_labels",
        "bio_tags",
        "iob_tags",
    ),
}
Grid = Iterable[tuple[int, Sequence[str]]]
Cells = dict[str, Any]
# Each record comes with its place in the file, for messages.
Records = Iterable[tuple[str, Cells]]
# For an export: each record with its source's place, and whether it is a paraphrase.
Copied = Iterable[tuple[str, Cells, bool]]


@dataclass
class Table:
    columns: list[str]
    # Reads them from the start, each time.
    records: Callable[[], Records]
    # Writes the file again with these records, and these further columns.
    write: Callable[[Copied, Sequence[str], BinaryIO], None] = lambda *_: None
    layout: dict[str, Any] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    # Whether its tool would pass over more columns, which can then hold an export's marks.
    takes_columns: bool = False
    # Gives a paraphrase's text as the file's tool accepts it, or raises ValueError.
    tidy: Callable[[str], str] = str
    # Whether a paraphrase may have this cell of its source's exactly as it is.
    can_repeat: Callable[[str], bool] = lambda _: True
    # The rows of a grid, down to its header.
    heading: list[tuple[int, Sequence[str]]] = field(default_factory=list)


def column_key(name: str) -> str:
    """Case, spacing and a plural ending do not matter."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_").replace("ies", "y").rstrip("s")


_USUAL_KEYS = {column_key(name) for names in USUAL_NAMES.values() for name in names}


def columns_named(columns: Iterable[str], names: Collection[str]) -> list[str]:
    keys = set(map(column_key, names))
    return [column for column in columns if column_key(column) in keys]


def without_blank_rows(grid: Grid) -> Iterator[tuple[int, Sequence[str]]]:
    return (row for row in grid if "".join(row[1]).strip())


def find_header(top_rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int | None:
    """The first row to name a wanted column, unless it looks like a title, or like data under other data."""
    filled = [[cell for cell in row if cell.strip()] for row in top_rows]
    candidates = [
        index
        for index, cells in enumerate(filled)
        if columns_named(cells, wanted)
        and (
            all(len(above) < len(cells) for above in filled[:index])
            or sum(column_key(cell) in _USUAL_KEYS for cell in cells) > 1
            or (len(cells) == 1 and index <= 2)
        )
    ]
    return next((index for index in candidates if len(filled[index]) > 1), candidates[0] if candidates else None)


def _too_many_cells(path: Path, number: int, columns: str) -> InputError:
    return InputError(
        f"{path}, row {number}: more cells than the header has columns ({columns}). "
        "Put quotes around a text that holds the separator, or name the extra column."
    )


def _unnamed_columns(path: Path, rows: Grid, named: int, width: int) -> list[str]:
    """A header may end in empty cells. They are columns as far as any row has something under them."""
    used, first_use, has_short_rows = named, 0, False
    for number, row in rows:
        if len(row) > width and "".join(row[named:]).strip():
            raise _too_many_cells(path, number, f"{width}, of which {named} have names")
        has_short_rows |= len(row) <= named
        if filled := [at for at in range(named, len(row)) if row[at].strip()]:
            used, first_use = max(used, filled[-1] + 1), first_use or number
    if first_use and has_short_rows:
        raise InputError(
            f"{path}, row {first_use}: it has a cell under the header's empty end, which other rows do not reach. "
            "Name that column; or, if the cell is part of a text that holds the separator, put quotes around the text."
        )
    return [""] * (used - named)


def table_from_grid(path: Path, grid: Callable[[], Grid], wanted: Collection[str], has_header: bool) -> Table:
    top = list(islice(without_blank_rows(grid()), ROWS_SEARCHED_FOR_A_HEADER))
    if not top:
        return Table([], list)
    if has_header:
        cells = [row for _, row in top]
        found = find_header(cells, wanted)
        # With no wanted name, the widest row is the best guess to show in the message.
        index = cells.index(max(cells, key=lambda row: sum(map(bool, row)))) if found is None else found
        names = [cell.strip() for cell in cells[index]]
    else:
        index, names = -1, [str(number + 1) for number in range(max(len(row) for _, row in top))]
    width = len(names)
    while names and not names[-1]:
        names.pop()
    if len(names) < width:
        names += _unnamed_columns(path, islice(without_blank_rows(grid()), index + 1, None), len(names), width)
    named = [name for name in names if name]
    if repeated := columns_named(
        [name for name, count in Counter(named).items() if count > 1], [*wanted, *_USUAL_KEYS]
    ):
        raise InputError(f'{path} has two columns named "{repeated[0]}". Rename one.')
    # An unnamed or repeated column is kept under its number.
    keys = [name if name and name not in names[:at] else f"column {at + 1}" for at, name in enumerate(names)]
    skipped = +Counter({"title rows above the header": index})

    def records() -> Iterator[tuple[str, dict[str, Any]]]:
        del skipped["the header again"]
        for number, row in islice(without_blank_rows(grid()), index + 1, None):
            if len(row) > len(keys) and "".join(row[len(keys) :]).strip():
                raise _too_many_cells(path, number, ", ".join(keys))
            if has_header and len(keys) > 1 and row[: len(names)] == names:
                skipped["the header again"] += 1
            else:
                yield f"row {number}", dict(zip(keys, row, strict=False))

    return Table(keys, records, skipped=skipped, takes_columns=has_header, heading=top[: index + 1])

"""CSV and TSV."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import Export, Reading, ReadOptions
from parapivot.files.formats.decoding import LARGEST_FILE_BYTES, check_size, encoding_of, whole_lines
from parapivot.files.formats.flat import flat_grid
from parapivot.files.formats.lines import conll
from parapivot.files.formats.streams import as_text_file, check_limits, ending_of
from parapivot.files.formats.tables import dialogflow_cx, switchboard
from parapivot.files.formats.tables.cells import as_text
from parapivot.files.formats.tables.columns import read_table
from parapivot.files.formats.tables.roles import text_column_names
from parapivot.files.formats.tables.table import (
    ROWS_SEARCHED_FOR_A_HEADER,
    Copied,
    Table,
    find_header,
    table_from_grid,
    without_blank_rows,
)

_SEPARATORS = ",;\t|"
# An apostrophe in front keeps a spreadsheet from running a cell. One that is there already gets another.
_ESCAPABLE = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def _needs_escaping(cell: object) -> bool:
    return isinstance(cell, str) and bool(_ESCAPABLE.match(cell)) and not _NUMBER.fullmatch(cell)


def _is_formula(cell: str) -> bool:
    return _needs_escaping(cell) and not cell.startswith("'")


def open_table(path: Path, options: ReadOptions, wanted: Collection[str], is_as_typed: bool = False) -> Table:
    csv.field_size_limit(LARGEST_FILE_BYTES)
    check_size(path)
    lines = partial(whole_lines, path, options.encoding)
    top, usual = list(islice(lines(), 2000)), "\t" if ".tsv" in map(str.lower, path.suffixes) else ","
    separator = max(usual + _SEPARATORS, key=lambda candidate: _fit(top, candidate, wanted))
    # Many programs write TSV with no quoting at all, so a quote there may be the text's own.
    is_quoted = separator != "\t" or _is_quoted_tsv(lines())
    style: dict[str, Any] = {
        "delimiter": separator,
        "quotechar": '"' if is_quoted else None,
        "quoting": csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        "skipinitialspace": separator != "\t" and f"{separator} " in "".join(top[:1]),
        "lineterminator": ending_of("".join(top[:1])),
    }
    check_limits(path, without_blank_rows(_parse(path, lines(), style)))
    table = table_from_grid(path, lambda: _parse(path, lines(), style), wanted, options.header)
    table.layout, table.tidy = {"separator": separator}, partial(_fit_for_a_cell, is_quoted=is_quoted)
    table.can_repeat = lambda cell: not _is_formula(cell)
    table.write = partial(_write_again, table, style, encoding_of(path, options.encoding))
    if not is_as_typed and "route" in table.columns and "source" in table.columns:
        escaped = table.records
        table.records = lambda: (
            (at, {name: unescape(cell) for name, cell in cells.items()}) for at, cells in escaped()
        )
    return table


def _fit(lines: Sequence[str], separator: str, wanted: Collection[str]) -> tuple[int, int]:
    """How wide a header the separator gives, then how many rows of one width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        grid = enumerate(csv.reader(lines, delimiter=separator))
        rows = [list(row) for _, row in islice(without_blank_rows(grid), ROWS_SEARCHED_FOR_A_HEADER)]
    header = find_header(rows, wanted)
    if header is not None:
        return len(rows[header]), 0
    widths = [len(row) for row in rows if len(row) > 1]
    return 0, max(map(widths.count, widths), default=0)


def _is_quoted_tsv(lines: Iterable[str]) -> bool:
    """Not if its quotes do not pair up, or pair up across what look like whole rows."""
    try:
        for row in csv.reader(lines, delimiter="\t", strict=True):
            if any(0 < cell.count("\n") * (len(row) - 1) <= cell.count("\t") for cell in row):
                return False
    except csv.Error:
        return False
    return True


def _parse(path: Path, lines: Iterable[str], style: dict[str, Any]) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, row in enumerate(csv.reader(lines, strict=True, **style), start=1):
            yield number, row
    except csv.Error:
        raise InputError(
            f'{path}, row {number + 1}: a quoted cell is not closed properly. Write a quote inside one as "".'
        ) from None


def read(reading: Reading) -> None:
    if conll.recognises(reading, "\t"):
        return conll.read(reading)
    options = reading.options
    table = open_table(reading.path, options, text_column_names(options), is_as_typed=reading.generated is not None)
    if dialogflow_cx.recognises(table):
        return dialogflow_cx.read(reading, table)
    (switchboard.read if switchboard.recognises(table) else read_table)(reading, table)


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _ESCAPABLE.match(cell) else cell


def _fit_for_a_cell(text: str, is_quoted: bool) -> str:
    """An apostrophe in front would become part of the training text, so such a paraphrase is left out."""
    if _needs_escaping(text) or (not is_quoted and re.search("[\t\r\n]", text)):
        raise ValueError
    return text


def _write_again(
    table: Table, style: dict[str, Any], encoding: str, records: Copied, added: Sequence[str], file: BinaryIO
) -> None:
    """The user's own cells stay as they are. Any of ours that a spreadsheet would run gets an apostrophe."""
    columns = [*table.columns, *added]
    with as_text_file(file, encoding) as text:
        write_row = csv.writer(text, **style).writerow
        for number, (_, row) in enumerate(table.heading, start=1):
            write_row([*row[: len(table.columns)], *added] if number == len(table.heading) else row)
        for _, record, is_ours in records:
            cells = [
                as_text(1 if name == "weight" and record.get(name) == 1.0 else record.get(name)) for name in columns
            ]
            write_row(
                [
                    f"'{cell}" if is_ours and _is_formula(cell) else cell
                    for name, cell in zip(columns, cells, strict=True)
                ]
            )


def write_grid(grid: Iterable[Sequence[str | float]], file: BinaryIO, separator: str) -> int:
    """Returns how many cells had to be escaped."""
    escaped = 0

    def escape(cell: str | float) -> str | float:
        nonlocal escaped
        escaped += (is_escaped := _needs_escaping(cell))
        return f"'{cell}" if is_escaped else cell

    with as_text_file(file) as text:
        csv.writer(text, delimiter=separator).writerows(map(escape, row) for row in grid)
    return escaped


def _write(export: Export, file: BinaryIO, separator: str) -> None:
    escaped = write_grid(flat_grid(export), file, separator)
    export.altered["cells escaped with an apostrophe, so that no spreadsheet runs them"] += escaped


def write_csv(export: Export, file: BinaryIO) -> None:
    semicolons = any(layout.get("separator") == ";" for layout in export.layouts)
    _write(export, file, ";" if semicolons else ",")


def write_tsv(export: Export, file: BinaryIO) -> None:
    _write(export, file, "\t")

"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats import switchboard
from parapivot.crawler.formats.base import Export, Reading, ReadOptions, check_row_count
from parapivot.crawler.formats.columns import export_grid, read_table, text_column_names
from parapivot.crawler.formats.decoding import LARGEST_FILE_BYTES, read_text
from parapivot.crawler.formats.table import (
    ROWS_SEARCHED_FOR_A_HEADER,
    Table,
    find_header,
    table_from_grid,
    without_blank_rows,
)

_SEPARATORS = ",;\t|"
# An apostrophe in front keeps a spreadsheet from running a cell. One that is there already gets another.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def open_table(path: Path, options: ReadOptions, wanted: Collection[str]) -> Table:
    csv.field_size_limit(LARGEST_FILE_BYTES)
    text = read_text(path, options.encoding)
    usual = "\t" if ".tsv" in map(str.lower, path.suffixes) else ","
    separator = max(usual + _SEPARATORS, key=lambda candidate: _fit(text, candidate, wanted))
    check_row_count(path, text, without_blank_rows(_parse(path, text, separator)))
    table = table_from_grid(path, _parse(path, text, separator), wanted, options.header)
    table.layout = {"separator": separator}
    if "route" in table.columns and "source" in table.columns:
        table.records = (
            (place, {name: _unescape(cell) for name, cell in record.items()}) for place, record in table.records
        )
    return table


def _fit(text: str, separator: str, wanted: Collection[str]) -> tuple[int, int]:
    """How wide a header the separator gives, then how many rows of one width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        grid = enumerate(csv.reader(io.StringIO(text[:1_000_000], newline=""), delimiter=separator))
        rows = [list(row) for _, row in islice(without_blank_rows(grid), ROWS_SEARCHED_FOR_A_HEADER)]
    header = find_header(rows, wanted)
    if header is not None:
        return len(rows[header]), 0
    widths = [len(row) for row in rows if len(row) > 1]
    return 0, max(map(widths.count, widths), default=0)


def _is_quoted_tsv(text: str) -> bool:
    """Not if its quotes do not pair up, or pair up across what look like whole rows."""
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True):
            if any(0 < cell.count("\n") * (len(row) - 1) <= cell.count("\t") for cell in row):
                return False
    except csv.Error:
        return False
    return True


def _parse(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Many programs write TSV with no quoting at all, so a quote there may be the text's own.
    unquoted = separator == "\t" and not _is_quoted_tsv(text)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=separator != "\t" and f"{separator} " in text.partition("\n")[0],
        strict=True,
    )
    number = 0
    try:
        for number, row in enumerate(reader, start=1):
            yield number, row
    except csv.Error:
        raise InputError(
            f'{path}, row {number + 1}: a quoted cell is not closed properly. Write a quote inside one as "".'
        ) from None


def read(reading: Reading) -> None:
    table = open_table(reading.path, reading.options, text_column_names(reading.options))
    (switchboard.read if switchboard.recognises(table) else read_table)(reading, table)


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_grid(grid: Iterable[Sequence[str | float]], file: BinaryIO, separator: str) -> int:
    """Returns how many cells had to be escaped."""
    escaped = 0

    def escape(cell: str | float) -> str | float:
        nonlocal escaped
        if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
            escaped += 1
            return f"'{cell}"
        return cell

    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    csv.writer(text, delimiter=separator).writerows(map(escape, row) for row in grid)
    text.detach()
    return escaped


def _write(export: Export, file: BinaryIO, separator: str) -> None:
    escaped = write_grid(export_grid(export), file, separator)
    export.altered["cells escaped with an apostrophe, so that no spreadsheet runs them"] += escaped


def write_csv(export: Export, file: BinaryIO) -> None:
    semicolons = any(layout.get("separator") == ";" for layout in export.layouts)
    _write(export, file, ";" if semicolons else ",")


def write_tsv(export: Export, file: BinaryIO) -> None:
    _write(export, file, "\t")

"""Excel workbooks."""

import errno
import io
import os
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from datetime import datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import Export, Reading, ReadOptions
from parapivot.files.formats.decoding import LARGEST_FILE_BYTES, read_bytes
from parapivot.files.formats.flat import flat_grid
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

_MOST_ROWS, _LONGEST_CELL = 1_048_576, 32_767
_FREE_COLUMNS, _MOST_FAR_CELLS = 256, 5_000_000
_SURVIVING_PARTS = re.compile(
    r".*/|.*\.rels|.*\.vml|\[Content_Types\]\.xml|docProps/.*"
    r"|xl/(workbook|styles|sharedStrings|calcChain|comments.*|(theme|worksheets|tables|persons)/.*)\.xml"
)
# Formulas lose their values, and would not follow the rows that move.
_FRAGILE = {
    "formulas": rb"<(\w+:)?f[ >/]",
    "formatting within cells": rb"<(\w+:)?rPr[ >]",
    "sparklines or newer rules": rb"<x14:",
}
_STYLES = ("font", "fill", "border", "alignment", "number_format", "protection")


def open_table(path: Path, options: ReadOptions, wanted: Collection[str]) -> Table:
    from openpyxl.reader.excel import ExcelReader

    data = io.BytesIO(read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > LARGEST_FILE_BYTES:
            raise InputError(f"{path} unpacks to more than {LARGEST_FILE_BYTES >> 20} MB, the limit. Split it.")
        with warnings.catch_warnings(action="ignore"):
            reader = ExcelReader(data, read_only=True, data_only=True)
            reader.read()
            workbook, archive = reader.wb, reader.archive
            parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            grids = {
                sheet.title: list(without_blank_rows(_grid(sheet, archive.read(parts[sheet.title]))))
                for sheet in workbook.worksheets
                if options.sheet in (None, sheet.title)
            }
    except (zipfile.BadZipFile, LookupError, ValueError, SyntaxError, OSError, TypeError):
        raise InputError(f"{path} is not an xlsx workbook. Save it again as .xlsx or as CSV.") from None
    filled = [title for title, grid in grids.items() if grid]
    with_header = [
        title
        for title in filled
        if find_header([row for _, row in islice(grids[title], ROWS_SEARCHED_FOR_A_HEADER)], wanted) is not None
    ]
    candidates = (with_header or filled[:1]) if options.header else filled
    if len(candidates) > 1 or not grids:
        raise InputError(f"{path}: choose a sheet with --sheet: {', '.join(candidates or workbook.sheetnames)}")
    table = table_from_grid(path, lambda: grids[candidates[0]] if candidates else [], wanted, options.header)
    table.write = partial(_write_again, data, "".join(candidates), table)
    if candidates:
        last = table.heading[-1][0] if table.heading else 0
        table.layout["would_lose"] = _would_lose(archive, archive.read(parts[candidates[0]]), last)
    return table


def _would_lose(archive: zipfile.ZipFile, sheet: bytes, header_row: int) -> str:
    """What the workbook has that does not survive being written again, in words."""
    lost = set()
    for name in archive.namelist():
        if "chart" in name:
            lost.add("charts")
        elif not _SURVIVING_PARTS.fullmatch(name):
            lost.add("drawings or other embedded parts")
        elif name.startswith(("xl/worksheets/", "xl/sharedStrings")):
            content = archive.read(name)
            lost |= {what for what, pattern in _FRAGILE.items() if re.search(pattern, content)}
    if any(int(last) > header_row for last in re.findall(rb'mergeCell ref="[A-Z]+\d+:[A-Z]+(\d+)"', sheet)):
        lost.add("merged cells")
    if "charts" in lost:
        lost.discard("drawings or other embedded parts")
    return " and ".join(sorted(lost))


def _write_again(
    data: BinaryIO, title: str, table: Table, records: Copied, added: Sequence[str], file: BinaryIO
) -> None:
    """The other sheets stay, and so do the cells' types, styles and notes. A formula that moves becomes its value."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        workbook = openpyxl.load_workbook(data)
        values: Any = openpyxl.load_workbook(data, data_only=True)[title]
    sheet: Any = workbook[title]
    shown, last = dict(table.records()), table.heading[-1][0] if table.heading else 0
    for cells in [each for each in sheet.merged_cells.ranges if each.max_row > last]:
        sheet.unmerge_cells(str(cells))
    sheet.delete_rows(last + 1, sheet.max_row)
    for column, name in enumerate(added, start=len(table.columns) + 1):
        sheet.cell(last, column, name)
    number = last
    for number, (place, record, is_paraphrase) in enumerate(records, start=last + 1):
        if number > _MOST_ROWS:
            raise InputError("The export has more rows than a sheet holds. Use .csv.")
        for column, name in enumerate([*table.columns, *added], start=1):
            old = values.cell(int(place.removeprefix("row ")), column)
            is_same = old.value is not None and record.get(name) == shown[place].get(name)
            cell = sheet.cell(number, column, old.value if is_same else _storable(record.get(name)))
            if old.has_style:
                for style in _STYLES:
                    setattr(cell, style, copy(getattr(old, style)))
            if isinstance(cell.value, str):
                cell.data_type = "s"
            if not is_paraphrase and (old.comment or old.hyperlink):
                cell.comment, cell.hyperlink = copy(old.comment), copy(old.hyperlink)
    if sheet.auto_filter.ref:
        sheet.auto_filter.ref = re.sub(r"\d+$", str(number), sheet.auto_filter.ref)
    for each in sheet.tables.values():
        each.ref = re.sub(r"\d+$", str(number), each.ref)
    _save(workbook, file)


def _storable(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    value = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", value)
    return re.sub("[\0-\x08\x0b-\x1f\ufffe\uffff]", lambda control: f"_x{ord(control[0]):04X}_", value) or None


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """openpyxl writes through lxml where that is installed, which calls a full disk IO_ENOSPC."""
    try:
        yield
    except Exception as error:
        if str(error).startswith("IO_E") and (code := getattr(errno, str(error)[3:], None)):
            raise OSError(code, os.strerror(code)) from None
        raise


def _save(workbook: Any, file: BinaryIO) -> None:
    """The workbook's dates are fixed, so that the same store gives the same bytes."""
    with _as_os_errors():
        workbook.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            if name == "docProps/core.xml":
                part = re.sub(rb"\d{4}-\d\d-\d\dT[\d:.]+Z", b"2000-01-01T00:00:00Z", part)
            target.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)


def _grid(sheet: Any, xml: bytes) -> Iterator[tuple[int, list[str]]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state a wrong size.
    merged = _merged_downwards(xml)
    carried: dict[int, tuple[str, int]] = {}
    gaps = 0
    for number, row in enumerate(sheet.iter_rows(), start=1):
        # Skipped rows and cells take no room in the file, but each takes time.
        gaps += max(0, len(row) - _FREE_COLUMNS)
        if number > _MOST_ROWS or gaps > _MOST_FAR_CELLS:
            raise InputError(f'The sheet "{sheet.title}" reaches too far down or to the right. Save it as CSV.')
        cells = [unescape(cell.value) if isinstance(cell.value, str) else _shown(cell) for cell in row]
        # A label merged over several rows belongs to each of them.
        if any(cells):
            for column, (value, last_row) in carried.items():
                if number <= last_row:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = value
        carried |= {column: (cells[column], last) for column, last in merged.get(number, ()) if column < len(cells)}
        yield number, cells


def _merged_downwards(xml: bytes) -> dict[int, list[tuple[int, int]]]:
    """By first row: the column and last row of each merged cell, which openpyxl's streaming mode does not give."""
    from openpyxl.utils import column_index_from_string

    merged = defaultdict(list)
    for column, first, last in re.findall(rb'mergeCell ref="([A-Z]+)(\d+):\1(\d+)"', xml):
        merged[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return merged


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)


def read(reading: Reading) -> None:
    read_table(reading, open_table(reading.path, reading.options, text_column_names(reading.options)))


def write(export: Export, file: BinaryIO) -> None:
    write_grid(flat_grid(export), file)


def write_grid(grid: Iterable[Sequence[str | float]], file: BinaryIO, widths: Sequence[int] = ()) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("utterances")
    sheet.freeze_panes = "A2"
    for number, width in enumerate(widths, start=1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width, column.number_format = width, "@"

    def as_cell(value: str | float) -> Any:
        if not (stored := _storable(value)) or not isinstance(value, str):
            return stored
        cell = WriteOnlyCell(sheet, stored)
        cell.data_type, cell.number_format = "s", "@"
        return cell

    try:
        with _as_os_errors():
            for number, row in enumerate(grid):
                if number == _MOST_ROWS or any(len(str(cell)) > _LONGEST_CELL for cell in row):
                    raise InputError("The export has more rows, or a longer cell, than a sheet holds. Use .csv.")
                sheet.append([as_cell(cell) for cell in row])
    except BaseException:
        # The library would otherwise finish the sheet when it is freed, and print what fails there.
        with suppress(Exception):
            sheet.close()
        raise
    _save(workbook, file)

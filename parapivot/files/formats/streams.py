"""What the formats that are read a line at a time share."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO

from parapivot.files.formats.base import MOST_ROWS, Reading, too_many_rows
from parapivot.files.formats.decoding import check_size, count_line_ends, encoding_of


def check_limits(path: Path, rows: Iterable[object]) -> None:
    """Refuses a file of far too many rows before any is kept. `rows` is read only if it has that many lines."""
    check_size(path)
    most = MOST_ROWS + 100
    if count_line_ends(path) > most and next(islice(rows, most, None), None) is not None:
        raise too_many_rows(path)


def ending_of(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :] or "\n"


@contextmanager
def as_text_file(file: BinaryIO, encoding: str = "utf-8") -> Iterator[TextIO]:
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield text
    finally:
        text.detach()


def pass_through(reading: Reading, pieces: Iterable[str]) -> None:
    """Goes through them all, and during an export writes them in the file's own encoding."""
    if reading.out is None:
        for _ in pieces:
            pass
        return
    with as_text_file(reading.out, encoding_of(reading.path, reading.options.encoding)) as text:
        text.writelines(pieces)

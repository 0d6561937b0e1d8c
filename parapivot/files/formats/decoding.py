"""From a path to its bytes, its text or its lines."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from parapivot.basics.errors import InputError

LARGEST_FILE_BYTES = 512 << 20
_LONGEST_LINE = 4 << 20
_UNDECODED = re.compile("[\udc80-\udcff]")


class NotText(InputError):
    """The file is not in the encoding that it was read in."""


class LongLine(InputError):
    """Too long to be read a line at a time."""


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def check_size(path: Path, limit: int = LARGEST_FILE_BYTES) -> None:
    with open_bytes(path) as file:
        # A small gzip file may unpack to far more than memory holds.
        size = file.seek(limit + 1) if isinstance(file, gzip.GzipFile) else path.stat().st_size
    if size > limit:
        raise InputError(f"{path} holds more than {limit >> 20} MB, the limit for such a file. Split it.")


def read_bytes(path: Path, limit: int = LARGEST_FILE_BYTES) -> bytes:
    check_size(path, limit)
    with open_bytes(path) as file:
        return file.read(path.stat().st_size if path.is_file() and not isinstance(file, gzip.GzipFile) else limit)


def read_text(path: Path, encoding: str | None = None, limit: int = LARGEST_FILE_BYTES) -> str:
    return decode(path, read_bytes(path, limit), encoding)


def decode(path: Path, data: bytes, encoding: str | None = None) -> str:
    name = _encoding(data, encoding)
    try:
        text = data.decode(name).removeprefix("\ufeff")
    except UnicodeError as error:
        raise _not_text(path, data.count(b"\n", 0, getattr(error, "start", 0)) + 1, name) from None
    if "\0" in text:
        raise _not_text(path, text.count("\n", 0, text.index("\0")) + 1, name)
    return text


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """A file of any size, without its line ends. A stray carriage return ends no line."""
    return (line.rstrip("\r\n") for line in whole_lines(path, encoding, any_ending=False))


def whole_lines(path: Path, encoding: str | None = None, any_ending: bool = True) -> Iterator[str]:
    """With their ends."""
    with open_bytes(path) as file:
        buffered = io.BufferedReader(cast(io.RawIOBase, file), _LONGEST_LINE)
        start, number = buffered.peek(), 0
        name = _encoding(start, encoding)
        lines = io.TextIOWrapper(
            buffered, name, "surrogateescape", newline="" if any_ending or b"\n" not in start else "\n"
        )
        try:
            for number, line in enumerate(iter(partial(lines.readline, _LONGEST_LINE), ""), start=1):
                if len(line) == _LONGEST_LINE:
                    raise LongLine(f"{path}, line {number:,} is over {_LONGEST_LINE >> 20} MB long, the limit.")
                if "\0" in line or (not line.isascii() and _UNDECODED.search(line)):
                    raise _not_text(path, number, name)
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise _not_text(path, number + 1, name) from None


def encoding_of(path: Path, named: str | None) -> str:
    with open_bytes(path) as file:
        return _encoding(file.read(4), named)


def count_line_ends(path: Path) -> int:
    with open_bytes(path) as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))


def _encoding(start: bytes, named: str | None) -> str:
    """UTF-8, -16 and -32 show in a file's first bytes. Code pages cannot be told apart, so they must be named."""
    try:
        return codecs.lookup(named or json.detect_encoding(start)).name
    except LookupError:
        raise InputError(f'There is no encoding "{named}". Try utf-8 or cp1252.') from None


def _not_text(path: Path, line: int, encoding: str) -> NotText:
    return NotText(
        f"{path}, line {line:,} is not text in {encoding}. Save the file as UTF-8, or name its encoding with "
        "--encoding if the command has that: cp1252 for a file from Excel in Western Europe or the Americas."
    )

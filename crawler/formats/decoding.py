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

from parapivot.crawler.errors import InputError

LARGEST_FILE_BYTES = 512 << 20
_LONGEST_LINE = 4 << 20
_UNDECODED = re.compile("[\udc80-\udcff]")


class NotText(InputError):
    """The file is not in the encoding that it was read in."""


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def read_bytes(path: Path, limit: int = LARGEST_FILE_BYTES) -> bytes:
    with open_bytes(path) as file:
        # A small gzip file may unpack to far more than memory holds, so it is measured first.
        size = file.seek(limit + 1) if isinstance(file, gzip.GzipFile) else path.stat().st_size
        if isinstance(file, gzip.GzipFile):
            file.rewind()
        if size > limit or len(data := file.read(size or limit + 1)) > limit:
            raise InputError(f"{path} holds more than {limit >> 20} MB, the limit for such a file. Split it.")
    return data


def read_text(path: Path, encoding: str | None = None, limit: int = LARGEST_FILE_BYTES) -> str:
    data = read_bytes(path, limit)
    name = _encoding(data, encoding)
    try:
        text = data.decode(name).removeprefix("\ufeff")
    except UnicodeError as error:
        raise _not_text(path, data.count(b"\n", 0, getattr(error, "start", 0)) + 1, name) from None
    if "\0" in text:
        raise _not_text(path, text.count("\n", 0, text.index("\0")) + 1, name)
    return text


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """A file of any size, without its line ends."""
    with open_bytes(path) as file:
        buffered = io.BufferedReader(cast(io.RawIOBase, file), _LONGEST_LINE)
        start = buffered.peek()
        name = _encoding(start, encoding)
        # A stray carriage return ends no line, unless the file has no other kind.
        lines = io.TextIOWrapper(buffered, name, "surrogateescape", newline="\n" if b"\n" in start else None)
        for number, line in enumerate(iter(partial(lines.readline, _LONGEST_LINE), ""), start=1):
            if len(line) == _LONGEST_LINE:
                raise InputError(f"{path}, line {number:,} is over {_LONGEST_LINE >> 20} MB long, the limit.")
            if "\0" in line or (not line.isascii() and _UNDECODED.search(line)):
                raise _not_text(path, number, name)
            yield line.rstrip("\r\n").removeprefix("\ufeff")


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

"""From a path to its bytes, its text or its lines."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from crawler.errors import InputError

LARGEST_FILE_BYTES = 512 << 20
_ADVICE = "Save all of it as UTF-8, or give --encoding if the command has it."
_LONGEST_LINE = 4 << 20
_UNDECODED = re.compile("[\udc80-\udcff]")
# What a Windows spreadsheet saves in, by language. Western European otherwise.
_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq",
    "cp1251": "be bg mk ru sr uk",
    "cp1253": "el",
    "cp1254": "az tr",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "cp950": "zh-Hant",
    "gb18030": "zh",
}
# An accented small letter or a typographic mark in UTF-8, which no real text in a Latin code page looks like.
_UTF8_LETTER = re.compile(rb"\xc3[\x9f-\xbc]|\xe2\x80[\x90-\xa6]")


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


def read_text(path: Path, encoding: str | None = None, language: str = "en", limit: int = LARGEST_FILE_BYTES) -> str:
    return _decode(read_bytes(path, limit), path, encoding, language)[0]


def read_lines(path: Path, encoding: str | None = None, language: str = "en") -> Iterator[str]:
    """A file of any size, without its line ends. Its start decides its encoding."""
    with open_bytes(path) as file:
        start = file.read(_LONGEST_LINE)
        # Whole lines only, since a character cut in two would look like another encoding.
        is_whole = len(start) < _LONGEST_LINE or b"\0" in start
        text, found = _decode(start if is_whole else start.rpartition(b"\n")[0], path, encoding, language)
        # A stray carriage return ends no line, unless the file has no other kind.
        rest = io.BufferedReader(_Rejoined(start, file))
        lines = io.TextIOWrapper(rest, found, "surrogateescape", newline="\n" if "\n" in text else None)
        for number, line in enumerate(iter(partial(lines.readline, _LONGEST_LINE), ""), start=1):
            if len(line) == _LONGEST_LINE:
                raise InputError(f"{path}, line {number:,} is over {_LONGEST_LINE >> 20} MB long, the limit.")
            if "\0" in line or (not line.isascii() and _UNDECODED.search(line)):
                raise InputError(f"{path}, line {number:,} is not text in {found}. {_ADVICE}")
            yield line.rstrip("\r\n").removeprefix("\ufeff")


class _Rejoined(io.RawIOBase):
    """A file with its start put back, since a pipe cannot be rewound."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._start.readinto(buffer) or cast(io.BufferedIOBase, self._rest).readinto(buffer)


def _decode(data: bytes, path: Path, encoding: str | None, language: str) -> tuple[str, str]:
    """The text and its encoding: by the byte-order mark, else UTF-8, else the language's Windows code page."""
    from bs4.dammit import UnicodeDammit

    usual = next((page for page, languages in _CODE_PAGES.items() if language in languages.split()), "cp1252")
    try:
        allowed = [codecs.lookup(encoding).name] if encoding else ["utf-8", usual]
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try utf-8 or cp1252.') from None
    decoded = UnicodeDammit(data, user_encodings=allowed)
    text = decoded.unicode_markup or ""
    trusted = decoded.original_encoding in (*allowed, decoded.detector.sniffed_encoding)
    if text and (not trusted or decoded.contains_replacement_characters):
        raise InputError(f"{path} is not text in {' or '.join(allowed)}. {_ADVICE}")
    if "\0" in text:
        raise InputError(f"{path} is not text: it holds NUL characters. It may be in utf-16-le. {_ADVICE}")
    if decoded.original_encoding in ("cp1250", "cp1252") and not encoding and _UTF8_LETTER.search(data):
        raise InputError(f"{path} mixes UTF-8 with another encoding. {_ADVICE}")
    return text, decoded.original_encoding or allowed[0]

"""From a path to its bytes or its text."""

import codecs
import gzip
import re
import zlib
from pathlib import Path

from crawler.errors import InputError

LARGEST_FILE_BYTES = 512 << 20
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


def read_bytes(path: Path, limit: int = LARGEST_FILE_BYTES) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            too_large = path.stat().st_size > limit or len(data := file.read(limit + 1)) > limit
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    if too_large:
        raise InputError(f"{path} holds more than {limit >> 20} MB, the limit for such a file. Split it.")
    return data


def read_text(path: Path, encoding: str | None = None, language: str = "en", limit: int = LARGEST_FILE_BYTES) -> str:
    """By its byte-order mark, else as UTF-8, else in the language's Windows code page."""
    from bs4.dammit import UnicodeDammit

    usual = next((page for page, languages in _CODE_PAGES.items() if language in languages.split()), "cp1252")
    try:
        allowed = [codecs.lookup(encoding).name] if encoding else ["utf-8", usual]
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try utf-8 or cp1252.') from None
    data = read_bytes(path, limit)
    decoded = UnicodeDammit(data, user_encodings=allowed)
    text = decoded.unicode_markup or ""
    trusted = decoded.original_encoding in (*allowed, decoded.detector.sniffed_encoding)
    if text and (not trusted or decoded.contains_replacement_characters):
        raise InputError(f"{path} is not text in {' or '.join(allowed)}. Save it as UTF-8, or use --encoding.")
    if "\0" in text:
        raise InputError(f"{path} is not text: it holds NUL characters. If it is UTF-16, use --encoding utf-16-le.")
    if decoded.original_encoding in ("cp1250", "cp1252") and not encoding and _UTF8_LETTER.search(data):
        raise InputError(f"{path} mixes UTF-8 with another encoding. Save all of it as UTF-8, or use --encoding.")
    return text

"""Phrase tables in Moses' format, read as streams."""

import math
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from crawler.errors import InputError
from crawler.formats.decoding import read_lines
from crawler.formats.registry import replacing

# Moses reserves the first three characters; its tokeniser escapes the others too.
_ESCAPES = {
    "|": "&#124;",
    "[": "&#91;",
    "]": "&#93;",
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(_UNESCAPES))
_RESERVED, _EVERYTHING = str.maketrans(dict(list(_ESCAPES.items())[:3])), str.maketrans(_ESCAPES)


class Entry(NamedTuple):
    source: str
    target: str
    scores: tuple[float, ...]
    # Any later fields, such as links and counts, as they were written.
    rest: tuple[str, ...] = ()


class TableFile:
    """Checks the whole file, and keeps only its source words."""

    def __init__(self, path: Path) -> None:
        self.path, self.width, self.longest, self.size = path, 0, 0, 0
        self.words: set[str] = set()
        # Whether the table escapes quotes, and whether its scores are base-10 logarithms.
        self.is_escaped = self._is_logarithmic = False
        first_negative = first_positive = 0
        for number, entry in self._parse():
            self.width, self.size = self.width or len(entry.scores), self.size + 1
            if len(entry.scores) != self.width:
                raise InputError(
                    f"{path}, line {number:,} has {len(entry.scores)} scores, and the first has {self.width}."
                )
            words = entry.source.split()
            self.words.update(words)
            self.longest = max(self.longest, len(words))
            first_negative = first_negative or number * (min(entry.scores) < 0)
            first_positive = first_positive or number * (max(entry.scores) > 0)
        if not self.size:
            raise InputError(f"{path} holds no phrase pairs.")
        if first_negative and first_positive:
            number = max(first_negative, first_positive)
            raise InputError(f"{path}, line {number:,}: scores must all be probabilities, or all base-10 logarithms.")
        self._is_logarithmic = not first_positive
        self.is_cased = any(word != word.lower() for word in self.words)

    def entries(self, sources: Container[str] | None = None) -> Iterator[Entry]:
        """With probabilities for scores."""
        for _, entry in self._parse(sources):
            yield entry._replace(scores=tuple(10**each for each in entry.scores)) if self._is_logarithmic else entry

    def by_source(self, sources: Container[str]) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.entries(sources):
            found.setdefault(entry.source, []).append(entry)
        return found

    def _parse(self, sources: Container[str] | None = None) -> Iterator[tuple[int, Entry]]:
        for number, line in enumerate(read_lines(self.path), start=1):
            fields = line.split("|||")
            source = self._phrase(fields[0])
            if (sources is not None and source not in sources) or not line.strip():
                continue
            try:
                target, scores = self._phrase(fields[1]), tuple(map(float, fields[2].split()))
            except (IndexError, ValueError):
                target, scores = "", ()
            if not (source and target and scores and math.isfinite(sum(scores))):
                raise InputError(f"{self.path}, line {number:,} is not of the form: source ||| target ||| scores.")
            yield number, Entry(source, target, scores, tuple(fields[3:]))

    def _phrase(self, field: str) -> str:
        if "&" in field:
            self.is_escaped = self.is_escaped or "&apos;" in field or "&quot;" in field or "&amp;" in field
            field = unescape(field)
        return " ".join(field.split())


def escape(phrase: str, everything: bool = False) -> str:
    return phrase.translate(_EVERYTHING if everything else _RESERVED)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: _UNESCAPES[match[0]], text)


def write_table(path: Path, entries: Iterable[Entry], escaped: bool = False) -> int:
    count = 0
    with replacing(path) as file:
        for source, target, scores, rest in entries:
            numbers = " ".join([f"{score:.12g}" for score in scores])
            later = " |||" + "|||".join(rest) if rest else ""
            file.write(f"{escape(source, escaped)} ||| {escape(target, escaped)} ||| {numbers}{later}\n".encode())
            count += 1
    return count

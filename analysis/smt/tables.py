"""Phrase tables in Moses' format, read as streams."""

import math
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from parapivot.analysis.phrases.tokens import normalise
from parapivot.basics.errors import InputError
from parapivot.files.formats.decoding import read_lines
from parapivot.files.formats.replacing import replacing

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
_ESCAPED_QUOTE = re.compile("&(?:apos|quot|amp);")
_RESERVED, _EVERYTHING = str.maketrans(dict(list(_ESCAPES.items())[:3])), str.maketrans(_ESCAPES)


class Entry(NamedTuple):
    """As in a file, with Moses' escapes. The language model has them too."""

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
            words = plain(entry.source).split()
            self.is_escaped = self.is_escaped or bool(_ESCAPED_QUOTE.search(entry.source))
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
        # A few capitals may be marks, such as -LRB-.
        self.is_cased = sum(word != word.lower() for word in self.words) > len(self.words) / 100

    def entries(self, sources: Container[str] | None = None) -> Iterator[Entry]:
        """With probabilities for scores."""
        for _, entry in self._parse(sources):
            yield entry._replace(scores=tuple(10**each for each in entry.scores)) if self._is_logarithmic else entry

    def by_source(self, sources: Container[str]) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.entries(sources):
            found.setdefault(plain(entry.source), []).append(entry)
        return found

    def _parse(self, sources: Container[str] | None = None) -> Iterator[tuple[int, Entry]]:
        for number, line in enumerate(read_lines(self.path), start=1):
            fields = line.split("|||")
            source = " ".join(fields[0].split())
            if (sources is not None and plain(source) not in sources) or not line.strip():
                continue
            try:
                target, scores = " ".join(fields[1].split()), tuple(map(float, fields[2].split()))
            except (IndexError, ValueError):
                target, scores = "", ()
            if not (source and target and scores and math.isfinite(sum(scores))):
                raise InputError(f"{self.path}, line {number:,} is not of the form: source ||| target ||| scores.")
            yield number, Entry(source, target, scores, tuple(fields[3:]))


def escape(phrase: str, everything: bool = False) -> str:
    return phrase.translate(_EVERYTHING if everything else _RESERVED)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: _UNESCAPES[match[0]], text)


def plain(phrase: str) -> str:
    """What a table's phrase and a text's are compared by."""
    phrase = unescape(phrase) if "&" in phrase else phrase
    return phrase if phrase.isascii() else normalise(phrase)


def write_table(path: Path, entries: Iterable[Entry]) -> int:
    count = 0
    with replacing(path) as file:
        for source, target, scores, rest in entries:
            numbers = " ".join([f"{score:.12g}" for score in scores])
            later = " |||" + "|||".join(rest) if rest else ""
            file.write(f"{source} ||| {target} ||| {numbers}{later}\n".encode())
            count += 1
        if not count:
            raise InputError("The links give no phrase pairs, so there is no table to write.")
    return count

"""Word links in Pharaoh's notation, gold links, and the alignment error rate."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.files.formats.decoding import read_lines

Link = tuple[int, int]
_LINK = re.compile(r"(\d{1,9})([-p?])(\d{1,9})", re.ASCII)
_NUMBERED_LINK = re.compile(r"\s*(\d{1,7})\s+(\d{1,9})\s+(\d{1,9})(?:\s+([SP]))?(?:\s+[\d.]+)?\s*", re.ASCII)


@dataclass(frozen=True)
class LinkFile:
    path: Path
    first_index: int = 0
    # Whether each link names the pivot's word first.
    swapped: bool = False

    def parse(self, line: str, number: int, lengths: tuple[int, int]) -> list[Link]:
        """The line's sure links, which must lie within sentences of these lengths."""
        links = set()
        for written, first, is_sure, second in _read_links(line, f"{self.path}, line {number}"):
            source, pivot = (second, first) if self.swapped else (first, second)
            link = source - self.first_index, pivot - self.first_index
            if not (0 <= link[0] < lengths[0] and 0 <= link[1] < lengths[1]):
                raise InputError(
                    f"{self.path}, line {number}: the link {written} is out of range for sentences of {lengths[0]} "
                    f"and {lengths[1]} words. Links count the words between spaces from {self.first_index}; "
                    "see --first-index and --swap-links."
                )
            if is_sure:
                links.add(link)
        return sorted(links)


def _read_links(line: str, place: str) -> Iterable[tuple[str, int, bool, int]]:
    """Each link as written, its first index, whether it is sure, and its second index."""
    for written in line.split():
        if not (match := _LINK.fullmatch(written)):
            raise InputError(f'{place}: "{written[:40]}" is not a link. Write links such as 0-0 1-2.')
        yield written, int(match[1]), match[2] == "-", int(match[3])


def format_links(links: Iterable[Link]) -> str:
    return " ".join([f"{source}-{pivot}" for source, pivot in links])


def split_links(line: str) -> list[Link]:
    """For lines that we or eflomal wrote."""
    numbers = map(int, line.replace("-", " ").split())
    return list(zip(numbers, numbers, strict=True))


def read_gold(path: Path, lengths: Sequence[tuple[int, int]], swapped: bool = False) -> list[dict[Link, bool]]:
    """Each sentence's links, true where sure. A file with no index 0 counts from 1."""
    lines = list(read_lines(path))
    by_sentence: dict[int, list[tuple[int, int, bool, int]]] = defaultdict(list)
    for number, line in enumerate(lines, start=1):
        if match := _NUMBERED_LINK.fullmatch(line):
            by_sentence[int(match[1])].append((number, int(match[2]), match[4] != "P", int(match[3])))
        else:
            by_sentence[number] += [(number, *link[1:]) for link in _read_links(line, f"{path}, line {number}")]
    written = [link for links in by_sentence.values() for link in links]
    if not any(sure for _, _, sure, _ in written):
        raise InputError(f"{path} holds no sure links.")
    last = max(sentence for sentence, links in by_sentence.items() if links)
    if not last <= len(lengths) <= max(by_sentence):
        raise InputError(f"{path} has links up to sentence {last:,}, but the text has {len(lengths):,} sentences.")
    file = LinkFile(path, int(all(first and second for _, first, _, second in written)), swapped)
    return [
        {file.parse(f"{i}-{j}", number, sizes)[0]: sure for number, i, sure, j in by_sentence[sentence]}
        for sentence, sizes in enumerate(lengths, start=1)
    ]


def score_links(found: Iterable[Iterable[Link]], gold: Sequence[dict[Link, bool]]) -> dict[str, float]:
    """Och and Ney's measures: precision against the possible links, recall against the sure ones."""
    proposed = possible = sure = 0
    for links, truth in zip(found, gold, strict=True):
        for link in links:
            proposed, possible, sure = proposed + 1, possible + (link in truth), sure + truth.get(link, False)
    wanted = sum(sum(truth.values()) for truth in gold)
    return {
        "error_rate": 1 - (sure + possible) / (proposed + wanted),
        "precision": possible / max(proposed, 1),
        "recall": sure / wanted,
    }

"""Every phrase pair that is consistent with the word links, for many sentences at once."""

from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from analysis.bleu import Indices
from analysis.phrases.parallel_text import SentencePair
from crawler.chunks import chunks

Positions = NDArray[np.int32]
# A phrase as big-endian token numbers, padded with zeros. Keys sort as the phrases' texts do.
Keys = NDArray[np.bytes_]
DEFAULT_LONGEST = 5
_SENTENCES_AT_ONCE = 2000


class Vocabulary:
    """Numbers tokens from 1, in alphabetical order."""

    def __init__(self, tokens: Iterable[str]) -> None:
        self.tokens = ["", *sorted(tokens)]
        self.numbers = {token: number for number, token in enumerate(self.tokens)}

    @classmethod
    def of(cls, sentences: Iterable[str]) -> Self:
        tokens: set[str] = set()
        for chunk in chunks(sentences, _SENTENCES_AT_ONCE):
            tokens.update(" ".join(chunk).split())
        return cls(tokens)

    def encode(self, sentences: Sequence[str]) -> Positions:
        """One run of token numbers, with a 0 before and after each sentence."""
        parts = [np.zeros(1, np.int32)]
        for chunk in chunks(sentences, _SENTENCES_AT_ONCE):
            tokens = ("  ".join(chunk) + " ").split(" ")
            parts.append(np.fromiter(map(self.numbers.__getitem__, tokens), np.int32, len(tokens)))
        return np.concatenate(parts)

    @cached_property
    def _spaced(self) -> NDArray[Any]:
        return np.array([f"{token} " if token else "" for token in self.tokens] + ["\n"], object)

    def texts(self, keys: Keys) -> list[str]:
        rows = keys.view(">u4").reshape(len(keys), keys.itemsize // 4)
        tokens = np.column_stack([rows, np.full(len(keys), len(self.tokens))]).ravel()
        return "".join(self._spaced[tokens[tokens > 0]].tolist()).split(" \n")[:-1]


@dataclass(frozen=True)
class Linked:
    """Both sides' tokens, and each link as a position in each."""

    source: Positions
    pivot: Positions
    link_source: Indices
    link_pivot: Indices

    @classmethod
    def of(cls, sources: Positions, pivots: Positions, links: Sequence[str]) -> Self:
        per_sentence = [line.count("-") for line in links]
        within = np.fromstring(" ".join(filter(None, links)).replace("-", " "), np.int64, sep=" ").reshape(-1, 2)
        first, second = (np.repeat(np.flatnonzero(side == 0)[:-1] + 1, per_sentence) for side in (sources, pivots))
        return cls(sources, pivots, first + within[:, 0], second + within[:, 1])


class Spans(NamedTuple):
    starts: Positions
    lengths: NDArray[np.int8]


def consistent_spans(text: Linked, longest: int, barred: Collection[int] = ()) -> tuple[Spans, Spans]:
    """Pairs of spans with a link between them and none that leaves them. Unlinked words may pad either end."""
    size, far = len(text.source), np.int32(2**30)
    lowest, highest = np.full(size + longest, far), np.full(size + longest, -1, np.int32)
    np.minimum.at(lowest, text.link_source, text.link_pivot.astype(np.int32))
    np.maximum.at(highest, text.link_source, text.link_pivot.astype(np.int32))
    # No span can hold a sentence's end or a barred token, since it would reach too far.
    stops = np.append((text.source == 0) | np.isin(text.source, list(barred)), np.ones(longest, bool))
    lowest[stops], highest[stops] = -1, far
    source_links, pivot_links = (
        np.concatenate([[0], np.bincount(links, minlength=len(side)).cumsum()]).astype(np.int32)
        for links, side in ((text.link_source, text.source), (text.link_pivot, text.pivot))
    )
    unlinked = (np.diff(pivot_links) == 0) & (text.pivot != 0)
    found: list[tuple[Positions, int, Positions, Positions]] = []
    low, high = lowest[:size], highest[:size]
    for length in range(1, longest + 1):
        window = slice(length - 1, length - 1 + size)
        low, high = np.minimum(low, lowest[window]), np.maximum(high, highest[window])
        starts = np.flatnonzero((high >= 0) & (high - low < longest)).astype(np.int32)
        first, last = low[starts], high[starts]
        closed = source_links[starts + length] - source_links[starts] == pivot_links[last + 1] - pivot_links[first]
        starts, first, last = starts[closed], first[closed], last[closed]
        while len(starts):
            rows, left, right = starts, first, last
            while len(rows):
                found.append((rows, length, left, right - left + 1))
                grows = unlinked[right + 1] & (right - left + 1 < longest)
                rows, left, right = rows[grows], left[grows], right[grows] + 1
            grows = unlinked[first - 1] & (last - first + 1 < longest)
            starts, first, last = starts[grows], first[grows] - 1, last[grows]
    starts, first, widths = (np.concatenate([np.zeros(0, np.int32), *(part[n] for part in found)]) for n in (0, 2, 3))
    lengths = np.repeat(np.array([part[1] for part in found], np.int8), [len(part[0]) for part in found])
    return Spans(starts, lengths), Spans(first, widths.astype(np.int8))


def number_phrases(tokens: Positions, spans: Spans, longest: int) -> tuple[Keys, Positions]:
    """The distinct phrases in order, and each span's place among them."""
    size, base = len(tokens), int(tokens.max()) + 1
    padded = np.append(tokens, np.zeros(longest, np.int32))
    # Sort the positions by the words that start there. Equal phrases of any length are then neighbours.
    names, bound = np.zeros(size, np.int64), 1
    for offset in range(longest):
        if bound * base >= 2**63:
            distinct, names = np.unique(names, return_inverse=True)
            bound = len(distinct)
        names, bound = names * base + padded[offset : offset + size], bound * base
    order = np.argsort(names).astype(np.int32)
    del names
    rank = np.empty(size, np.int32)
    rank[order] = np.arange(size, dtype=np.int32)
    # A phrase is named by the first row that starts with it, and by its length.
    first_row = np.empty((size, longest), np.int32)
    is_new = np.zeros(size, bool)
    for offset in range(longest):
        column = padded[order + offset]
        is_new[1:] |= column[1:] != column[:-1]
        first_row[:, offset] = np.maximum.accumulate(np.arange(size, dtype=np.int32) * is_new)
    named = first_row[rank[spans.starts], spans.lengths - 1] * longest + (spans.lengths - 1)
    used = np.zeros(size * longest, bool)
    used[named] = True
    rows, last = np.divmod(np.flatnonzero(used).astype(np.int32), longest)
    words = np.lib.stride_tricks.sliding_window_view(padded.astype(">u4"), longest)[order[rows]]
    words[np.arange(longest) > last[:, None]] = 0
    return words.view(f"S{4 * longest}").ravel(), used.cumsum(dtype=np.int32)[named] - 1


def pack(first: NDArray[Any], second: NDArray[Any]) -> Indices:
    return np.asarray(first.astype(np.int64) << 32 | second)


def unpack(pairs: Indices) -> tuple[Indices, Indices]:
    return pairs >> 32, pairs & 0xFFFFFFFF


@dataclass(frozen=True)
class Counts:
    phrases: Keys
    pivot_phrases: Keys
    # Each distinct pair of places in the two lists, packed and in order, and how often it was seen.
    pairs: Indices
    counts: Indices


def link_up(pairs: Sequence[SentencePair], source: Vocabulary, pivot: Vocabulary) -> Linked:
    sides = source.encode([pair.source.lower() for pair in pairs]), pivot.encode([pair.pivot.lower() for pair in pairs])
    return Linked.of(*sides, [pair.links for pair in pairs])


def number_pairs(text: Linked, spans: tuple[Spans, Spans], longest: int) -> tuple[Keys, Keys, Indices]:
    """Both sides' distinct phrases, and for each pair of spans its places among them, packed."""
    with ThreadPoolExecutor(2) as threads:
        (phrases, first), (pivots, second) = threads.map(
            number_phrases, (text.source, text.pivot), spans, [longest] * 2
        )
    return phrases, pivots, pack(first, second)


def count_pairs(text: Linked, longest: int, barred: Collection[int] = ()) -> Counts:
    phrases, pivot_phrases, seen = number_pairs(text, consistent_spans(text, longest, barred), longest)
    return Counts(phrases, pivot_phrases, *np.unique(seen, return_counts=True))

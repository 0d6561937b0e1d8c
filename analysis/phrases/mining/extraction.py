"""Every phrase pair that is consistent with the word links, for many sentences at once."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parapivot.basics.arrays import Indices
from parapivot.basics.chunks import chunks
from parapivot.basics.machine import usable_cores
from parapivot.store.analysis.mined import SentencePair

Positions = NDArray[np.int32]
# A phrase as big-endian token numbers, padded with zeros. Keys sort as the phrases' texts do.
Keys = NDArray[np.bytes_]
DEFAULT_LONGEST = 5
# Few enough to stay in the processor's cache.
_SENTENCES_AT_ONCE, _SENTENCES_TO_A_BLOCK = 100, 2000


class Vocabulary:
    """Numbers tokens from 1, in alphabetical order."""

    def __init__(self, tokens: Iterable[str]) -> None:
        self.tokens = ["", *sorted(tokens)]
        self.numbers = {token: number for number, token in enumerate(self.tokens)}

    def renumber(self, other: "Vocabulary", tokens: Positions) -> Positions:
        return np.array([self.numbers[token] for token in other.tokens], np.int32)[tokens]

    @cached_property
    def _spaced(self) -> NDArray[Any]:
        return np.array([f"{token} " if token else "" for token in self.tokens] + ["\n"], object)

    def texts(self, keys: Keys) -> list[str]:
        rows = keys.view(">u4").reshape(len(keys), keys.itemsize // 4)
        texts: list[str] = []
        # Few at a time, to stay in the processor's cache.
        for part in np.array_split(rows, 1 + len(rows) // 4000):
            tokens = np.column_stack([part, np.full(len(part), len(self.tokens))]).ravel()
            texts += "".join(self._spaced[tokens[tokens > 0]].tolist()).split(" \n")[:-1]
        return texts


def encode(sentences: Iterable[str]) -> tuple[Vocabulary, Positions]:
    """One run of token numbers, with a 0 before and after each sentence."""
    as_met: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    tokens = array("i", [0])
    for chunk in chunks(sentences, _SENTENCES_AT_ONCE):
        tokens.fromlist(list(map(as_met.__getitem__, ("  ".join(chunk) + " ").split(" "))))
    vocabulary = Vocabulary(filter(None, as_met))
    return vocabulary, np.array([vocabulary.numbers[token] for token in as_met], np.int32)[np.asarray(tokens)]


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
    breaks = [np.flatnonzero(side == 0) for side in (text.source, text.pivot)]
    cuts = [np.append(own[:-1:_SENTENCES_TO_A_BLOCK], own[-1]).tolist() for own in breaks]
    link_cuts = text.link_source.searchsorted(cuts[0])

    def in_block(index: int) -> tuple[NDArray[Any], ...]:
        (a, b), (c, d), links = (
            cuts[0][index : index + 2],
            cuts[1][index : index + 2],
            slice(*link_cuts[index : index + 2]),
        )
        block = Linked(
            text.source[a : b + 1], text.pivot[c : d + 1], text.link_source[links] - a, text.link_pivot[links] - c
        )
        source, pivot = _consistent_in_block(block, longest, barred)
        return source.starts + a, source.lengths, pivot.starts + c, pivot.lengths

    with ThreadPoolExecutor(usable_cores()) as threads:
        columns = list(map(np.concatenate, zip(*threads.map(in_block, range(len(link_cuts) - 1)), strict=True)))
    return Spans(*columns[:2]), Spans(*columns[2:])


def _consistent_in_block(text: Linked, longest: int, barred: Collection[int]) -> tuple[Spans, Spans]:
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
    size, base, bits = len(tokens), int(tokens.max()) + 1, len(tokens).bit_length()
    padded = np.append(tokens, np.zeros(longest, np.int32))
    # Sort the positions by their first word, then again by each further one. Equal phrases are then neighbours.
    rows, keys = np.arange(size, dtype=np.int32), np.empty(size, np.int64)
    order, first_row, is_new = rows, np.zeros(size, np.int32), np.zeros(size, bool)
    named, at_position = np.empty(len(spans.starts), np.int32), np.empty(size, np.int32)
    for offset in range(longest):
        np.multiply(first_row, base, out=keys, dtype=np.int64)
        keys += padded[offset:][order]
        # Sorting is several times as quick as finding the order, so each key carries its position where it fits.
        if size * base << bits < 2**64:
            packed = keys.view(np.uint64)
            packed <<= np.uint64(bits)
            keys |= order
            packed.sort()
            order = keys.astype(np.int32) & (1 << bits) - 1
            packed >>= np.uint64(bits)
        else:
            moves = np.argsort(keys)
            order, keys = order[moves], keys[moves]
        np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
        np.maximum.accumulate(rows * is_new, out=first_row)
        # A phrase is named by the first row that starts with it, and by its length.
        at_position[order] = first_row * longest + offset
        of_this_length = spans.lengths == offset + 1
        named[of_this_length] = at_position[spans.starts[of_this_length]]
    used = np.zeros(size * longest, bool)
    used[named] = True
    places, last = np.divmod(np.flatnonzero(used).astype(np.int32), longest)
    del keys, first_row, at_position, rows
    words = np.lib.stride_tricks.sliding_window_view(padded.astype(">u4"), longest)[order[places]]
    for offset in range(1, longest):
        words[last < offset, offset] = 0
    numbers = used.astype(np.int32)
    numbers[0] -= 1
    return words.view(f"S{4 * longest}").ravel(), numbers.cumsum(out=numbers)[named]


def pack(first: NDArray[Any], second: NDArray[Any]) -> Indices:
    pairs = np.left_shift(first, 32, dtype=np.int64)
    return np.asarray(np.bitwise_or(pairs, second, out=pairs))


def unpack(pairs: Indices) -> tuple[Indices, Indices]:
    return pairs >> 32, pairs & 0xFFFFFFFF


@dataclass(frozen=True)
class Counts:
    phrases: Keys
    pivot_phrases: Keys
    # Each distinct pair of places in the two lists, packed and in order, and how often it was seen.
    pairs: Indices
    counts: Indices


def link_up(pairs: Sequence[SentencePair], shared: Sequence[Vocabulary] = ()) -> tuple[Linked, Sequence[Vocabulary]]:
    """Numbered by the `shared` vocabularies of a corpus's two sides, or else by the pairs' own."""
    own, sides = zip(*(encode(pair[side].lower() for pair in pairs) for side in (0, 1)), strict=True)
    source, pivot = map(Vocabulary.renumber, shared, own, sides) if shared else sides
    return Linked.of(source, pivot, [pair.links for pair in pairs]), shared or own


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

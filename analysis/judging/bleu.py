"""BLEU for many pairs at once: by sentence (equations 1 to 4 of Konovalov, Adler and Dagan), and by corpus."""

import re
from array import array
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parapivot.basics.arrays import Indices, Scores
from parapivot.basics.chunks import chunks
from parapivot.basics.machine import usable_cores

DEFAULT_ORDER = 4
# Small enough for the sorts to run in the processor's cache.
_TOKENS_AT_ONCE = 1 << 16
_ENTITIES = (("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
# The rules of mteval-v13a, in their order: symbols; stops and commas outside numbers; a dash after a digit.
_SYMBOLS = str.maketrans({symbol: f" {symbol} " for symbol in '!"#$%&()*+/:;<=>?@[\\]^_`{|}~'})
_RULES = (
    (re.compile(r"([^0-9])([.,])"), r"\1 \2 "),
    (re.compile(r"([.,])([^0-9])"), r" \1 \2"),
    (re.compile(r"([0-9])-"), r"\1 - "),
)


def signature(order: int) -> str:
    return f"tokeniser 13a, lower case, order {order}, add-one smoothing from bigrams up"


class _Vocabulary(dict[str, int]):
    """Numbers the words between spaces. No rule looks across a space, so each is cut into tokens once."""

    def __init__(self) -> None:
        self.tokens: dict[str, int] = {}
        # Every word's token numbers in turn, and where each word's start.
        self.parts, self.bounds = array("i"), array("i", [0])

    def __missing__(self, word: str) -> int:
        spaced = word
        if word[:-1].isalpha() and word[-1] in ".,?!":
            spaced = f"{word[:-1]} {word[-1]}"
        elif not word.isalnum():
            spaced = f" {word.translate(_SYMBOLS)} "
            if "." in word or "," in word or "-" in word:
                for rule, replacement in _RULES:
                    spaced = rule.sub(replacement, spaced)
        for token in spaced.split():
            self.parts.append(self.tokens.setdefault(token, len(self.tokens)))
        self.bounds.append(len(self.parts))
        self[word] = number = len(self)
        return number


def _words(text: str) -> list[str]:
    text = text.lower()
    if "<" in text or "\n" in text or "&" in text:
        text = text.rstrip().replace("<skipped>", "").replace("-\n", "")
        for entity, character in _ENTITIES:
            text = text.replace(entity, character)
    return text.split()


@dataclass(frozen=True)
class Tokenised:
    tokens: NDArray[np.intc]
    starts: Indices
    lengths: Indices
    vocabulary_size: int


def _runs(starts: NDArray[Any], lengths: NDArray[Any]) -> Indices:
    """The positions in each run, in turn."""
    return np.asarray(np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum()))


def tokenise(texts: Iterable[str]) -> Tokenised:
    vocabulary, words, counts = _Vocabulary(), array("i"), array("i", [0])
    # Few at a time, so that the lists are gone before the garbage collector looks at them.
    for chunk in chunks(map(_words, texts), 200):
        words.fromlist(list(map(vocabulary.__getitem__, chain.from_iterable(chunk))))
        counts.fromlist(list(map(len, chunk)))
    numbers, bounds = np.asarray(words), np.asarray(vocabulary.bounds)
    sizes = np.diff(bounds)[numbers]
    ends = np.concatenate([[0], np.cumsum(sizes)])[np.cumsum(counts)]
    tokens = np.asarray(vocabulary.parts)[_runs(bounds[numbers], sizes)]
    return Tokenised(tokens, ends[:-1], np.diff(ends), len(vocabulary.tokens))


def sentence_bleu(texts: Tokenised, candidates: Indices, references: Indices, order: int = DEFAULT_ORDER) -> Scores:
    """From 0 to 1, for each pair of positions in `texts`."""
    length, reference_length = texts.lengths[candidates], texts.lengths[references]
    matched = _matches(texts, candidates, references, order)
    totals = np.maximum(length - np.arange(order)[:, None], 0)
    smoothing = (np.arange(order) > 0)[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        precision = ((matched + smoothing) / (totals + smoothing)).prod(axis=0) ** (1 / order)
        brevity = np.exp(np.minimum(0, 1 - reference_length / length))
    return np.where(matched[0] > 0, precision * brevity, 0)


def _matches(texts: Tokenised, candidates: Indices, references: Indices, order: int) -> Scores:
    """Clipped matches, by order and pair."""
    sizes = np.cumsum(texts.lengths[candidates] + texts.lengths[references] + 1)
    cuts = np.flatnonzero(np.diff(sizes // _TOKENS_AT_ONCE)) + 1
    with ThreadPoolExecutor(usable_cores()) as threads:
        parts = threads.map(partial(_match_few, texts, order), np.split(candidates, cuts), np.split(references, cuts))
        return np.hstack(list(parts))


def _match_few(texts: Tokenised, order: int, candidates: Indices, references: Indices) -> Scores:
    count, sentences = len(candidates), np.concatenate([candidates, references])
    lengths = texts.lengths[sentences]
    tokens = texts.tokens[_runs(texts.starts[sentences], lengths)]
    pair, is_last = np.repeat(np.tile(np.arange(count), 2), lengths), np.zeros(len(tokens) + 1, bool)
    is_last[np.cumsum(lengths) - 1] = True
    first_of_references, bits = lengths[:count].sum(), len(tokens).bit_length()
    matched = np.zeros((order, count))
    # An n-gram is named by the (n-1)-gram that it extends, which also says whose pair it is.
    prefix, position = pair, np.arange(len(tokens))
    for n in range(order):
        if not len(position):
            break
        # Sorting is several times as quick as finding the order, so each key carries its position.
        keys = np.sort((prefix * texts.vocabulary_size + tokens[position]) << bits | position)
        position, names = keys & (1 << bits) - 1, keys >> bits
        starts = np.flatnonzero(np.concatenate([[True], names[1:] != names[:-1], [True]]))
        sizes = np.diff(starts)
        in_reference = np.diff(np.concatenate([[0], np.cumsum(position >= first_of_references)])[starts])
        shared = np.minimum(in_reference, sizes - in_reference)
        matched[n] = np.bincount(pair[position[starts[:-1]]], shared, count)
        # Only a shared n-gram can start a longer shared one.
        gram = np.repeat(np.where(shared > 0, starts[:-1], -1), sizes)
        extends = np.flatnonzero((gram >= 0) & ~is_last[position])
        position, prefix = position[extends] + 1, gram[extends]
    return matched


def _tokenise_pairs(candidates: Sequence[str], references: Sequence[str]) -> tuple[Tokenised, Indices, Indices]:
    position = {text: number for number, text in enumerate(dict.fromkeys(references), start=len(candidates))}
    second = np.fromiter(map(position.__getitem__, references), np.int64, len(references))
    return tokenise(chain(candidates, position)), np.arange(len(candidates)), second


def pair_bleu(candidates: Sequence[str], references: Sequence[str], order: int = DEFAULT_ORDER) -> Scores:
    return sentence_bleu(*_tokenise_pairs(candidates, references), order)


def bleu_statistics(candidates: Sequence[str], references: Sequence[str]) -> Scores:
    """For each pair: its matched n-grams by order, the candidate's n-grams by order, and the reference's length."""
    texts, first, second = _tokenise_pairs(candidates, references)
    matched = _matches(texts, first, second, DEFAULT_ORDER)
    totals = np.maximum(texts.lengths[first] - np.arange(DEFAULT_ORDER)[:, None], 0)
    return np.vstack([matched, totals, texts.lengths[second]]).T


def corpus_bleu(sums: Scores) -> Scores:
    """From summed statistics along the last axis. Each order with no match gets half the last one's credit."""
    matched, totals, reference_length = sums[..., :DEFAULT_ORDER], sums[..., DEFAULT_ORDER:-1], sums[..., -1]
    with np.errstate(divide="ignore", invalid="ignore"):
        precisions = np.where(matched > 0, matched, 0.5 ** (matched <= 0).cumsum(axis=-1)) / totals
        bleu = np.exp(np.log(precisions).mean(axis=-1) + np.minimum(0, 1 - reference_length / totals[..., 0]))
    return np.where((matched[..., 0] > 0) & (totals[..., -1] > 0), bleu, 0)

"""BLEU for many pairs at once: by sentence (equations 1 to 4 of Konovalov, Adler and Dagan), and by corpus."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Scores = NDArray[np.float64]
DEFAULT_ORDER = 4
# Small enough for the sorts to run in the processor's cache.
_PAIRS_AT_ONCE = 4096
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


class _Vocabulary(dict[str, tuple[int, ...]]):
    """From a word between spaces to its tokens' numbers. No rule looks across a space, so each is cut once."""

    def __init__(self) -> None:
        self.tokens: dict[str, int] = {}

    def __missing__(self, word: str) -> tuple[int, ...]:
        spaced = word
        if not word.isalpha():
            spaced = f" {word.translate(_SYMBOLS)} "
            for rule, replacement in _RULES:
                spaced = rule.sub(replacement, spaced)
        self[word] = tuple(self.tokens.setdefault(token, len(self.tokens)) for token in spaced.split())
        return self[word]


def _words(text: str) -> list[str]:
    text = text.lower()
    if "<" in text or "\n" in text or "&" in text:
        text = text.rstrip().replace("<skipped>", "").replace("-\n", "")
        for entity, character in _ENTITIES:
            text = text.replace(entity, character)
    return text.split()


@dataclass(frozen=True)
class Tokenised:
    tokens: Indices
    starts: Indices
    lengths: Indices
    vocabulary_size: int


def tokenise(texts: Iterable[str]) -> Tokenised:
    vocabulary = _Vocabulary()
    numbers, ends = vocabulary.__getitem__, [0]
    tokens: list[int] = []
    for text in texts:
        tokens += chain.from_iterable(map(numbers, _words(text)))
        ends.append(len(tokens))
    bounds = np.array(ends, np.int64)
    return Tokenised(np.array(tokens, np.int64), bounds[:-1], np.diff(bounds), len(vocabulary.tokens))


def sentence_bleu(texts: Tokenised, candidates: Indices, references: Indices, order: int = DEFAULT_ORDER) -> Scores:
    """From 0 to 1, for each pair of positions in `texts`."""
    scores = np.zeros(len(candidates))
    for start in range(0, len(candidates), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        length, reference_length = texts.lengths[candidates[part]], texts.lengths[references[part]]
        matched = _matched_ngrams(texts, candidates[part], references[part], order)
        totals = np.maximum(length - np.arange(order)[:, None], 0)
        smoothing = (np.arange(order) > 0)[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            precision = np.exp(np.log((matched + smoothing) / (totals + smoothing)).mean(axis=0))
            brevity = np.exp(np.minimum(0, 1 - reference_length / length))
        scores[part] = np.where(matched[0] > 0, precision * brevity, 0)
    return scores


def _matched_ngrams(texts: Tokenised, candidates: Indices, references: Indices, order: int) -> Scores:
    """Clipped matches, by order and pair."""
    count, sentences = len(candidates), np.concatenate([candidates, references])
    lengths = texts.lengths[sentences]
    ends = np.cumsum(lengths)
    sentence = np.repeat(np.arange(2 * count), lengths)
    position = np.arange(len(sentence))
    tokens = texts.tokens[position + (texts.starts[sentences] - ends + lengths)[sentence]]
    matched = np.zeros((order, count))
    # An n-gram is named by the (n-1)-gram that it extends, which also says whose pair it is.
    prefix = sentence % count
    for n in range(order):
        names, gram = np.unique(prefix * texts.vocabulary_size + tokens[position + n], return_inverse=True)
        in_reference = sentence[position] >= count
        shared = np.minimum(*(np.bincount(gram[side], minlength=len(names)) for side in (in_reference, ~in_reference)))
        pair = np.zeros(len(names), np.int64)
        pair[gram] = sentence[position] % count
        matched[n] = np.bincount(pair, shared, count)
        # Only a shared n-gram can start a longer shared one.
        extends = (shared[gram] > 0) & (position + n + 1 < ends[sentence[position]])
        position, prefix = position[extends], gram[extends]
    return matched


def _tokenise_pairs(candidates: Sequence[str], references: Sequence[str]) -> tuple[Tokenised, Indices, Indices]:
    position: dict[str, int] = {}
    first, second = (
        np.array([position.setdefault(text, len(position)) for text in side], np.int64)
        for side in (candidates, references)
    )
    return tokenise(position), first, second


def pair_bleu(candidates: Sequence[str], references: Sequence[str], order: int = DEFAULT_ORDER) -> Scores:
    return sentence_bleu(*_tokenise_pairs(candidates, references), order)


def bleu_statistics(candidates: Sequence[str], references: Sequence[str]) -> Scores:
    """For each pair: its matched n-grams by order, the candidate's n-grams by order, and the reference's length."""
    texts, first, second = _tokenise_pairs(candidates, references)
    parts = [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(first), _PAIRS_AT_ONCE)]
    matched = np.hstack([_matched_ngrams(texts, first[part], second[part], DEFAULT_ORDER) for part in parts])
    totals = np.maximum(texts.lengths[first] - np.arange(DEFAULT_ORDER)[:, None], 0)
    return np.vstack([matched, totals, texts.lengths[second]]).T


def corpus_bleu(sums: Scores) -> Scores:
    """From summed statistics along the last axis. Each order with no match gets half the last one's credit."""
    matched, totals, reference_length = sums[..., :DEFAULT_ORDER], sums[..., DEFAULT_ORDER:-1], sums[..., -1]
    with np.errstate(divide="ignore", invalid="ignore"):
        precisions = np.where(matched > 0, matched, 0.5 ** (matched <= 0).cumsum(axis=-1)) / totals
        bleu = np.exp(np.log(precisions).mean(axis=-1) + np.minimum(0, 1 - reference_length / totals[..., 0]))
    return np.where((matched[..., 0] > 0) & (totals[..., -1] > 0), bleu, 0)

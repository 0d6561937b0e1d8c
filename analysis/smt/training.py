"""A phrase table with the four standard scores (Koehn, Och and Marcu, 2003)."""

from collections.abc import Iterable, Iterator

import numpy as np

from parapivot.analysis.phrases.mining import extraction
from parapivot.analysis.phrases.mining.alignment import with_links
from parapivot.analysis.phrases.mining.extraction import Positions, Spans
from parapivot.analysis.phrases.mining.miner import SHARD_SIZE
from parapivot.analysis.smt.tables import Entry, escape
from parapivot.basics.arrays import Indices, Scores
from parapivot.basics.errors import InputError
from parapivot.store.analysis.mined import SentencePair

_ENTRIES_AT_ONCE = 100_000


def take_pairs(pairs: Iterable[SentencePair], longest: int) -> list[SentencePair]:
    """Training is done in memory."""
    taken, room = [], SHARD_SIZE // longest
    for pair in pairs:
        taken.append(pair)
        room -= pair.source.count(" ") + pair.pivot.count(" ") + 2
        if room < 0:
            raise InputError(f"That is over {SHARD_SIZE // longest:,} tokens, the limit. Train such a table in Moses.")
    if not taken:
        raise InputError("There are no sentence pairs to train on.")
    return taken


def train_table(pairs: list[SentencePair], longest: int, aligned: bool = False) -> Iterator[Entry]:
    """In Moses' order: p(source|target), its lexical weight, p(target|source), and its lexical weight."""
    text, vocabularies = extraction.link_up(pairs if aligned else with_links(pairs))
    spans = extraction.consistent_spans(text, longest)
    sources, targets, seen = extraction.number_pairs(text, spans, longest)
    distinct, places, counts = np.unique(seen, return_inverse=True, return_counts=True)
    source, target = extraction.unpack(distinct)
    sides = [(text.source, text.link_source), (text.pivot, text.link_pivot)]
    columns = []
    for side, given in enumerate((target, source)):
        # A pair that was linked in several ways takes its best weight.
        lexical = np.zeros(len(distinct))
        np.maximum.at(lexical, places, _products(_word_weights(*sides[side], *sides[1 - side]), spans[side]))
        columns += [counts / np.bincount(given, counts)[given], lexical]
    scores = np.column_stack(columns)
    for start in range(0, len(distinct), _ENTRIES_AT_ONCE):
        part = slice(start, start + _ENTRIES_AT_ONCE)
        phrases = vocabularies[0].texts(sources[source[part]]), vocabularies[1].texts(targets[target[part]])
        yield from map(Entry, *(map(escape, side) for side in phrases), map(tuple, scores[part].tolist()))


def _word_weights(tokens: Positions, linked: Indices, others: Positions, other_linked: Indices) -> Scores:
    """For each token, the mean of w(token|other) over its links, or w(token|NULL) if it has none."""
    alone, others_alone = (
        np.flatnonzero((np.bincount(links, minlength=len(side)) == 0) & (side != 0))
        for links, side in ((linked, tokens), (other_linked, others))
    )
    positions = np.concatenate([linked, alone])
    # Token number 0 serves as NULL.
    given = np.concatenate([others[other_linked], np.zeros(len(alone), np.int32)])
    _, places, counts = np.unique(extraction.pack(tokens[positions], given), return_inverse=True, return_counts=True)
    weights = counts[places] / np.bincount(np.concatenate([given, others[others_alone]]))[given]
    totals, links = (np.bincount(positions, each, len(tokens)) for each in (weights, None))
    return np.asarray(totals / np.maximum(links, 1))


def _products(values: Scores, spans: Spans) -> Scores:
    products = np.ones(len(spans.starts))
    for offset in range(spans.lengths.max(initial=0)):
        inside = spans.lengths > offset
        products[inside] *= values[spans.starts[inside] + offset]
    return products

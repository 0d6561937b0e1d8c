"""Structural paraphrases: the paraphrase probability between sequences of part-of-speech tags."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from parapivot.analysis.phrases.mining import extraction
from parapivot.analysis.phrases.table import PhraseTable
from parapivot.basics.arrays import Indices
from parapivot.basics.errors import InputError
from parapivot.store.analysis.mined import SentencePair, read_sentences

_USUAL_TAGGERS = {"en": "en_core_web_sm", "zh": "zh_core_web_sm"}
_EXAMPLES = 3
# When no pattern is asked for, the commonest with at least this many tags are shown.
_FEWEST_TAGS, _PATTERNS_SHOWN = 3, 10


def tagged_sentences(table: PhraseTable, tagger: str | None, most: int) -> list[SentencePair]:
    """The first sentences of the corpora that came with tags, or else of all of them, tagged by spaCy."""
    tagged = [] if tagger else [each for each in table.corpora if next(read_sentences(table.store, each)).tags]
    # Two languages' phrases must not meet because they are spelt alike.
    pairs = (
        pair._replace(pivot=corpus.pivot + pair.pivot.replace(" ", f" {corpus.pivot}"))
        for corpus in tagged or table.corpora
        for pair in read_sentences(table.store, corpus)
    )
    first = list(islice(pairs, most))
    name = tagger or _USUAL_TAGGERS.get(table.language, f"{table.language}_core_news_sm")
    return first if tagged else list(_tag(first, name))


def _tag(pairs: Sequence[SentencePair], name: str) -> Iterator[SentencePair]:
    try:
        import spacy

        pipeline = spacy.load(name, exclude=["parser", "ner", "lemmatizer"])
    except (ImportError, OSError):
        raise InputError(
            f"The text has no tags, and spaCy's {name} is not installed. Mine text written as word|TAG, name another "
            f"pipeline with --tagger, or run: pip install spacy && python -m spacy download {name}"
        ) from None
    documents = (spacy.tokens.Doc(pipeline.vocab, words=pair.source.split()) for pair in pairs)
    for pair, document in zip(pairs, pipeline.pipe(documents), strict=True):
        yield pair._replace(tags=" ".join(token.tag_ or token.pos_ or "X" for token in document))


class Patterns:
    """p(t2|t1) is the sum over pivot phrases f of p(f|t1) p(t2|f), without the paths that keep the same words."""

    def __init__(self, pairs: Sequence[SentencePair], longest: int) -> None:
        text, (self._words, _) = extraction.link_up(pairs)
        vocabulary, tags = extraction.encode(pair.tags for pair in pairs)
        spans = extraction.consistent_spans(text, longest)
        self._phrases, _, seen = extraction.number_pairs(text, spans, longest)
        keys, self._pattern = extraction.number_phrases(tags, spans[0], longest)
        self._phrase, self._pivot = extraction.unpack(seen)
        self._names = vocabulary.texts(keys)
        self._pivot_totals, self._pattern_totals = np.bincount(self._pivot), np.bincount(self._pattern)

    def commonest(self) -> list[str]:
        in_order = map(self._names.__getitem__, np.argsort(-self._pattern_totals, kind="stable").tolist())
        of_words = (name for name in in_order if all(tag[0].isalpha() for tag in name.split()))
        return list(islice((name for name in of_words if len(name.split()) >= _FEWEST_TAGS), _PATTERNS_SHOWN))

    def paraphrases(self, pattern: str, top: int) -> list[dict[str, Any]]:
        name = " ".join(pattern.split())
        name = name if name in self._names else name.upper()
        if name not in self._names:
            return []
        index = self._names.index(name)
        own = np.flatnonzero(self._pattern == index)
        others = np.flatnonzero(np.isin(self._pivot, self._pivot[own]) & (self._pattern != index))
        # Rows are the pattern's phrases, and columns the distinct pairs of another pattern and a phrase.
        ends, columns = np.unique(extraction.pack(self._pattern[others], self._phrase[others]), return_inverse=True)
        there = self._matrix(np.full(len(own), 1 / len(own)), self._phrase[own], self._pivot[own], len(self._phrases))
        back = self._matrix(1 / self._pivot_totals[self._pivot[others]], columns, self._pivot[others], len(ends))
        paths = (there @ back.T).tocoo()
        patterns, phrases = extraction.unpack(ends[paths.col])
        mass = np.where(paths.row == phrases, 0, paths.data)
        totals = np.bincount(patterns, mass)
        rows = []
        for other in np.argsort(-totals, kind="stable")[: min(top, np.count_nonzero(totals))].tolist():
            among = np.flatnonzero((patterns == other) & (mass > 0))
            best = among[np.argsort(-mass[among], kind="stable")[:_EXAMPLES]]
            examples = zip(
                *(self._words.texts(self._phrases[side[best]]) for side in (paths.row, phrases)), strict=True
            )
            row = {"pattern": name, "paraphrase": self._names[other], "probability": float(totals[other])}
            rows.append(row | {"count": len(own), "examples": [f"{a} → {b}" for a, b in examples]})
        return rows

    def _matrix(self, values: Iterable[float], rows: Indices, pivots: Indices, height: int) -> Any:
        return csr_array((values, (rows, pivots)), (height, len(self._pivot_totals)))

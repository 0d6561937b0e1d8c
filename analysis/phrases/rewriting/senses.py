"""Narrowing a phrase to the sense that it has in one sentence, by narrowing its pivot phrases."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from parapivot.analysis.phrases.mining.links import split_links
from parapivot.analysis.phrases.table import PhraseTable, Query
from parapivot.store.analysis.mined import SentencePair, find_sentences
from parapivot.store.corpora import CORPUS_SHIFT

# The phrase's usual pivot phrases weigh as much as this many sightings beside the same neighbour.
_PRIOR_SIGHTINGS = 2


@dataclass(frozen=True)
class Occurrence:
    """A phrase in a sentence of lower-case tokens."""

    tokens: tuple[str, ...]
    start: int
    end: int

    @property
    def phrase(self) -> str:
        return " ".join(self.tokens[self.start : self.end])

    def with_neighbours(self) -> list[str]:
        spans = (self.start - 1, self.end), (self.start, self.end + 1)
        return [" ".join(self.tokens[a:b]) for a, b in spans if a >= 0 and b <= len(self.tokens)]


def narrow(table: PhraseTable, occurrences: Sequence[Occurrence], queries: Mapping[str, Query]) -> list[Query]:
    """To the aligned pivot phrase where the sentence was mined; else towards those seen beside its neighbours."""
    sentences = [" ".join(each.tokens) for each in occurrences]
    mined = [find_sentences(table.store, corpus, sentences) for corpus in table.corpora]
    longer = table.queries(phrase for each in occurrences for phrase in each.with_neighbours())
    texts = table.pivot_texts(
        key for query in (*queries.values(), *longer.values()) for own in query.translations for key in own
    )
    narrowed = []
    for occurrence, sentence in zip(occurrences, sentences, strict=True):
        query = queries[occurrence.phrase]
        by_text = {(key >> CORPUS_SHIFT, texts[key]): key for own in query.translations for key in own}
        aligned = Counter(
            key
            for corpus, found in zip(table.corpora, mined, strict=True)
            for pair in found.get(sentence, ())
            if (key := by_text.get((corpus.id, _aligned_phrase(occurrence, pair))))
        )
        sightings: dict[int, float] = dict(aligned)
        if not aligned:
            sightings = {key: _PRIOR_SIGHTINGS * share for key, share in query.pivot_probabilities().items()}
            for phrase in occurrence.with_neighbours():
                if phrase in longer:
                    for own in longer[phrase].translations:
                        for key, count in own.items():
                            inside = {by_text.get((key >> CORPUS_SHIFT, part)) for part in _parts(texts[key])}
                            if options := sorted(filter(None, inside)):
                                sightings[max(options, key=query.count_of)] += count
        total = sum(sightings.values())
        narrowed.append(replace(query, sense={key: count / total for key, count in sightings.items()}))
    return narrowed


def _aligned_phrase(occurrence: Occurrence, pair: SentencePair) -> str:
    if tuple(pair.source.lower().split()) != occurrence.tokens:
        return ""
    linked = [j for i, j in split_links(pair.links) if occurrence.start <= i < occurrence.end]
    return " ".join(pair.pivot.lower().split()[min(linked) : max(linked) + 1]) if linked else ""


def _parts(phrase: str) -> list[str]:
    words = phrase.split()
    return [" ".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)]

"""Paraphrase probabilities from the stored counts: p(e2|e1) is the sum over pivot phrases f of p(f|e1) p(e2|f)."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from parapivot.analysis.phrases.tokens import Tokeniser, normalise
from parapivot.basics.arrays import Indices, Scores
from parapivot.store.analysis import phrase_counts
from parapivot.store.analysis.mined import MinedCorpus, read_sentences
from parapivot.store.corpora import CORPUS_SHIFT
from parapivot.store.database import Store

# How often a phrase was seen with each pivot phrase, by the pivot phrase's id.
Translations = dict[int, int]
_SENTENCES_READ_FOR_CASE = 20_000
_LIST_ENTRY = np.dtype([("place", "<u4"), ("count", "<u4")])


@dataclass(frozen=True)
class Query:
    phrase: str
    # An entry for each corpus that contains the phrase.
    translations: Sequence[Translations]
    # p(f|e1) in place of the counts' own, where a context has narrowed the phrase's sense.
    sense: Mapping[int, float] | None = None

    def count_of(self, pivot_id: int) -> int:
        return sum(counts.get(pivot_id, 0) for counts in self.translations)

    def pivot_probabilities(self) -> Mapping[int, float]:
        if self.sense is not None:
            return self.sense
        totals = [sum(counts.values()) * len(self.translations) for counts in self.translations]
        return {key: n / total for own, total in zip(self.translations, totals, strict=True) for key, n in own.items()}


class Candidate(NamedTuple):
    phrase: str
    paraphrase: str
    probability: float
    # p(e1|e2), as a mean over the same corpora.
    backward: float
    shared_pivots: int
    phrase_count: int
    # Each shared pivot phrase's id and its part of the probability, where they were asked for.
    pivots: Sequence[tuple[int, float]] = ()

    @property
    def only_adds_or_drops_words(self) -> bool:
        first, second = f" {self.phrase} ", f" {self.paraphrase} "
        return first in second or second in first


class PhraseTable:
    def __init__(self, store: Store, corpora: Sequence[MinedCorpus]) -> None:
        self.store, self.corpora, self.language = store, corpora, corpora[0].language
        self.longest = max(corpus.longest for corpus in corpora)
        self.tokeniser = Tokeniser(self.language)

    def queries(self, wanted: Iterable[str]) -> dict[str, Query]:
        """For each tokenised, lower-case phrase that a corpus contains."""
        found: dict[str, list[Translations]] = {}
        distinct = list(dict.fromkeys(wanted))
        for corpus in self.corpora:
            own: dict[str, Translations] = {}
            for phrase, pivot_id, count in phrase_counts.translations(self.store, corpus, distinct):
                own.setdefault(phrase, {})[pivot_id] = count
            for phrase, counts in own.items():
                found.setdefault(phrase, []).append(counts)
        return {phrase: Query(phrase, found[phrase]) for phrase in distinct if phrase in found}

    def queries_as_typed(self, typed: Collection[str]) -> dict[str, Query]:
        """A corpus that came tokenised may have kept whole what we would cut."""
        forms = {each: [self.tokeniser(each).lower(), normalise(each).lower()] for each in typed}
        known = self.queries(form for own in forms.values() for form in own)
        return {each: known[form] for each, own in forms.items() for form in reversed(own) if form in known}

    def pivot_texts(self, ids: Iterable[int]) -> dict[int, str]:
        return phrase_counts.pivot_texts(self.store, ids)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """How the corpora's first sentences write each word, where no sentence's start gives it a capital."""
        seen: Counter[str] = Counter()
        for corpus in self.corpora:
            for pair in islice(read_sentences(self.store, corpus), _SENTENCES_READ_FOR_CASE):
                seen.update(pair.source.split()[pair.source[0].isupper() :])
        capitalised = {word.lower(): word for word, count in seen.items() if count > 2 * seen[word.lower()]}
        return {word.lower(): word.lower() for word in seen} | capitalised

    def corpus_of(self, pivot_id: int) -> MinedCorpus:
        return next(corpus for corpus in self.corpora if pivot_id in corpus.ids)

    def paraphrases(
        self,
        queries: Sequence[Query],
        most: int | None = None,
        least: float = 0,
        among: Sequence[Collection[str]] | None = None,
        explain: bool = False,
    ) -> list[list[Candidate]]:
        """For each query, its `most` likeliest paraphrases of at least that probability, or only those named."""
        needed = (key for query in queries for key in query.pivot_probabilities())
        lists = {
            key: np.frombuffer(packed, _LIST_ENTRY) for key, packed in phrase_counts.packed_lists(self.store, needed)
        }
        reached = [_Reached(query, lists) for query in queries]
        if among is None:
            likeliest = [each.likeliest(most, least) for each in reached]
            texts = phrase_counts.phrase_texts(self.store, (key for own in likeliest for key in own))
            among = [{texts[key] for key in own} for own in likeliest]
        # A text has an id of its own in each corpus.
        places: dict[str, list[tuple[int, int]]] = {}
        for corpus in self.corpora:
            for text, key, total in phrase_counts.ids_and_totals(self.store, corpus, set().union(*among)):
                places.setdefault(text, []).append((key, total))
        found = []
        for each, wanted in zip(reached, among, strict=True):
            own = each.describe({text: places[text] for text in wanted if text in places}, explain)
            own.sort(key=lambda candidate: (-candidate.probability, candidate.paraphrase))
            found.append([candidate for candidate in own if candidate.probability >= least][:most])
        return found


def pack_lists(pivot_ids: Indices, places: Indices, counts: Indices) -> tuple[list[int], list[bytes]]:
    """Rows of `pivot_lists`, from pairs in the order of their pivot phrases."""
    distinct, starts, sizes = np.unique(pivot_ids, return_index=True, return_counts=True)
    packed, shared = np.column_stack([places, counts]).astype("<u4").tobytes(), sizes > 1
    bounds = zip(*(np.array([starts, starts + sizes])[:, shared] * _LIST_ENTRY.itemsize).tolist(), strict=True)
    return distinct[shared].tolist(), [packed[start:end] for start, end in bounds]


class _Reached:
    """The paths from a phrase, through its pivot phrases, to other phrases."""

    def __init__(self, query: Query, lists: Mapping[int, Any]) -> None:
        self._query, self._lists = query, lists
        self._weights = {key: weight for key, weight in query.pivot_probabilities().items() if key in lists}

    def _paths(self) -> tuple[Indices, Indices, Scores]:
        """For each: its pivot phrase's position, the id it ends at, and p(e2|f)."""
        entries = np.frombuffer(b"".join([self._lists[key].data for key in self._weights]), _LIST_ENTRY)
        pivots = np.repeat(np.arange(len(self._weights)), [len(self._lists[key]) for key in self._weights])
        ends = (np.array(list(self._weights), np.int64) >> CORPUS_SHIFT << CORPUS_SHIFT)[pivots] + entries["place"]
        counts = entries["count"].astype(np.float64)
        return pivots, ends, counts / np.bincount(pivots, counts)[pivots]

    def likeliest(self, most: int | None, least: float) -> list[int]:
        """The ends that may be among the likeliest. A mean reaches a floor only if one corpus gives its share."""
        if not self._weights:
            return []
        pivots, ends, onward = self._paths()
        ids, groups = np.unique(ends, return_inverse=True)
        parts = np.bincount(groups, np.array(list(self._weights.values()))[pivots] * onward)
        corpora = [parts[ids >> CORPUS_SHIFT == corpus] for corpus in {key >> CORPUS_SHIFT for key in self._weights}]
        # One more than `most`, since the phrase itself is among them.
        floor = max([least, *(np.sort(own)[-most - 1] for own in corpora if most and len(own) > most)])
        return list(ids[parts >= floor / len(corpora) * (1 - 1e-9)].tolist())

    def describe(self, places: Mapping[str, Sequence[tuple[int, int]]], explain: bool) -> list[Candidate]:
        query, pivot_ids = self._query, list(self._weights)
        texts = sorted(places.keys() - {query.phrase})
        if not texts or not pivot_ids:
            return []
        ids, totals, rows = np.array(
            sorted((*place, row) for row, text in enumerate(texts) for place in places[text])
        ).T
        pivots, ends, onward = self._paths()
        wanted = np.isin(ends, ids)
        pivots, onward, at = pivots[wanted], onward[wanted], ids.searchsorted(ends[wanted])
        own_counts = np.array(list(map(query.count_of, pivot_ids)))[pivots]
        parts = np.array(list(self._weights.values()))[pivots] * onward
        back = own_counts * onward / totals[at] / len(query.translations)
        sums = [np.bincount(rows[at], each, len(texts)).tolist() for each in (parts, back, None)]
        behind: list[list[tuple[int, float]]] = [[] for _ in texts]
        if explain:
            for path in np.argsort(-parts, kind="stable").tolist():
                behind[rows[at[path]]].append((pivot_ids[pivots[path]], float(parts[path])))
        total = sum(sum(own.values()) for own in query.translations)
        return [
            Candidate(query.phrase, text, forward, backward, shared, total, own)
            for text, forward, backward, shared, own in zip(texts, *sums, behind, strict=True)
            if shared
        ]

"""Paraphrases in context: a sentence with one phrase replaced, ranked under the talk's conditions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from parapivot.analysis.judging.rules.pair import check_wording
from parapivot.analysis.phrases.quality import PhraseRater
from parapivot.analysis.phrases.rewriting.language_models import SentenceScorer
from parapivot.analysis.phrases.rewriting.senses import Occurrence, narrow
from parapivot.analysis.phrases.table import Candidate, PhraseTable
from parapivot.analysis.phrases.tokens import join_tokens
from parapivot.basics.records import Utterance
from parapivot.text.protection import protected_spans
from parapivot.text.sentences import has_letters
from parapivot.text.wording import plain_form

_CANDIDATES_PER_PHRASE, _LEAST_PROBABILITY = 10, 0.005
# The language model reads this many of a sentence's best rewrites, or twice as many as are wanted.
_RERANKED = 24
# With our score the model only breaks near ties, since its logarithms range ten times as widely.
_MODEL_WEIGHT_BESIDE_SCORE = 0.1
# "salaries" for "salary" is rated highly out of context, and is seldom grammatical in one.
_FOR_A_NEW_ENDING = 0.5


@dataclass(frozen=True)
class Site:
    """A place in an utterance's text that may be rewritten."""

    utterance: Utterance
    start: int
    end: int
    occurrence: Occurrence

    def with_phrase(self, tokens: str, spellings: Mapping[str, str]) -> str:
        """Mined phrases are in lower case, so a word takes its case from the text, or else from the corpora."""
        text, old = self.utterance.text, self.utterance.text[self.start : self.end]
        opens = self.occurrence.start == 0 or self.occurrence.tokens[self.occurrence.start - 1] in ".?!"
        spelt = {word.lower(): word for word in old.split()[opens:]}
        new = join_tokens(spelt.get(token) or spellings.get(token, token) for token in tokens.split())
        if old.isupper() and len(old) > 3:
            new = new.upper()
        elif opens and old[0].isupper():
            new = new[0].upper() + new[1:]
        return text[: self.start] + new + text[self.end :]


class Rewrite(NamedTuple):
    text: str
    candidate: Candidate
    # What it is ranked by: the probability or our score, times the language model's ratio if there is one.
    score: float


@dataclass(frozen=True)
class Rewriter:
    table: PhraseTable
    rater: PhraseRater
    by_probability: bool = False
    sense: bool = True
    language_model: SentenceScorer | None = None

    def sites(self, utterance: Utterance) -> Iterator[Site]:
        """Spans of whole words that touch no entity, placeholder, address, number or punctuation."""
        text, spans = utterance.text, self.table.tokeniser.spans(utterance.text)
        tokens, protected = tuple(self.table.tokeniser(text).lower().split()), protected_spans(utterance)
        if len(tokens) != len(spans):
            return
        free = [
            has_letters(token)
            and not any(map(str.isdigit, token))
            and not any(a < end and start < b for a, b in protected)
            for token, (start, end) in zip(tokens, spans, strict=True)
        ]
        joined = [n > 0 and (tokens[n].startswith("'") or tokens[n - 1].endswith("'")) for n in range(len(tokens))]
        joined = [is_joined and free[n] and free[n - 1] for n, is_joined in enumerate(joined)] + [False]
        for first in range(len(tokens)):
            for last in range(first, min(first + self.table.longest, len(tokens))):
                if not free[last] or joined[first]:
                    break
                if not joined[last + 1]:
                    yield Site(utterance, spans[first][0], spans[last][1], Occurrence(tokens, first, last + 1))

    def rewrite(self, utterances: Sequence[Utterance], top: int) -> list[list[Rewrite]]:
        """Each utterance's best rewrites that pass the checks of wording."""
        sites = [
            (position, site)
            for position, utterance in enumerate(utterances)
            for site in self.sites(utterance)
            if not all(map(self.rater.is_function_word, site.occurrence.phrase.split()))
        ]
        pools: list[list[Rewrite]] = [[] for _ in utterances]
        for (position, _), options in zip(sites, self.options([site for _, site in sites]), strict=True):
            pools[position] += options
        pools = [self._sound(each, pool, max(_RERANKED, 2 * top)) for each, pool in zip(utterances, pools, strict=True)]
        return [_varied(pool, top) for pool in self.rerank([each.text for each in utterances], pools)]

    def options(self, sites: Sequence[Site]) -> list[list[Rewrite]]:
        """Each site's rewrites, before any language model has read them."""
        queries = self.table.queries(site.occurrence.phrase for site in sites)
        known = [site for site in sites if site.occurrence.phrase in queries]
        occurrences = [site.occurrence for site in known]
        asked = narrow(self.table, occurrences, queries) if self.sense else [queries[o.phrase] for o in occurrences]
        keys = [(query.phrase, *(query.sense or {}).items()) for query in asked]
        distinct = dict(zip(keys, asked, strict=True))
        found = self.table.paraphrases(list(distinct.values()), _CANDIDATES_PER_PHRASE, _LEAST_PROBABILITY)
        flat = [(key, each) for key, own in zip(distinct, found, strict=True) for each in own]
        candidates = [each for _, each in flat]
        scores = [each.probability for each in candidates] if self.by_probability else self._score(candidates)
        scored = defaultdict(list)
        for (key, each), score in zip(flat, scores, strict=True):
            scored[key].append((each, float(score)))
        own_keys = iter(keys)
        return [
            [
                Rewrite(site.with_phrase(each.paraphrase, self.table.spellings), each, score)
                for each, score in scored[next(own_keys)]
            ]
            if site.occurrence.phrase in queries
            else []
            for site in sites
        ]

    def rerank(self, originals: Sequence[str], pools: Sequence[Sequence[Rewrite]]) -> list[list[Rewrite]]:
        """Best first."""
        if self.language_model:
            texts = list({*originals, *(each.text for pool in pools for each in pool)})
            likelihood = dict(zip(texts, self.language_model.log_probabilities(texts), strict=True))
            weight = 1 if self.by_probability else _MODEL_WEIGHT_BESIDE_SCORE
            # Our score gives no credit for beating the original, which dropping a word always does.
            most = 100 if self.by_probability else 0
            pools = [
                [
                    each._replace(
                        score=each.score * math.exp(weight * min(likelihood[each.text] - likelihood[text], most))
                    )
                    for each in pool
                ]
                for text, pool in zip(originals, pools, strict=True)
            ]
        return [sorted(pool, key=lambda each: (-each.score, each.text)) for pool in pools]

    def _score(self, candidates: Sequence[Candidate]) -> list[float]:
        scores = self.rater.score(candidates).tolist()
        return [
            score * _FOR_A_NEW_ENDING ** _changes_an_ending(each)
            for score, each in zip(scores, candidates, strict=True)
        ]

    def _sound(self, utterance: Utterance, pool: list[Rewrite], most: int) -> list[Rewrite]:
        language, kept, seen = self.table.language, list[Rewrite](), set[str]()
        for each in sorted(pool, key=lambda each: (-each.score, each.text)):
            if (form := plain_form(each.text)) not in seen and len(kept) < most:
                seen.add(form)
                if check_wording(utterance, each.text, language, language) is None:
                    kept.append(each)
        return kept


def _changes_an_ending(candidate: Candidate) -> bool:
    before, after = set(candidate.phrase.split()), set(candidate.paraphrase.split())
    return bool({word[:4] for word in before - after} & {word[:4] for word in after - before})


def _varied(ranked: Sequence[Rewrite], top: int) -> list[Rewrite]:
    """One phrase is replaced a third time only if nothing else is left."""
    uses: dict[str, int] = defaultdict(int)
    repeats = []
    for each in ranked:
        uses[each.candidate.phrase] += 1
        repeats.append(uses[each.candidate.phrase] > 2)
    chosen = sorted(range(len(ranked)), key=repeats.__getitem__)[:top]
    return [ranked[index] for index in sorted(chosen)]

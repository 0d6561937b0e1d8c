"""How good a paraphrase is out of context, as people would rate it, from 0 to 1."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from parapivot.analysis.phrases.table import Candidate
from parapivot.analysis.phrases.tokens import join_tokens
from parapivot.basics.arrays import Scores
from parapivot.models.onnx.encoder import Encoder, default_model
from parapivot.models.onnx.entailment import CONTRADICTS, ENTAILS, Entailment
from parapivot.models.onnx.entailment import MODEL as ENTAILMENT_MODEL
from parapivot.text.frequencies import FUNCTION_WORD, word_list
from parapivot.text.sentences import has_letters

# A logistic model of the features below, fitted by `python -m benchmarks.phrase_quality fit`.
_WEIGHTS_WITH_ENTAILMENT = (0.271, 0.043, -0.106, -0.213, -0.077, 2.62, 0.523, 0.086)
_WEIGHTS = (1.158, 0.043, -0.099, -0.313, -0.027, 3.088)
_WEIGHTS_WITHOUT_MEANING = (2.542, 0.071, -0.146, -0.19, -0.064)
# Zipf frequencies: of the rarest listed word, and where there is no list.
_RARE_WORD, _UNKNOWN = 3.0, 5.0
# Extraction pads phrases with unlinked words. Rated pairs hold too few of those to learn from, so these are rules.
_PER_FLAW, _PER_UNLIKE_END = 0.5, 0.8


class PhraseRater:
    def __init__(self, language: str, model: str | None = None, meaning: bool = True, entailment: bool = True) -> None:
        model = model or default_model(language)
        self.encoder = Encoder(model) if model and meaning else None
        self._entailment = Entailment(ENTAILMENT_MODEL) if entailment and self.encoder and language == "en" else None
        self.identity = self.encoder and self.encoder.identity
        self._words = word_list(language, "small")
        self._commonness = cache(self._work_out_commonness)

    def score(self, candidates: Sequence[Candidate]) -> Scores:
        if not candidates:
            return np.zeros(0)
        weights = (
            _WEIGHTS_WITH_ENTAILMENT if self._entailment else _WEIGHTS if self.encoder else _WEIGHTS_WITHOUT_MEANING
        )
        rules = [_PER_FLAW ** self._flaws(each) * _PER_UNLIKE_END ** self.unlike_ends(each) for each in candidates]
        return np.asarray(rules / (1 + np.exp(-self.features(candidates) @ weights)))

    def features(self, candidates: Sequence[Candidate]) -> Scores:
        """A constant; both directions' probabilities; how common the phrase is, in the corpora and in the language."""
        rows = np.array(
            [
                (
                    1,
                    math.log(each.probability * each.backward),
                    math.log(each.phrase_count),
                    max(min(map(self._commonness, text.split())) for text in each[:2]),
                    self.unlike_ends(each),
                )
                for each in candidates
            ]
        )
        if not self.encoder:
            return rows
        pairs = [(join_tokens([each.phrase]), join_tokens([each.paraphrase])) for each in candidates]
        rows = np.column_stack([rows, self.cosines(pairs)])
        if not self._entailment:
            return rows
        forward, back = np.split(np.exp(self._entailment.classify([*pairs, *((b, a) for a, b in pairs)])), 2)
        return np.column_stack([rows, (forward + back)[:, [ENTAILS, CONTRADICTS]]])

    def cosines(self, pairs: Sequence[tuple[str, str]]) -> Scores:
        assert self.encoder
        rows = {text: row for row, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair))}
        vectors = self.encoder.encode(list(rows))
        first, second = np.array([[rows[text] for text in pair] for pair in pairs]).T
        return np.asarray(np.einsum("ij,ij->i", vectors[first], vectors[second]), np.float64)

    def is_function_word(self, token: str) -> bool:
        return self._commonness(token) >= FUNCTION_WORD

    def _work_out_commonness(self, token: str) -> float:
        if not has_letters(token) or "'" in token:
            return FUNCTION_WORD
        return max(self._words.zipf(token), _RARE_WORD) if self._words else _UNKNOWN

    def unlike_ends(self, candidate: Candidate) -> int:
        """At how many of its ends only one of the two has a function word."""
        first, second = candidate.phrase.split(), candidate.paraphrase.split()
        return sum(self.is_function_word(first[end]) != self.is_function_word(second[end]) for end in (0, -1))

    @staticmethod
    def _flaws(candidate: Candidate) -> int:
        marks = [[token for token in text.split() if not has_letters(token)] for text in candidate[:2]]
        return candidate.only_adds_or_drops_words + (marks[0] != marks[1])

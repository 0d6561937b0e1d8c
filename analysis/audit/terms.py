"""The words that set some texts apart from others."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from parapivot.text.frequencies import word_list
from parapivot.text.languages import without_variant
from parapivot.text.sentences import WRITTEN_WITHOUT_SPACES
from parapivot.text.wording import UNSPACED, words

# From this Zipf frequency, a word says nothing about a subject.
_COMMON_WORD = 5.9
_LEAST_SHARE_OF_THE_BEST = 0.15
# A negated English verb goes whole, since "don" and "isn" would look rare.
_APOSTROPHE = re.compile(r"\b\w+n['’]t\b|['’](?:(?:ve|re|ll)\b)?", re.IGNORECASE)
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]{{3,}}")


class Terms:
    def __init__(self, texts: Iterable[str], language: str) -> None:
        """`texts` are the background, against which a word is usual or telling."""
        self._language, self._background, self._total = language, Counter[str](), 0
        for text in texts:
            self._background.update(self.of(text))
            self._total += 1

    def of(self, text: str) -> list[str]:
        """Each term once. In a language without spaces, pairs of characters stand for words."""
        found = words(_APOSTROPHE.sub(" ", text))
        if without_variant(self._language) in WRITTEN_WITHOUT_SPACES:
            found = [part for word in found for part in _pairs(word)]
        common = word_list(self._language, "small")
        return [
            word
            for word in dict.fromkeys(found)
            if len(word) > 1 and not any(map(str.isdigit, word)) and common.zipf(word) < _COMMON_WORD
        ]

    def weights(self, texts: Sequence[str]) -> dict[str, float]:
        """A term weighs much if many of these texts have it and few others do."""
        counts = Counter(term for text in texts for term in self.of(text))
        return {
            term: count / len(texts) * math.log(count / len(texts) * (self._total + 1) / max(self._background[term], 1))
            for term, count in counts.items()
            if count >= min(2, len(texts))
        }

    @staticmethod
    def best(weights: Mapping[str, float], most: int) -> tuple[str, ...]:
        least = _LEAST_SHARE_OF_THE_BEST * max([0, *weights.values()])
        telling = (term for term, weight in weights.items() if weight > least)
        return tuple(sorted(telling, key=lambda term: (-weights[term], term))[:most])


def _pairs(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(len(word) - 1)] if _UNSPACED_RUN.search(word) else [word]

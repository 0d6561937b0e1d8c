"""The words that set some texts apart from others."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from parapivot.text.frequencies import word_list
from parapivot.text.sentences import WRITTEN_WITHOUT_SPACES
from parapivot.text.wording import UNSPACED, words

# From this Zipf frequency, a word says nothing about a subject.
_COMMON_WORD = 5.9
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
        found = words(text)
        if self._language.split("-")[0] in WRITTEN_WITHOUT_SPACES:
            found = [part for word in found for part in _pairs(word)]
        common = word_list(self._language, "small")
        return [
            word
            for word in dict.fromkeys(found)
            if len(word) > 1 and not any(map(str.isdigit, word)) and common.zipf(word) < _COMMON_WORD
        ]

    def telling(self, texts: Iterable[str], most: int, among: Iterable[str] | None = None) -> list[str]:
        """The terms that many of these texts have and few others do. With `among`, only its terms are given."""
        own = [self.of(text) for text in texts]
        counts, allowed = Counter(term for each in own for term in each), None if among is None else set(among)

        def weight(term: str) -> float:
            share = counts[term] / len(own)
            return share * math.log(share * (self._total + 1) / max(self._background[term], 1))

        usable = [term for term in counts if counts[term] >= min(2, len(own)) and (allowed is None or term in allowed)]
        return sorted((term for term in usable if weight(term) > 0), key=lambda term: (-weight(term), term))[:most]


def _pairs(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(len(word) - 1)] if _UNSPACED_RUN.search(word) else [word]

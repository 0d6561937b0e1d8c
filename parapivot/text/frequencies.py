"""How common a word is in its language."""

import math
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

from parapivot.text.languages import without_variant
from parapivot.text.sentences import WRITTEN_WITHOUT_SPACES
from parapivot.text.wording import text_key, words

# The Zipf frequency from which a word is an article, a preposition or the like.
FUNCTION_WORD = 6.3
_FEWEST_WORDS_TO_TELL = 20
# Enough of these settle it, without loading a word list.
_ENGLISH_MARKERS = frozenset(words("the to my you and of it for what how can this that with have be not please"))


class WordList:
    """Kept as sorted hashes, since a dictionary for each of many pivots would take gigabytes. It may be empty."""

    def __init__(self, bands: Sequence[Sequence[str]]) -> None:
        """Each band's words are rarer than the last's by a hundredth of a Zipf unit, starting from 9."""
        import numpy as np

        hashes = np.fromiter(map(text_key, chain.from_iterable(bands)), np.int64)
        of_bands = [math.log10(10 ** (-band / 100)) + 9 for band in range(len(bands))]
        values = np.repeat(of_bands, list(map(len, bands)) or 0)
        order = np.argsort(hashes)
        self._hashes, self._values = array("q", hashes[order].tobytes()), array("d", values[order].tobytes())

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def zipf(self, word: str) -> float:
        """3 is once in a million words, and 4 ten times. 0 for a word that is not listed."""
        return self._find(text_key(word)) or self._find(text_key(word.removesuffix("'s")))

    def _find(self, key: int) -> float:
        place = bisect_right(self._hashes, key) - 1
        return self._values[place] if place >= 0 and self._hashes[place] == key else 0


@cache
def word_list(language: str, size: str = "best") -> WordList:
    import wordfreq

    path = wordfreq.available_languages(size).get(without_variant(language))
    return WordList(wordfreq.read_cBpack(path) if path and language not in WRITTEN_WITHOUT_SPACES else [])


def looks_foreign(texts: Iterable[str]) -> bool:
    """Whether texts are plainly not English: mostly in another script, or in words far commoner in another language."""
    found = [word for text in texts for word in words(text[:300]) if not any(map(str.isdigit, word))]
    if len(set(found)) < _FEWEST_WORDS_TO_TELL:
        return False
    if 2 * sum(word[0] >= "\u0370" for word in found) > len(found):
        return True
    if 8 * sum(word in _ENGLISH_MARKERS for word in found) > len(found):
        return False
    from wordfreq import available_languages

    def commonness(language: str) -> float:
        return sum(map(word_list(language, "small").zipf, found)) / len(found)

    english = commonness("en")
    return english < 4 and any(commonness(other) > english + 1 for other in available_languages("small"))

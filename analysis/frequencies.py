"""How common a word is in its language."""

import math
from functools import cache

from crawler.sentences import WRITTEN_WITHOUT_SPACES

# The Zipf frequency from which a word is an article, a preposition or the like.
FUNCTION_WORD = 6.3


@cache
def word_frequencies(language: str, wordlist: str = "best") -> dict[str, float] | None:
    import wordfreq

    code = language.split("-")[0]
    if language in WRITTEN_WITHOUT_SPACES or code not in wordfreq.available_languages():
        return None
    return dict(wordfreq.get_frequency_dict(code, wordlist))


def zipf(word: str, frequencies: dict[str, float]) -> float:
    """3 is once in a million words, and 4 ten times. 0 for a word that is not listed."""
    frequency = frequencies.get(word) or frequencies.get(word.removesuffix("'s"))
    return math.log10(frequency) + 9 if frequency else 0

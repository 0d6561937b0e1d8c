"""How common a word is in its language."""

import math
from collections.abc import Iterable
from functools import cache

from crawler.sentences import WRITTEN_WITHOUT_SPACES
from crawler.wording import words

# The Zipf frequency from which a word is an article, a preposition or the like.
FUNCTION_WORD = 6.3
_FEWEST_WORDS_TO_TELL = 20
# Enough of these settle it, without loading a word list.
_ENGLISH_MARKERS = frozenset(
    [
        "the",
        "to",
        "my",
        "you",
        "and",
        "of",
        "it",
        "for",
        "what",
        "how",
        "can",
        "this",
        "that",
        "with",
        "have",
        "be",
        "not",
        "please",
    ]
)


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
        frequencies = word_frequencies(language, "small") or {}
        return sum(zipf(word, frequencies) for word in found) / len(found)

    english = commonness("en")
    return english < 4 and any(commonness(other) > english + 1 for other in available_languages("small"))

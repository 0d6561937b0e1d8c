"""Words that do not belong to a text's language: English ones, and ones that nobody uses."""

import re
from collections.abc import Iterable
from functools import lru_cache

from parapivot.text.frequencies import word_list
from parapivot.text.protection import ADDRESS, PLACEHOLDER

# The lists of these languages reach down to rare words, so that a word which they lack is hardly a word.
FULLY_LISTED = frozenset(("ca", "cs", "de", "es", "fr", "it", "nb", "nl", "pl", "pt", "ru", "sv", "uk"))
_COMPOUNDING = ("de", "nb", "nl", "sv")
_LINKS = ("", "s", "n", "en", "e")
_SHORTEST_PART, _LONGEST_WORD = 3, 60
# Zipf frequencies: 3 is once in a million words, and 4 ten times.
_USUAL_PART, _TELLING_GAP = 3.0, 1.4
_WORD = re.compile(r"\b[^\W\d_]{2,}\b")


def spellings(texts: Iterable[str]) -> set[str]:
    """The texts' words in lower case. Placeholders and addresses are in no language, and are left out."""
    return {word for text in texts for word in _WORD.findall(PLACEHOLDER.sub(" ", ADDRESS.sub(" ", text)).casefold())}


def is_english(word: str, language: str) -> bool:
    """A loanword such as "playlist" is about as common in the language that borrowed it, and so passes."""
    english = word_list("en").zipf(word)
    return english >= _USUAL_PART and english - word_list(language).zipf(word) >= _TELLING_GAP


def is_invented(word: str, language: str) -> bool:
    return not word_list(language).zipf(word) and not (language in _COMPOUNDING and _is_compound(word, language))


@lru_cache(maxsize=4096)
def _is_compound(word: str, language: str) -> bool:
    if len(word) > _LONGEST_WORD:
        return False
    zipf = word_list(language).zipf
    for end in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        head, tail = word[:end], word[end:]
        # A verb's stem may be a part too, as in "Weckzeit".
        heads = {head.removesuffix(link) for link in _LINKS} | {f"{head}en"}
        if any(len(each) >= _SHORTEST_PART and zipf(each) >= _USUAL_PART for each in heads) and (
            zipf(tail) >= _USUAL_PART or _is_compound(tail, language)
        ):
            return True
    return False

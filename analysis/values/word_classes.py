"""An English word's part of speech, judged by which of its other forms are in use."""

from functools import cache
from typing import Literal

from parapivot.text.frequencies import word_list
from parapivot.text.wording import english_stems

WordClass = Literal["adjective", "comparative", "superlative", "participle", "verb", "noun"]
# The Zipf frequency from which a form is a word, and not somebody's slip.
_IN_USE = 2.0


def _has_form(word: str, ending: str) -> bool:
    return any(word_list("en").zipf(stem + ending) >= _IN_USE for stem in (word, *english_stems(word)))


@cache
def word_class(word: str) -> WordClass:
    """A word such as "rain" is called a verb, though it is a noun too."""
    if len(word) > 4 and word.endswith("er") and word_list("en").zipf(word[:-1] + "st"):
        return "comparative"
    if len(word) > 5 and word.endswith("est") and word_list("en").zipf(word[:-2] + "r") >= _IN_USE:
        return "superlative"
    if word.endswith(("ing", "ed")) and len(word) > 5:
        return "participle"
    is_graded = _has_form(word, "est") and _has_form(word, "er")
    is_derived = word.endswith("y") and any(word_list("en").zipf(word[:-1] + end) for end in ("ier", "iness"))
    if is_graded or is_derived or (word.endswith(("ous", "ful", "less", "able")) and len(word) > 6):
        return "adjective"
    return "verb" if _has_form(word, "ing") and _has_form(word, "ed") else "noun"

"""Outside English: how badly the worst word of a text fits its place."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from parapivot.analysis.judging.rules.vocabulary import is_english
from parapivot.basics.arrays import Scores
from parapivot.basics.chunks import chunks
from parapivot.models.onnx.word_reader import MODEL, WORD, WordReader
from parapivot.text.protection import ADDRESS, PLACEHOLDER

# The regression was fitted on sentences of these languages.
FITTED_LANGUAGES = frozenset(("de", "es", "fr", "it", "nl", "pt", "ru", "sv"))
# `python -m benchmarks.judge_language fit` writes it: an intercept, then a slope for each of a word's states.
COEFFICIENTS = Path(__file__).with_suffix(".npy")
_TEXTS_AT_ONCE = 1024


@cache
def fluency_identity() -> str:
    """Stored results carry this, and are worked out again when it changes."""
    return f"fluency {hashlib.sha256(COEFFICIENTS.read_bytes()).hexdigest()[:8]}"


@cache
def word_reader() -> WordReader:
    return WordReader(MODEL)


def oddness(texts: Sequence[str], language: str) -> Scores:
    """In log odds. Above zero, a text is taken to be broken."""
    weights, scores = np.load(COEFFICIENTS), list[float]()
    for part in chunks(texts, _TEXTS_AT_ONCE):
        # A placeholder or an address is no word of the language, and a single letter reads as a name.
        plain = [PLACEHOLDER.sub("X", ADDRESS.sub("X", text)) for text in part]
        for text, states in zip(plain, word_reader().read(plain), strict=True):
            # Such a letter, or a word of an English title, would always seem out of place.
            counts = [len(word) > 1 and not is_english(word.casefold(), language) for word in WORD.findall(text)]
            odds = weights[0] + states @ weights[1:]
            scores.append(odds[np.array(counts[: len(odds)], bool)].max(initial=-np.inf))
    return np.array(scores, np.float64)

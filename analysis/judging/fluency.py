"""Outside English: how badly the worst word of a text fits its place."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from parapivot.basics.arrays import Scores
from parapivot.basics.chunks import chunks
from parapivot.models.onnx.word_reader import MODEL, WordReader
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


def oddness(texts: Sequence[str]) -> Scores:
    """In log odds. It is above zero for most broken sentences, and for few that a person wrote."""
    weights, scores = np.load(COEFFICIENTS), list[float]()
    for part in chunks(texts, _TEXTS_AT_ONCE):
        # A placeholder or an address is no word of the language, and a single letter reads as a name.
        plain = [PLACEHOLDER.sub("X", ADDRESS.sub("X", text)) for text in part]
        scores += [(states @ weights[1:]).max(initial=-np.inf) + weights[0] for states in word_reader().read(plain)]
    return np.array(scores, np.float64)

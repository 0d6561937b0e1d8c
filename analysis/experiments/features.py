"""Texts as n-gram counts and embeddings. Nothing here is fitted, so it is done once for all folds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from parapivot.basics.errors import InputError
from parapivot.models.onnx.encoder import ENGLISH, LARGE_ENGLISH, default_model
from parapivot.text.sentences import WRITTEN_WITHOUT_SPACES

Sparse = Any
ANY_NUMBER = "<number>"


@dataclass(frozen=True)
class Features:
    name: str
    ngrams: tuple[str, ...]
    models: tuple[str, ...] = ()

    def describe(self) -> str:
        if self.name == "words":
            return "a linear SVM on " + ("words" if self.ngrams == ("words-1",) else "word n-grams")
        models = " + ".join(model.replace("\\", "/").rpartition("/")[2] for model in self.models)
        return "logistic regression on word and character n-grams" + (f" and {models} embeddings" if models else "")


@dataclass(frozen=True)
class ByCentres(Features):
    """The same features, for so many labels that fitting a weight for each of them would take too long."""

    def describe(self) -> str:
        return "the nearest label's centre in " + super().describe().partition(" on ")[2]


def available_features(language: str, model: str | None, svm_order: int = 1) -> dict[str, Features]:
    """From the simplest to the strongest."""
    both = ("words-2", "characters")
    found = [Features("words", (f"words-{svm_order}",)), Features("ngrams", both)]
    if model := model or default_model(language):
        found.append(Features("full", both, (model,)))
    if language == "en":
        found.append(Features("large", both, (model or ENGLISH, LARGE_ENGLISH)))
    return {features.name: features for features in found}


def choose_features(name: str | None, language: str, model: str | None) -> Features:
    available = available_features(language, model)
    if name and name not in available:
        raise InputError(f"There are no {name} features for {language}. Choose from {', '.join(available)}.")
    return available[name or ("full" if "full" in available else "ngrams")]


def ignoring(phrases: Sequence[str]) -> Callable[[str], str]:
    """Removes the phrases, as whole words in any case."""
    if not phrases:
        return str
    patterns = [
        r"[$€£]?\d+(?:[.,]\d+)*(?:k|%)?" if phrase == ANY_NUMBER else r"\s+".join(map(re.escape, phrase.split()))
        for phrase in sorted(phrases, key=len, reverse=True)
    ]
    unwanted = re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)
    return lambda text: " ".join(unwanted.sub(" ", text).split())


def ngram_counter(kind: str, language: str, terms: Sequence[str] | None = None) -> Any:
    """Marks each n-gram as present or absent. `kind` is `characters`, or `words-N` for up to N words."""
    shared = {"binary": True, "vocabulary": terms, "dtype": np.float32}
    if kind == "characters":
        return CountVectorizer(analyzer="char_wb", ngram_range=(2, 4), **shared)
    word = r"\w" if language in WRITTEN_WITHOUT_SPACES else r"\w+(?:['’]\w+)?"
    return CountVectorizer(token_pattern=f"{word}|[?!]", ngram_range=(1, int(kind.removeprefix("words-"))), **shared)

"""Labels' names, such as `card_arrival`, are often examples in themselves."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.judging.embedder import Embedder
from parapivot.models.onnx.encoder import Vectors
from parapivot.text.frequencies import word_list
from parapivot.text.wording import as_words

_ENOUGH_FOR_A_MEAN = 200
# These name a group of intents, and no user would type them.
_GROUP = re.compile(r"^(?:faq|chit_?chat|small_?talk)[/._-]", re.IGNORECASE)
# Zipf frequencies: 3 is once in a million words, and 4 ten times.
_ORDINARY, _TELLING_GAP = 2.5, 1.0


def as_example(label: str, language: str) -> str | None:
    """The name as a text, if its words are ordinary. Of one such as `faq/ask_price`, the last part will do."""
    label = _GROUP.sub("", label)
    last = as_words(re.split("[/.]", label)[-1]).lower().split()
    words = last if len(last) > 1 else as_words(label).lower().split()
    own, english = word_list(language), word_list("en")
    is_ordinary = (
        word.isalpha() and own.zipf(word) >= max(_ORDINARY, english.zipf(word) - _TELLING_GAP) for word in words
    )
    return " ".join(words) if words and all(is_ordinary) and len(set(words)) == len(words) else None


def label_means(embedder: Embedder, texts_by_label: Sequence[Sequence[str]]) -> Vectors:
    """Each has length 1. A large label's first few hundred examples tell its mean well enough."""
    groups = [own[:_ENOUGH_FOR_A_MEAN] for own in texts_by_label]
    starts = np.cumsum([0, *map(len, groups[:-1])])
    sums = np.add.reduceat(embedder.embed([text for own in groups for text in own]), starts)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def labels_with_telling_names(names: NDArray[Any], vectors: NDArray[Any], truth: NDArray[np.bool_]) -> list[int]:
    """All that have examples, if most names lie nearest to their own label's; else none."""
    present = np.flatnonzero(truth.any(axis=0))
    means = truth[:, present].T @ vectors
    nearest = (names[present] @ (means / np.linalg.norm(means, axis=1, keepdims=True)).T).argmax(axis=1)
    return present.tolist() if (nearest == np.arange(len(present))).mean() > 0.5 else []

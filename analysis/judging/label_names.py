"""Labels' names, such as `card_arrival`, are often examples in themselves."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_words(label: str) -> str:
    return re.sub(r"[_/.-]+|(?<=[a-z])(?=[A-Z])", " ", label)


def labels_with_telling_names(names: NDArray[Any], vectors: NDArray[Any], truth: NDArray[np.bool_]) -> list[int]:
    """All that have examples, if most names lie nearest to their own label's; else none."""
    present = np.flatnonzero(truth.any(axis=0))
    means = truth[:, present].T @ vectors
    nearest = (names[present] @ (means / np.linalg.norm(means, axis=1, keepdims=True)).T).argmax(axis=1)
    return present.tolist() if (nearest == np.arange(len(present))).mean() > 0.5 else []

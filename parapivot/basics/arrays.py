"""The kinds of array that analysis passes around."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Scores = NDArray[np.float64]


def in_parts(rows: Indices, size: int = 20_000) -> Iterator[Indices]:
    return (rows[start : start + size] for start in range(0, len(rows), size))

"""The judge: the probability that a paraphrase keeps its source's meaning, and that a user might type it."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from parapivot.analysis.judging import signals
from parapivot.basics.arrays import Scores

Style = Literal["round_trip", "direct"]
# `python -m benchmarks.judge fit` writes it. Each row is a logistic regression: an intercept, then a slope for each
# signal. The rows judge round trips, a chat model's rewordings, and the wording of either.
COEFFICIENTS = Path(__file__).with_suffix(".npy")


@cache
def judge_identity() -> str:
    """Stored scores carry this, and are worked out again when it changes."""
    return f"judge {signals.VERSION} {hashlib.sha256(COEFFICIENTS.read_bytes()).hexdigest()[:8]}"


def probabilities(
    measures: signals.Measures, is_direct: Sequence[bool], coefficients: Scores | None = None
) -> tuple[Scores, Scores]:
    """Returns the probabilities that each paraphrase is usable, and that it is well worded, whatever it means.

    A surprising word is usually a translator's slip, but a chat model's choice, so each has its own regression.
    """
    weights = np.load(COEFFICIENTS) if coefficients is None else coefficients
    odds = weights[:, 0] + measures.astype(np.float64) @ weights[:, 1:].T
    as_round_trip, as_direct, well_worded = (1 / (1 + np.exp(-odds))).T
    # Nothing is usable that is badly worded, and the third regression has the sharper eye for that.
    return np.minimum(np.where(is_direct, as_direct, as_round_trip), well_worded), well_worded

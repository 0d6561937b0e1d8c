"""The judge: the probability that a paraphrase keeps its source's meaning, and that a user might type it."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from parapivot.analysis.judging import signals
from parapivot.basics.arrays import Scores

Style = Literal["round_trip", "direct"]
# Written by `python -m benchmarks.judge fit`.
COEFFICIENTS = Path(__file__).with_suffix(".json")


@cache
def _coefficients() -> dict[str, dict[str, float]]:
    return dict(json.loads(COEFFICIENTS.read_bytes()))


def judge_identity() -> str:
    """Stored scores carry this, and are worked out again when it changes."""
    return f"judge {signals.VERSION} {hashlib.sha256(json.dumps(_coefficients()).encode()).hexdigest()[:8]}"


def probability(measures: Mapping[str, Scores], style: Style) -> Scores:
    """A surprising word is usually a translator's slip, but a chat model's choice, so each has its own coefficients."""
    weights = _coefficients()[style]
    odds = weights["intercept"] + sum(weights[name] * values for name, values in measures.items())
    return np.asarray(1 / (1 + np.exp(-odds)))

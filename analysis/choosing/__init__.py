"""Choosing among the paraphrases that pass. It sees only the training rows passed in, so each fold can choose anew."""

from dataclasses import dataclass
from typing import Literal

DEFAULT_PER_UTTERANCE = 4
Keep = Literal["faithful", "varied"]


@dataclass(frozen=True, kw_only=True)
class Choosing:
    per_utterance: int = DEFAULT_PER_UTTERANCE
    balance: bool = False
    keep: Keep = "faithful"
    # If so, only what a person accepted.
    reviewed: bool = False


AS_USUAL = Choosing()


def export_weights(paraphrases: int) -> tuple[float, float]:
    """Of an original, and of each of its paraphrases. Together they weigh 1."""
    return (0.75, 0.25 / paraphrases) if paraphrases else (1, 0)

"""Choosing among the paraphrases that pass. It sees only the training rows passed in, so each fold can choose anew."""

from dataclasses import dataclass
from typing import Annotated, Literal

from parapivot.basics.about import About

Keep = Literal["faithful", "varied"]


# Every command that chooses inherits these options. Experiments use them as keys, and never change them.
@dataclass(kw_only=True, unsafe_hash=True)
class Choosing:
    per_utterance: Annotated[int, About("The most paraphrases to keep for each utterance.", "N", 0)] = 4
    balance: Annotated[bool, About("Give labels with few utterances more paraphrases than labels with many.")] = False
    keep: Annotated[
        Keep,
        About("`faithful` keeps only what is very likely right. `varied` keeps more new wording, and more mistakes."),
    ] = "faithful"
    cut: Annotated[
        float | None, About("The least probability of being usable that the judge must give a paraphrase.", "P", 0, 1)
    ] = None
    reviewed: Annotated[bool, About("Keep only the paraphrases that a person accepted.")] = False


AS_USUAL = Choosing()


def export_weights(paraphrases: int) -> tuple[float, float]:
    """Of an original, and of each of its paraphrases. Together they weigh 1."""
    return (0.75, 0.25 / paraphrases) if paraphrases else (1, 0)

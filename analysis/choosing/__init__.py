"""Choosing among the paraphrases that pass. It sees only the training rows passed in, so each fold can choose anew."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from parapivot.basics.about import About, Purpose, options_for

Keep = Literal["faithful", "varied"]
_SHARED_WEIGHT = 1 / 3


# Every command that chooses inherits these options. Experiments use them as keys, and never change them.
@options_for(Purpose.CHOOSING)
@dataclass(kw_only=True, unsafe_hash=True)
class Choosing:
    per_utterance: Annotated[int, About("The most paraphrases to keep for each utterance.", "N", 0)] = 4
    balance: Annotated[bool, About("Give labels with few utterances more paraphrases than labels with many.")] = False
    keep: Annotated[
        Keep,
        About("`faithful` keeps only what is very likely right. `varied` keeps more new wording, and more mistakes."),
    ] = "faithful"
    cut: Annotated[
        float | None,
        About(
            "Keep a paraphrase only if the judge finds it at least this likely to be usable. Unless you give one, it "
            "is 0.75, or 0.3 with `--keep varied`.",
            "P",
            0,
            1,
        ),
    ] = None
    reviewed: Annotated[bool, About("Keep only the paraphrases that a person accepted.")] = False


AS_USUAL = Choosing()


def export_weights(weights: Sequence[float | None]) -> tuple[float, list[float]]:
    """From what their sources say of an original's new rows, its weight and theirs. Together they weigh 1."""
    shared = _SHARED_WEIGHT / max(weights.count(None), 1)
    own = [shared if weight is None else weight for weight in weights]
    total = 1 + sum(own)
    return round(1 / total, 12), [round(weight / total, 12) for weight in own]

"""Whether a text that was written for a label is something that a user would type, and belongs to that label."""

import re

import numpy as np

from parapivot.analysis.judging.rules import damage, speech
from parapivot.analysis.judging.rules.chat_debris import has_chat_debris
from parapivot.basics.arrays import Indices
from parapivot.models.onnx.encoder import Vectors
from parapivot.text.protection import ADDRESS, PLACEHOLDER, STAND_INS
from parapivot.text.sentences import has_letters

_GAP = re.compile(rf"\[[^\]]*\]|_{{2,}}|\b(?:{'|'.join(STAND_INS)}|ABC|X{{1,9}})\b|(?:\d[ -]?){{7,}}")
_ABOUT_THE_TASK = re.compile(r"\b(?:chatbot|intent)s?\b", re.IGNORECASE)
_THE_BOT_SPEAKS = re.compile(
    r"\b(?:(?:can|may) i (?:help|assist) you|would you like|do you (?:want|need) (?:me|help|assistance)|"
    r"we(?:'re| are) (?:sorry|happy|unable)|we apologi[sz]e|i(?:'m| am) here to|your (?:request|query|patience)|"
    r"contact (?:us|our)|please (?:wait|try again))\b",
    re.IGNORECASE,
)
_SPARE_CHARACTERS = 80


def fault_of(text: str, example: str, language: str) -> str | None:
    """The first reason to reject a text that a chat model wrote after seeing this example, its label aside."""
    if not has_letters(text) or damage.has_debris(example, text) or has_chat_debris(example, text):
        return "unknown_tokens"
    for pattern, reason in (
        (PLACEHOLDER, "made_up"),
        (ADDRESS, "made_up"),
        (_GAP, "made_up"),
        (_ABOUT_THE_TASK, "unknown_tokens"),
        (_THE_BOT_SPEAKS, "swapped_speaker"),
    ):
        if any(match[0].casefold() not in example.casefold() for match in pattern.finditer(text)):
            return reason
    units = damage.units(text, language)
    # Beside distinct words of its own length, only a text's repetitions count against it.
    if len(text) > 2 * len(example) + _SPARE_CHARACTERS or damage.is_loop(list(map(str, range(len(units)))), units):
        return "loop"
    if damage.has_invented_words(example, text, language):
        return "unknown_tokens"
    return "obscenity" if speech.adds_obscenity(example, text) else None


def fit_to_labels(texts: Vectors, own: Indices, means: Vectors) -> tuple[Vectors, Vectors]:
    """For each text, its cosine with its own label's mean, and how far that lies above any other label's."""
    cosines, each = texts @ means.T, np.arange(len(own))
    likeness = cosines[each, own]
    cosines[each, own] = -1
    return likeness, likeness - cosines.max(axis=1)

"""What the judge measures in a pair of English texts."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from parapivot.models.onnx import pair_reader
from parapivot.text.wording import words

TextPair = tuple[str, str]
# A row has four figures about the words, and then the model's states.
Measures = NDArray[np.float32]
PLAIN_SIGNALS = 4
# Raise it with any change here, and fit the judge again.
VERSION = 2
# In words. The fit saw few longer texts, so more length counts for nothing.
_LONGEST_FITTED = 30
_AFTER_NOON = re.compile(r"\b(1[3-9]|2[0-3])(:[0-5]\d)\b")
_QUESTION = re.compile(r"(?:Wh(?:at|en|ere|y|o|ich)|How|Is|Are|Can|Could|Would|Will|Do|Does|Did|Should)\b")


def _as_a_sentence(text: str) -> str:
    """The model would hold a missing capital or full stop against a text, and cannot read a 24-hour clock."""
    text = re.sub(r"\bi\b", "I", " ".join(text.split()))
    text = _AFTER_NOON.sub(lambda time: f"{int(time[1]) - 12}{time[2].removesuffix(':00')} pm", text)
    text = text[:1].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else text + ("?" if _QUESTION.match(text) else ".")


def _compare_words(source: str, paraphrase: str) -> tuple[float, ...]:
    before, after = words(source) or [source], words(paraphrase) or [paraphrase]
    was, now = set(before), set(after)
    return (
        len(now - was) / len(now),
        len(was - now) / len(was),
        math.log(len(after) / len(before)),
        math.log(min(len(before), _LONGEST_FITTED)),
    )


class Signals:
    def __init__(self) -> None:
        self._reader = pair_reader.PairReader(pair_reader.MODEL)
        self._reader.fetch()

    def measure(self, pairs: Sequence[TextPair]) -> Measures:
        """Returns a row for each source and paraphrase."""
        states = self._reader.read([(_as_a_sentence(source), _as_a_sentence(text)) for source, text in pairs])
        return np.column_stack([[_compare_words(*pair) for pair in pairs], states]).astype(np.float32)

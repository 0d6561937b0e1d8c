"""The state that a multilingual encoder reaches at each word of a text, which shows whether the word fits there."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parapivot.models.onnx.runtime import OnnxModel

MODEL = "FacebookAI/xlm-roberta-base"
WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
# It has twelve, and the eighth shows faults best.
_LAYERS = 8
_LONGEST_TEXT = 510


class WordReader(OnnxModel):
    advice = "It checks the fluency of texts that are not English. Check the connection."
    variant = f"-{_LAYERS}-layers"

    def build(self, source: Path, target: Path) -> bytes:
        from parapivot.models.onnx.encoder_graph import build_encoder

        return build_encoder(source, _LAYERS)

    def read(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """For each text, a row for each match of `WORD`: the mean of its tokens. A very long text loses its end."""
        self.tokenizer.enable_truncation(_LONGEST_TEXT)
        # Chats often lack a final stop, and that must make no difference.
        encodings = self.tokenizer.encode_batch([text.rstrip(" .!?") for text in texts])

        def by_word(row: int, states: NDArray[np.float32]) -> NDArray[np.float32]:
            starts, ends = np.array(encodings[row].offsets).T
            spans = np.array([word.span() for word in WORD.finditer(texts[row])]).reshape(-1, 2)
            holds = (starts < spans[:, 1:]) & (ends > spans[:, :1])
            holds = holds[holds.any(axis=1)]
            return np.asarray(holds / holds.sum(axis=1, keepdims=True) @ states, np.float32)

        return self.run_each([each.ids for each in encodings], by_word)

"""Whether one text follows from another, by a small cross-encoder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parapivot.models.onnx.runtime import OnnxModel

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
# Its classes, in order.
CONTRADICTS, ENTAILS = 0, 1
_LONGEST_PAIR = 256


class Entailment(OnnxModel):
    def build(self, source: Path, target: Path) -> bytes:
        from parapivot.models.onnx.encoder_graph import build_classifier

        return build_classifier(source)

    def classify(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """For each premise and hypothesis, the log probability of each class."""
        self.tokenizer.enable_truncation(_LONGEST_PAIR)
        return self.run_by_length([each.ids for each in self.tokenizer.encode_batch_fast(list(pairs))])

"""The graph of a BERT that tags tokens."""

from pathlib import Path

import numpy as np

from parapivot.models.onnx.encoder_graph import INPUTS, EncoderBuilder

_WIDTH = 128


def build_name_tagger(folder: Path) -> bytes:
    """Gives each token's chance of being in a person's name, with zeros after the last token."""
    builder = EncoderBuilder(folder)
    tags = builder.config["id2label"]
    is_person = np.array([tags[str(number)].endswith("PER") for number in range(len(tags))], np.float32)
    [scores] = builder.dense(builder.encode(), "classifier")
    chances = builder.add("MatMul", builder.add("Softmax", scores), is_person)
    padded = builder.add("Pad", chances, np.array([0, 0, 0, _WIDTH]))
    return builder.finish(builder.add("Slice", padded, np.array([0]), np.array([_WIDTH]), np.array([1])), INPUTS)

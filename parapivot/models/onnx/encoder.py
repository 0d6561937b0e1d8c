"""Texts to unit vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.models.cache import is_folder
from parapivot.models.onnx.recipe import copy_recipe, unfollowed_step
from parapivot.models.onnx.runtime import OnnxModel
from parapivot.text.languages import without_variant

Vectors = NDArray[np.float32]
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
LARGE_ENGLISH = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# From the multilingual model's card.
_KNOWN_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb nl pl pt "
    "ro ru sk sl sq sr sv th tr uk ur vi zh"
)
_LONGEST_WINDOW = 128


def default_model(language: str) -> str | None:
    if language == "en":
        return ENGLISH
    return MULTILINGUAL if without_variant(language) in _KNOWN_LANGUAGES.split() else None


class Encoder(OnnxModel):
    advice = "Check the connection, or name a folder with --embedding-model."

    def __init__(self, model: str, as_trained: bool = False) -> None:
        """`as_trained` for a saved classifier, which learnt from the tokens' mean whatever the model asks for."""
        super().__init__(model)
        self._as_trained = as_trained

    def build(self, source: Path, target: Path) -> bytes:
        from parapivot.models.onnx.encoder_graph import build_encoder

        copy_recipe(source, target)
        return build_encoder(source)

    def fetch(self) -> Path:
        folder = super().fetch()
        step = unfollowed_step(Path(self.model) if is_folder(self.model) else folder)
        if step and not self._as_trained:
            raise InputError(
                f"The embedding model {self.model} cannot be used: {step}. Name one that takes the mean of its "
                "tokens and does nothing more, with --embedding-model."
            )
        return folder

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A long text is read in windows, so that its end counts as much as its start."""
        rows, windows = [], []
        for row, encoding in enumerate(self.tokenizer.encode_batch_fast(list(texts))):
            first, *tokens, last = encoding.ids
            for window in list(chunks(tokens, _LONGEST_WINDOW - 2)) or [[]]:
                rows.append(row)
                windows.append([first, *window, last])
        sums = self.run_by_length(windows, lambda _, states: states.sum(axis=0))
        vectors = np.zeros((len(texts), sums.shape[1]), np.float32)
        np.add.at(vectors, rows, sums)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

"""Texts to unit vectors."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.meaning.recipe import copy_recipe, unfollowed_step
from parapivot.crawler.chunks import chunks
from parapivot.crawler.errors import InputError
from parapivot.crawler.machine import usable_cores
from parapivot.crawler.models.cache import ensure_converted, is_folder, model_identity

Vectors = NDArray[np.float32]
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# From the multilingual model's card.
_KNOWN_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb nl pl pt "
    "ro ru sk sl sq sr sv th tr uk ur vi zh"
)
_RUNTIME = "onnx-int8"
# Raise it with any change to the graph. Stored vectors stay in use, since they approximate the same model.
_GRAPH_VERSION = 3
_LONGEST_WINDOW = 128
_TOKENS_PER_BATCH = 256


def default_model(language: str) -> str | None:
    if language == "en":
        return ENGLISH
    return MULTILINGUAL if language.split("-")[0] in _KNOWN_LANGUAGES.split() else None


def _convert(source: Path, target: Path) -> None:
    from parapivot.analysis.meaning.graph import build_graph

    target.mkdir()
    copy_recipe(source, target)
    (target / "model.onnx").write_bytes(build_graph(source))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


class Encoder:
    def __init__(self, model: str, as_trained: bool = False) -> None:
        """`as_trained` for a saved classifier, which learnt from the tokens' mean whatever the model asks for."""
        self._as_trained = as_trained
        self.model = str(Path(model).resolve()) if Path(model).is_dir() else model
        self.identity = f"{model_identity(self.model)} {_RUNTIME}"

    def fetch(self) -> Path:
        advice = "Check the connection, or name a folder with --embedding-model."
        folder = ensure_converted(self.model, f"{_RUNTIME}-{_GRAPH_VERSION}", _convert, advice)
        step = unfollowed_step(Path(self.model) if is_folder(self.model) else folder)
        if step and not self._as_trained:
            raise InputError(
                f"The embedding model {self.model} cannot be used: {step}. Name one that takes the mean of its "
                "tokens and does nothing more, with --embedding-model."
            )
        return folder

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.fetch() / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # A batch to each core beats spreading each batch over them all.
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        path, slower_fused = self.fetch() / "model.onnx", ["SkipLayerNormFusion"]
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], disabled_optimizers=slower_fused)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A long text is read in windows, so that its end counts as much as its start."""
        by_length: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for row, encoding in enumerate(self._tokenizer.encode_batch_fast(list(texts))):
            first, *tokens, last = encoding.ids
            for window in list(chunks(tokens, _LONGEST_WINDOW - 2)) or [[]]:
                by_length[len(window) + 2].append((row, [first, *window, last]))
        batches = [
            batch for length, windows in by_length.items() for batch in chunks(windows, _TOKENS_PER_BATCH // length)
        ]
        session = self._session

        def run(batch: list[tuple[int, list[int]]]) -> Any:
            tokens = np.array([window for _, window in batch], np.int64)
            return session.run(None, {"tokens": tokens, "positions": np.arange(tokens.shape[1])})[0].sum(axis=1)

        with ThreadPoolExecutor(usable_cores()) as threads:
            sums = np.concatenate(list(threads.map(run, batches)))
        vectors = np.zeros((len(texts), sums.shape[1]), np.float32)
        np.add.at(vectors, [row for batch in batches for row, _ in batch], sums)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

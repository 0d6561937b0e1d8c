"""A model that has been converted to an ONNX graph, and running it on every core."""

import shutil
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from parapivot.basics.chunks import chunks
from parapivot.basics.machine import usable_cores
from parapivot.models.cache import ensure_converted, model_identity

_RUNTIME = "onnx-int8"
# Raise it with any change to a graph. Stored results stay in use, since they approximate the same model.
_GRAPH_VERSION = 3
_TOKENS_PER_BATCH = 256
# The steps of a command, and the calls of a notebook, share what is loaded. A `run` with logs uses this many models.
_MODELS_IN_MEMORY = 4
# It takes the place of a sequence among those given, and the graph's output for it.
Pool = Callable[[int, NDArray[np.float32]], NDArray[np.float32]]


@lru_cache(maxsize=_MODELS_IN_MEMORY)
def _load_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # A user's literal "</s>" is text.
    tokenizer.encode_special_tokens = True
    return tokenizer


@lru_cache(maxsize=_MODELS_IN_MEMORY)
def _load_session(folder: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A batch to each core beats spreading each batch over them all.
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    path, slower_fused = folder / "model.onnx", ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], disabled_optimizers=slower_fused)


class OnnxModel(ABC):
    # What to do when it cannot be downloaded.
    advice: ClassVar[str] = "Check the connection."
    # This tells a graph of part of a model from the whole one, which may be in the cache too.
    variant: ClassVar[str] = ""

    def __init__(self, model: str) -> None:
        self.model = str(Path(model).resolve()) if Path(model).is_dir() else model
        self.identity = f"{model_identity(self.model)} {_RUNTIME}"

    @abstractmethod
    def build(self, source: Path, target: Path) -> bytes:
        """Returns the graph. Anything else that it needs from the model's folder goes into `target`."""

    def fetch(self) -> Path:
        def convert(source: Path, target: Path) -> None:
            target.mkdir()
            (target / "model.onnx").write_bytes(self.build(source, target))
            shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")

        return ensure_converted(self.model, f"{_RUNTIME}-{_GRAPH_VERSION}{self.variant}", convert, self.advice)

    @cached_property
    def tokenizer(self) -> Any:
        return _load_tokenizer(self.fetch())

    @cached_property
    def _session(self) -> Any:
        return _load_session(self.fetch())

    def positions(self, length: int) -> dict[str, NDArray[Any]]:
        """The inputs that tell the graph where each token of a text of this length stands."""
        return {"positions": np.arange(length)}

    def run_each(self, sequences: Sequence[list[int]], pool: Pool) -> list[NDArray[np.float32]]:
        """The output for each sequence of tokens. `pool` shrinks each as it comes, so that few are ever in memory."""
        session, by_length = self._session, defaultdict[int, list[int]](list)
        for row, tokens in enumerate(sequences):
            by_length[len(tokens)].append(row)
        batches = [
            batch for length, rows in by_length.items() for batch in chunks(rows, max(1, _TOKENS_PER_BATCH // length))
        ]

        def run(batch: list[int]) -> dict[int, NDArray[np.float32]]:
            tokens = np.array([sequences[row] for row in batch], np.int64)
            [outputs] = session.run(None, {"tokens": tokens, **self.positions(tokens.shape[1])})
            return {row: pool(row, output) for row, output in zip(batch, outputs, strict=True)}

        threads = ThreadPoolExecutor(usable_cores())
        try:
            by_row = {row: output for part in threads.map(run, batches) for row, output in part.items()}
        finally:
            threads.shutdown(cancel_futures=True)
        return [by_row[row] for row in range(len(sequences))]

    def run_by_length(self, sequences: Sequence[list[int]], pool: Pool = lambda _, same: same) -> NDArray[np.float32]:
        """As `run_each`, for outputs that all have one shape."""
        return np.stack(self.run_each(sequences, pool))

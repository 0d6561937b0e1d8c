"""A model that has been converted to an ONNX graph, and running it on every core."""

import shutil
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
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
TOKENS_PER_BATCH = 256


class OnnxModel(ABC):
    # What to do when it cannot be downloaded.
    advice: ClassVar[str] = "Check the connection."

    def __init__(self, model: str) -> None:
        self.model = str(Path(model).resolve()) if Path(model).is_dir() else model
        self.identity = f"{model_identity(self.model)} {_RUNTIME}"

    @abstractmethod
    def build(self, source: Path, target: Path) -> bytes:
        """The graph. Anything else that it needs from the model's folder goes into `target`."""

    def fetch(self) -> Path:
        def convert(source: Path, target: Path) -> None:
            target.mkdir()
            (target / "model.onnx").write_bytes(self.build(source, target))
            shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")

        return ensure_converted(self.model, f"{_RUNTIME}-{_GRAPH_VERSION}", convert, self.advice)

    @cached_property
    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.fetch() / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # A user's literal "</s>" is text.
        tokenizer.encode_special_tokens = True
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # A batch to each core beats spreading each batch over them all.
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        path, slower_fused = self.fetch() / "model.onnx", ["SkipLayerNormFusion"]
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], disabled_optimizers=slower_fused)

    def run(self, batches: Iterable[dict[str, NDArray[Any]]], summed_over: int | None = None) -> NDArray[np.float32]:
        """The batches' outputs, one after another."""
        session = self._session

        def run_one(inputs: dict[str, NDArray[Any]]) -> Any:
            [output] = session.run(None, inputs)
            return output if summed_over is None else output.sum(axis=summed_over)

        threads = ThreadPoolExecutor(usable_cores())
        try:
            return np.concatenate(list(threads.map(run_one, batches)))
        finally:
            threads.shutdown(cancel_futures=True)

    def run_by_length(self, sequences: Sequence[list[int]], summed_over: int | None = None) -> NDArray[np.float32]:
        """An encoder's output for each sequence of tokens."""
        by_length: dict[int, list[int]] = defaultdict(list)
        for row, tokens in enumerate(sequences):
            by_length[len(tokens)].append(row)
        batches = [
            batch for length, rows in by_length.items() for batch in chunks(rows, max(1, TOKENS_PER_BATCH // length))
        ]
        arrays = (np.array([sequences[row] for row in batch], np.int64) for batch in batches)
        outputs = self.run(({"tokens": each, "positions": np.arange(each.shape[1])} for each in arrays), summed_over)
        return outputs[np.argsort(np.concatenate(batches))]

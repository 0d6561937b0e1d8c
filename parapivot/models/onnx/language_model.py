"""How likely a small language model finds each token of a text, after it has read another."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parapivot.models.onnx.runtime import TOKENS_PER_BATCH, OnnxModel

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
# Of a context, and of what follows it. Tokens past this are not read.
_LONGEST_PART = 256


class _Sequence:
    """Several contexts and their endings in one row of tokens. An ending sees its own context, and no other ending."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self._positions: list[int] = []
        # For each token, the parts that it is in and that it may look back at.
        self._parts: list[tuple[int, int]] = []
        self._sources: list[int] = []
        self._targets: list[int] = []
        self._context = range(0)

    def add_context(self, tokens: list[int]) -> None:
        self._context = range(len(self.tokens), len(self.tokens) + len(tokens))
        self._extend(tokens, 0)

    def add_ending(self, tokens: list[int]) -> None:
        self._sources += [self._context[-1], *range(len(self.tokens), len(self.tokens) + len(tokens) - 1)]
        self._targets += tokens
        self._extend(tokens[:-1], len(self._context))

    def _extend(self, tokens: list[int], first_position: int) -> None:
        self._parts += [(len(self.tokens), self._context.start)] * len(tokens)
        self._positions += range(first_position, first_position + len(tokens))
        self.tokens += tokens

    def inputs(self) -> dict[str, NDArray[Any]]:
        part, context = np.array(self._parts).T
        sees = np.tril((part[:, None] == part) | (context[:, None] == part))
        lists = {
            "tokens": self.tokens,
            "positions": self._positions,
            "sources": self._sources,
            "targets": self._targets,
        }
        return {name: np.array(each, np.int64) for name, each in lists.items()} | {
            "mask": np.where(sees, 0, -1e9).astype(np.float32)
        }


class LanguageModel(OnnxModel):
    def build(self, source: Path, target: Path) -> bytes:
        from parapivot.models.onnx.decoder_graph import build_decoder

        return build_decoder(source)

    def log_probabilities(self, pairs: Sequence[tuple[str, str]]) -> list[NDArray[np.float32]]:
        """Of each token of each ending, after its context. Neighbouring pairs with one context read it once."""
        contexts, endings = (
            [each.ids for each in self.tokenizer.encode_batch_fast(list(side), add_special_tokens=False)]
            for side in zip(*pairs, strict=True)
        )
        endings = [each[:_LONGEST_PART] for each in endings]

        def batches() -> Iterator[dict[str, NDArray[Any]]]:
            sequence, latest = _Sequence(), None
            for context, ending in zip(contexts, endings, strict=True):
                if len(sequence.tokens) > TOKENS_PER_BATCH // 2 * (1 + (context == latest)):
                    yield sequence.inputs()
                    sequence, latest = _Sequence(), None
                if context != latest:
                    sequence.add_context(context[-_LONGEST_PART:])
                sequence.add_ending(ending)
                latest = context
            yield sequence.inputs()

        return np.split(self.run(batches())[:, 0], np.cumsum(list(map(len, endings)))[:-1])

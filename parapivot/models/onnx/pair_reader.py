"""The states that an entailment model reaches as it reads a text and its paraphrase together."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parapivot.models.onnx.runtime import OnnxModel

MODEL = "cross-encoder/nli-deberta-v3-base"
# Of its twelve. The higher ones forget the wording, which its own task does not need.
_LAYERS = 9
_LONGEST_PAIR = 512
# The model has this many buckets for distances in each direction, and the nearer half hold one distance each.
_BUCKETS = 256


@lru_cache(maxsize=64)
def _distances(length: int) -> dict[str, NDArray[Any]]:
    """The bucket of every distance in a text, and where each pair of tokens finds its own among the products."""
    distance, exact = np.arange(1 - length, length), _BUCKETS // 2
    growth = np.log(np.maximum(np.abs(distance), 1) / exact) / np.log((_LONGEST_PAIR - 1) / exact)
    far = np.sign(distance) * (exact + np.ceil(growth * (exact - 1)))
    query, key = np.indices((length, length), np.int64)
    column = query - key + length - 1
    return {
        "buckets": np.where(np.abs(distance) <= exact, distance, far).astype(np.int64) + _BUCKETS,
        "by_query": query * len(distance) + column,
        "by_key": key * len(distance) + column,
    }


class PairReader(OnnxModel):
    variant = f"-{_LAYERS}-layers"

    def build(self, source: Path, target: Path) -> bytes:
        from parapivot.models.onnx.deberta_graph import build_deberta

        return build_deberta(source, _LAYERS)

    def positions(self, length: int) -> dict[str, NDArray[Any]]:
        return _distances(length)

    def read(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """For each pair, four summaries of its tokens' states, side by side."""
        self.tokenizer.enable_truncation(_LONGEST_PAIR)
        encodings = self.tokenizer.encode_batch(list(pairs))
        return self.run_by_length([each.ids for each in encodings], lambda row, states: _pool(encodings[row], states))


def _pool(encoding: Any, states: NDArray[np.float32]) -> NDArray[np.float32]:
    """The second text's mean and minimum, which one bad word moves, and the tokens that only one text has."""
    tokens = np.array([token.lower() for token in encoding.tokens])
    in_first, in_second = (np.array([side == own for side in encoding.sequence_ids]) for own in (0, 1))
    lost, new = in_first & ~np.isin(tokens, tokens[in_second]), in_second & ~np.isin(tokens, tokens[in_first])
    # The tokenizer may leave nothing of a text of control characters.
    second = states[in_second] if in_second.any() else states
    changes = (states[each].sum(axis=0) / (1 + each.sum()) for each in (lost, new))
    return np.concatenate([second.mean(axis=0), *changes, second.min(axis=0)], dtype=np.float32)

"""Making a model fit for 8 bits.

A few of its features are thousands of times larger than the rest, which 8 bits would round to nothing. Rotating the
features spreads the large ones over their neighbours. The weights rotate with them, so the outputs stay as they were.
"""

import math
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import hadamard

from parapivot.models.checkpoints import Checkpoint

_ROTATED_TOGETHER = 128


def rotation_for(width: int, most_together: int) -> NDArray[np.float32]:
    """A matrix that mixes a block of features evenly, and is its own inverse. Such blocks fill `width` exactly."""
    block = math.gcd(width, most_together)
    return np.asarray(hadamard(block) / block**0.5, np.float32)


def rotate_rows(weight: NDArray[Any], rotation: NDArray[np.float32]) -> NDArray[np.float32]:
    blocks = weight.reshape(len(weight) // len(rotation), len(rotation), -1)
    return np.asarray(rotation @ blocks).reshape(weight.shape)


def smooth_llama(checkpoint: Checkpoint, config: Any) -> Checkpoint:
    """Rotates the stream that runs through the layers, and the values of each attention head."""
    stream = rotation_for(config.hidden_size, _ROTATED_TOGETHER)
    head_width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    head = rotation_for(head_width, _ROTATED_TOGETHER)
    smoothed = dict(checkpoint)

    def rotated(name: str, norm: str | None, columns: Any, rows: Any) -> NDArray[Any]:
        weight = checkpoint[name]().astype(np.float32, copy=False)
        if norm:
            weight *= checkpoint[f"{norm}.weight"]().astype(np.float32)
        if columns is not None:
            weight = (weight.reshape(-1, len(columns)) @ columns).reshape(weight.shape)
        if rows is not None:
            weight = rotate_rows(weight, rows)
        # Every matrix waits in memory until the last is read, and 16 bits are plenty on the way to 8.
        return weight.astype(ml_dtypes.bfloat16) if weight.ndim == 2 else weight

    def rotate(layer: str, norm: str | None = None, inputs: Any = None, outputs: Any = None) -> None:
        smoothed[f"{layer}.weight"] = partial(rotated, f"{layer}.weight", norm, inputs, outputs)
        if f"{layer}.bias" in checkpoint:
            smoothed[f"{layer}.bias"] = partial(rotated, f"{layer}.bias", None, None, outputs)
        if norm:
            # A norm ignores a rotation only if it scales all features alike, so its scales move into the layer.
            smoothed[f"{norm}.weight"] = partial(np.ones, config.hidden_size, np.float32)

    rotate("model.embed_tokens", inputs=stream)
    rotate("lm_head", "model.norm", stream)
    for index in range(config.num_hidden_layers):
        block = f"model.layers.{index}"
        for part, outputs in (("q", None), ("k", None), ("v", head)):
            rotate(f"{block}.self_attn.{part}_proj", f"{block}.input_layernorm", stream, outputs)
        rotate(f"{block}.self_attn.o_proj", inputs=head, outputs=stream)
        for part in ("gate", "up"):
            rotate(f"{block}.mlp.{part}_proj", f"{block}.post_attention_layernorm", stream)
        rotate(f"{block}.mlp.down_proj", outputs=stream)
    return smoothed

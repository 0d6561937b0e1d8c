"""Showing a checkpoint to CTranslate2's loaders, which know where each weight belongs but expect a PyTorch model.

They only read attributes such as `block[0].layer[0].SelfAttention.q.weight`, so a tree of NumPy arrays will do. They
are no public interface: pyproject.toml bounds the version, and a test compares the result with the library's own.
"""

import copy
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import transformers
from ctranslate2.converters import transformers as loaders
from numpy.typing import NDArray

from parapivot.models.checkpoints import Checkpoint
from parapivot.models.smoothing import smooth_llama

_Attributes = dict[str, Callable[[], Any]]


class _Branch:
    """Stands for the PyTorch module whose attributes' names begin with `prefix`."""

    def __init__(self, attributes: _Attributes, config: Any, prefix: str = "") -> None:
        self._attributes, self.config, self._prefix = attributes, config, prefix

    def __getattr__(self, name: str) -> Any:
        path = self._prefix + name
        if path in self._attributes:
            return self._attributes[path]()
        if not any(each.startswith(f"{path}.") for each in self._attributes):
            raise AttributeError(f"its weights lack {path}")
        return _Branch(self._attributes, self.config, f"{path}.")

    def __getitem__(self, index: int) -> Any:
        below = (each.removeprefix(self._prefix) for each in self._attributes if each.startswith(self._prefix))
        return getattr(self, str(range(len({each.partition(".")[0] for each in below}))[index]))

    def __delattr__(self, name: str) -> None:
        """The loaders delete modules to free memory, and a branch holds none."""


def _tie(checkpoint: Checkpoint, config: Any, *names: str) -> Checkpoint:
    """A file may hold a matrix that several layers share under any one of their names."""
    held = [checkpoint[name] for name in (*names, "lm_head.weight") if name in checkpoint]
    if not held:
        raise ValueError(f"its weights lack {names[0]}")
    sharing = (*names, "lm_head.weight") if config.tie_word_embeddings else names
    return dict.fromkeys(sharing, held[0]) | checkpoint


def _constant(value: Any) -> Callable[[], Any]:
    return lambda: value


def _sinusoids(positions: int, width: int, slowest_at: float) -> NDArray[np.float32]:
    """Encodings of positions are computed rather than learned, so a file may leave them out."""
    angles = np.arange(positions)[:, None] * 10_000.0 ** (-np.arange(math.ceil(width / 2)) / slowest_at)
    return np.asarray(np.hstack([np.sin(angles), np.cos(angles[:, : width // 2])]), np.float32)


def _t5(checkpoint: Checkpoint, config: Any) -> _Attributes:
    attributes: _Attributes = _tie(
        checkpoint, config, "shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"
    )
    for attention in [name.removesuffix(".q.weight") for name in checkpoint if name.endswith(".q.weight")]:
        is_first = attention.endswith(".block.0.layer.0.SelfAttention")
        attributes[f"{attention}.has_relative_attention_bias"] = _constant(is_first)
        attributes[f"{attention}.relative_attention_max_distance"] = _constant(config.relative_attention_max_distance)
    return attributes


def _marian_or_m2m100(checkpoint: Checkpoint, config: Any) -> _Attributes:
    sides, length, width = ("model.encoder", "model.decoder"), config.max_position_embeddings, config.d_model
    attributes: _Attributes = _tie(
        checkpoint, config, "model.shared.weight", *(f"{side}.embed_tokens.weight" for side in sides)
    )
    for table in (f"{side}.embed_positions" for side in sides):
        if config.model_type == "marian":
            attributes.setdefault(f"{table}.weight", partial(_sinusoids, length, width, width / 2))
        else:
            attributes[f"{table}.offset"] = _constant(2)
            attributes[f"{table}.weights"] = partial(_sinusoids, length + 2, width, width // 2 - 1)
    # The loader would call PyTorch's methods on this one, so `build_spec` sets it instead.
    attributes.pop("final_logits_bias", None)
    return attributes


def _llama(checkpoint: Checkpoint, config: Any) -> _Attributes:
    return smooth_llama(_tie(checkpoint, config, "model.embed_tokens.weight"), config)


def _gpt2(checkpoint: Checkpoint, config: Any) -> _Attributes:
    def transposed(name: str) -> NDArray[Any]:
        return checkpoint[name]().T

    attributes: _Attributes = {}
    for name, read in checkpoint.items():
        path = name if name.startswith(("transformer.", "lm_head.")) else f"transformer.{name}"
        is_linear = name.endswith(("c_attn.weight", "c_proj.weight", "c_fc.weight"))
        attributes[path] = partial(transposed, name) if is_linear else read
    return _tie(attributes, config, "transformer.wte.weight")


# Each model type has a loader, and a function that adds what PyTorch's model has and its checkpoint has not.
ARCHITECTURES = {
    "marian": ("MarianConfig", _marian_or_m2m100),
    "m2m_100": ("M2M100Config", _marian_or_m2m100),
    "t5": ("T5Config", _t5),
    "mt5": ("MT5Config", _t5),
    "llama": ("LlamaConfig", _llama),
    "smollm3": ("LlamaConfig", _llama),
    "mistral": ("MistralConfig", _llama),
    "qwen2": ("Qwen2Config", _llama),
    "qwen3": ("Qwen3Config", _llama),
    "gpt2": ("GPT2Config", _gpt2),
}


def _set_linear(spec: Any, module: _Branch, **_: Any) -> None:
    """Replaces the loaders' own method, which looks for a class that needs PyTorch."""
    spec.weight = module.weight
    if hasattr(module, "bias"):
        spec.bias = module.bias


def build_spec(checkpoint: Checkpoint, config: Any, tokenizer: Any) -> Any:
    """Returns CTranslate2's description of the model, with its weights not yet quantised."""
    loader_name, complete = ARCHITECTURES[config.model_type]
    # The loaders' module gives up on its imports when PyTorch is missing.
    loaders.transformers = transformers
    loader = copy.copy(loaders._MODEL_LOADERS[loader_name])
    loader.set_linear = _set_linear
    spec = loader(_Branch(complete(checkpoint, config), config), tokenizer)
    if "final_logits_bias" in checkpoint and (bias := checkpoint["final_logits_bias"]()).any():
        spec.decoder.projection.bias = bias[0, : len(spec.decoder.projection.weight)]
    if config.model_type == "smollm3":
        # SmolLM3 is a Llama in which some layers have no rotary embedding.
        for layer, is_rotary in zip(spec.decoder.layer, config.no_rope_layers, strict=False):
            for name in list(vars(layer.self_attention)):
                if name.startswith("rotary_") and not is_rotary:
                    delattr(layer.self_attention, name)
    return spec

"""Converts a Transformers chat model to int8 CTranslate2. Run as a script: SOURCE_FOLDER TARGET_FOLDER."""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from ctranslate2.converters import TransformersConverter

_PLAIN_LLAMAS = ("llama", "mistral", "qwen2", "qwen3")
_SAMPLE = (
    "The parcel was left at the door of the house, and I did not hear the bell. Can you send another one to me by "
    'Friday?\n1. "Where is my card?"\n2. "It cost $45, didn\'t it?"',
    "I want to get the money from the bank in the morning. how do i book a table for 4 at the cafe",
)
_SLOT = "\0"


def _chat(tokenizer: Any, *turns: str, asking: bool = True) -> str:
    messages = [{"role": ("user", "assistant")[index % 2], "content": turn} for index, turn in enumerate(turns)]
    return str(tokenizer.apply_chat_template(messages, add_generation_prompt=asking, tokenize=False))


def _smooth(model: Any, tokenizer: Any) -> None:
    """A few features are thousands of times larger than the rest, which 8 bits then round to nothing.

    So part of their size moves into the weights, as in SmoothQuant. The model's outputs stay as they were.
    """
    peaks: dict[Any, Any] = {}

    def note(layer: Any, inputs: Any) -> None:
        peaks[layer] = inputs[0][0].abs().amax(0).clamp(min=peaks.get(layer, 0))

    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_pre_hook(note)
    for text in (*_SAMPLE, *(_chat(tokenizer, each) for each in _SAMPLE)):
        model(**tokenizer(text, return_tensors="pt"))
    for block in model.model.layers:
        attention, mlp = block.self_attn, block.mlp
        for before, after in (
            (block.input_layernorm, (attention.q_proj, attention.k_proj, attention.v_proj)),
            (block.post_attention_layernorm, (mlp.gate_proj, mlp.up_proj)),
            (mlp.up_proj, (mlp.down_proj,)),
        ):
            scale = (peaks[after[0]] / peaks[after[0]].median()).clamp(min=1).sqrt()
            before.weight.div_(scale if before.weight.ndim == 1 else scale[:, None])
            for layer in after:
                layer.weight.mul_(scale)


def convert(source: Path, target: Path) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    if not tokenizer.chat_template:
        raise ValueError("it has no chat template; use an instruction-tuned model")

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, model_class: Any, path: str, **_: Any) -> Any:
            model = model_class.from_pretrained(path, dtype=torch.float32)
            if model.config.model_type in _PLAIN_LLAMAS and not getattr(model.config, "mlp_bias", False):
                with torch.no_grad():
                    _smooth(model, tokenizer)
            return model

    Converter(str(source)).convert(str(target), quantization="int8")
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    # A second turn comes without the template's own system message, which would only slow every step.
    earlier, both = _chat(tokenizer, "a", "b", asking=False), _chat(tokenizer, "a", "b", _SLOT)
    start = tokenizer.bos_token if tokenizer("a").input_ids[0] == tokenizer.bos_token_id else ""
    before, after = (start + both.removeprefix(earlier) if both.startswith(earlier) else _chat(tokenizer, _SLOT)).split(
        _SLOT
    )
    ends = {tokenizer.eos_token, *tokenizer.tokenize(earlier.rpartition("b")[2])[:1]}
    (target / "parapivot.json").write_text(json.dumps({"before": before, "after": after, "ends": sorted(ends)}))


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))

"""A graph for a Llama language model, which scores given tokens and writes none.

Many texts share one sequence, and a mask says which tokens each may see.
"""

from pathlib import Path

import numpy as np

from parapivot.models.onnx.graph import Builder


class _DecoderBuilder(Builder):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        if self.config.get("model_type") != "llama":
            raise ValueError("it is not a Llama model")
        self.groups, heads = self.config["num_key_value_heads"], self.config["num_attention_heads"]
        self.width, self.per_group = self.config["hidden_size"] // heads, heads // self.groups
        frequencies = self.config["rope_theta"] ** (-np.arange(0, self.width, 2) / self.width)
        angles = np.arange(self.config["max_position_embeddings"])[:, None] * frequencies
        tables = np.hstack([np.cos(angles), np.cos(angles)]), np.hstack([-np.sin(angles), np.sin(angles)])
        self.cosines, self.sines = (self.add("Gather", table.astype(np.float32), "positions") for table in tables)

    def norm(self, value: str, name: str) -> str:
        return self.add(
            "SimplifiedLayerNormalization", value, self.weight(f"{name}.weight"), epsilon=self.config["rms_norm_eps"]
        )

    def heads(self, value: str, per_group: int) -> str:
        """Groups × heads in a group × tokens × width."""
        return self.add(
            "Transpose",
            self.add("Reshape", value, np.array([-1, self.groups, per_group, self.width])),
            perm=[1, 2, 0, 3],
        )

    def rotate(self, value: str) -> str:
        half = self.width // 2
        ends = (half, self.width), (0, half)
        swapped = self.add("Concat", *(self.add("Slice", value, *np.array([[a], [b], [3]])) for a, b in ends), axis=3)
        return self.add("Add", self.add("Mul", value, self.cosines), self.add("Mul", swapped, self.sines))

    def layer(self, value: str, name: str) -> str:
        names = (f"{name}.self_attn.{part}_proj" for part in "qkv")
        query, key, content = self.dense(self.norm(value, f"{name}.input_layernorm"), *names)
        keys = self.add("Transpose", self.rotate(self.heads(key, 1)), perm=[0, 1, 3, 2])
        scores = self.add("MatMul", self.rotate(self.heads(query, self.per_group)), keys)
        scores = self.add("Add", self.add("Mul", scores, np.array(self.width**-0.5, np.float32)), "mask")
        attended = self.add("MatMul", self.add("Softmax", scores), self.heads(content, 1))
        attended = self.add("Reshape", self.add("Transpose", attended, perm=[2, 0, 1, 3]), np.array([0, -1]))
        value = self.add("Add", value, *self.dense(attended, f"{name}.self_attn.o_proj"))
        gate, up = self.dense(
            self.norm(value, f"{name}.post_attention_layernorm"), f"{name}.mlp.gate_proj", f"{name}.mlp.up_proj"
        )
        hidden = self.add("Mul", self.add("Mul", gate, self.add("Sigmoid", gate)), up)
        return self.add("Add", value, *self.dense(hidden, f"{name}.mlp.down_proj"))


def build_decoder(folder: Path) -> bytes:
    """Gives the log probability that each of `targets` follows the token at the same place in `sources`."""
    builder = _DecoderBuilder(folder)
    value = builder.look_up("model.embed_tokens.weight", "tokens")
    for index in range(builder.config["num_hidden_layers"]):
        value = builder.layer(value, f"model.layers.{index}")
    head = "lm_head" if "lm_head.weight" in builder.weights else "model.embed_tokens"
    [scores] = builder.dense(builder.norm(builder.add("Gather", value, "sources"), "model.norm"), head)
    chosen = builder.add(
        "GatherElements", builder.add("LogSoftmax", scores), builder.add("Unsqueeze", "targets", np.array([1])), axis=1
    )
    inputs = {"tokens": ["length"], "positions": ["length"], "sources": ["scored"], "targets": ["scored"]}
    return builder.finish(chosen, inputs, {"mask": ["length", "length"]})

"""Graphs for BERT, RoBERTa, XLM-R and MPNet. A batch holds texts of one length, so there is no padding to mask."""

from pathlib import Path

import numpy as np

from parapivot.models.onnx.graph import MICROSOFT, Builder

# The names of a layer's query, key, value, attention output and attention norm.
_BERT = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
_ATTENTION = dict.fromkeys(("bert", "roberta", "xlm-roberta"), _BERT) | {
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
}
INPUTS = {"tokens": ["texts", "length"], "positions": ["length"]}


class EncoderBuilder(Builder):
    def encode(self, layers: int | None = None) -> str:
        if self.config.get("model_type") not in _ATTENTION or self.config.get("hidden_act") != "gelu":
            raise ValueError("it is not a BERT, RoBERTa, XLM-R or MPNet encoder")
        value, bias = self.embed(), self.position_bias()
        for index in range(layers or self.config["num_hidden_layers"]):
            value = self.layer(value, f"encoder.layer.{index}", bias)
        return value

    def norm(self, value: str, skip: str, name: str) -> str:
        scale, shift = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        epsilon = self.config["layer_norm_eps"]
        return self.add("LayerNormalization", self.add("Add", value, skip), scale, shift, epsilon=epsilon)

    def embed(self) -> str:
        positions = self.weight("embeddings.position_embeddings.weight")
        if self.config["model_type"] != "bert":
            positions = positions[2:]  # These models count positions from after the padding token's id.
        if "embeddings.token_type_embeddings.weight" in self.weights:
            positions = positions + self.weight("embeddings.token_type_embeddings.weight")[0]
        tokens = self.look_up("embeddings.word_embeddings.weight", "tokens")
        return self.norm(tokens, self.add("Gather", positions, "positions"), "embeddings.LayerNorm")

    def position_bias(self) -> list[str]:
        """MPNet adds a learnt bias to attention, by bucket of distance: exact up to 8, then logarithmic."""
        if self.config["model_type"] != "mpnet":
            return []
        offset = np.arange(-511, 512)
        far = 8 + (np.log(np.maximum(np.abs(offset), 1) / 8) / np.log(128 / 8) * 8 + 1e-6).astype(int)
        bucket = np.where(np.abs(offset) < 8, np.abs(offset), np.minimum(far, 15)) + 16 * (offset > 0)
        by_offset = self.weight("encoder.relative_attention_bias.weight")[bucket].T[None]
        key, query = self.add("Add", "positions", np.array(511)), self.add("Unsqueeze", "positions", np.array([1]))
        return ["", "", self.add("Gather", np.ascontiguousarray(by_offset), self.add("Sub", key, query), axis=2)]

    def layer(self, value: str, name: str, bias: list[str]) -> str:
        *projections, output, norm = (f"{name}.attention.{part}" for part in _ATTENTION[self.config["model_type"]])
        heads = self.config["num_attention_heads"]
        inputs = self.dense(value, *projections)
        attended = self.add("MultiHeadAttention", *inputs, *bias, domain=MICROSOFT, num_heads=heads)
        return self.feed_forward(self.norm(self.dense(attended, output)[0], value, norm), name)

    def feed_forward(self, value: str, name: str) -> str:
        hidden = self.add("Gelu", *self.dense(value, f"{name}.intermediate.dense"), domain=MICROSOFT)
        return self.norm(self.dense(hidden, f"{name}.output.dense")[0], value, f"{name}.output.LayerNorm")


def build_encoder(folder: Path, layers: int | None = None) -> bytes:
    """Gives each token's vector, after all the layers or after so many of them."""
    builder = EncoderBuilder(folder)
    return builder.finish(builder.encode(layers), INPUTS)


def build_classifier(folder: Path) -> bytes:
    """Gives the log probability of each class, by RoBERTa's head."""
    builder = EncoderBuilder(folder)
    first = builder.add("Gather", builder.encode(), np.array(0), axis=1)
    [scores] = builder.dense(builder.add("Tanh", *builder.dense(first, "classifier.dense")), "classifier.out_proj")
    return builder.finish(builder.add("LogSoftmax", scores), INPUTS)

"""A graph for the lower layers of DeBERTa-v3, whose attention also weighs how far apart two tokens are."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parapivot.models.onnx.encoder_graph import EncoderBuilder
from parapivot.models.onnx.graph import MICROSOFT


class _DebertaBuilder(EncoderBuilder):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        if self.config.get("model_type") != "deberta-v2" or not self.config.get("share_att_key"):
            raise ValueError("it is not a DeBERTa-v3 encoder")
        self.heads = self.config["num_attention_heads"]
        self.width = self.config["hidden_size"] // self.heads
        # A score is the sum of three products.
        self.scale = (3 * self.width) ** -0.5
        self.distances = self.distance_vectors()

    def distance_vectors(self) -> NDArray[np.float32]:
        table = self.weight("encoder.rel_embeddings.weight")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        normal = (table - table.mean(axis=1, keepdims=True)) / spread
        return np.asarray(normal * self.weight("encoder.LayerNorm.weight") + self.weight("encoder.LayerNorm.bias"))

    def embed(self) -> str:
        tokens = self.look_up("embeddings.word_embeddings.weight", "tokens")
        scale, shift = self.weight("embeddings.LayerNorm.weight"), self.weight("embeddings.LayerNorm.bias")
        return self.add("LayerNormalization", tokens, scale, shift, epsilon=self.config["layer_norm_eps"])

    def by_distance(self, value: str, projection: str, places: str) -> str:
        """Multiplies each token by every distance, and then picks the distance of each pair of tokens."""
        table = (
            self.distances @ self.weight(f"{projection}.weight").T + self.weight(f"{projection}.bias")
        ) * self.scale
        table = np.ascontiguousarray(table.reshape(-1, self.heads, self.width).transpose(1, 2, 0), np.float32)
        by_head = self.add("Reshape", value, np.array([0, 0, self.heads, self.width]))
        by_head = self.add("Transpose", by_head, perm=[0, 2, 1, 3])
        products = self.add("MatMul", by_head, self.add("Gather", table, "buckets", axis=2))
        return self.add("Gather", self.add("Reshape", products, np.array([0, 0, -1])), places, axis=2)

    def attend(self, value: str, name: str) -> str:
        projections = [f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, content = self.dense(value, *projections)
        bias = self.add(
            "Add", self.by_distance(query, projections[1], "by_query"), self.by_distance(key, projections[0], "by_key")
        )
        attended = self.add(
            "MultiHeadAttention",
            *(query, key, content, "", "", bias),
            domain=MICROSOFT,
            num_heads=self.heads,
            scale=self.scale,
        )
        [output] = self.dense(attended, f"{name}.attention.output.dense")
        return self.norm(output, value, f"{name}.attention.output.LayerNorm")


def build_deberta(folder: Path, layers: int) -> bytes:
    """Gives each token's state after this many layers. The higher ones are left out."""
    builder = _DebertaBuilder(folder)
    value = builder.embed()
    for name in (f"encoder.layer.{index}" for index in range(layers)):
        value = builder.feed_forward(builder.attend(value, name), name)
    square = ["length", "length"]
    inputs = {"tokens": ["texts", "length"], "buckets": ["distances"], "by_query": square, "by_key": square}
    return builder.finish(value, inputs)

"""An ONNX graph for a BERT, XLM-R or MPNet sentence encoder, built from its published weights.

Exporting one would need PyTorch, and not every model is published with one. A batch holds texts of one length,
so there is no padding to mask.
"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file
from scipy.linalg import hadamard

# The names of a layer's query, key, value, attention output and attention norm.
_BERT = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
_ATTENTION = {"bert": _BERT, "xlm-roberta": _BERT, "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")}
_ONE, _ZERO_POINT = np.array(1, np.float32), np.array(128, np.uint8)
_ROTATED_TOGETHER = 32
_MICROSOFT = "com.microsoft"


class _Builder:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        if self.config.get("model_type") not in _ATTENTION or self.config.get("hidden_act") != "gelu":
            raise ValueError("it is not a BERT, XLM-R or MPNet encoder")
        self.weights = load_file(folder / "model.safetensors")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
                value = self.constants[-1].name
            names.append(value)
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return f"value{len(self.nodes) - 1}"

    def weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self.weights[name], np.float32)

    def dense(self, value: str, *names: str) -> list[str]:
        """Layers that share an input, in 8 bits. Each token has a step of its own, so its neighbours change nothing."""
        weights = [self.weight(f"{name}.weight").T for name in names]
        # A few features are far larger than the rest. Rotating spreads them out, and the weights rotate back.
        block = math.gcd(len(weights[0]), _ROTATED_TOGETHER)
        rotation = (hadamard(block) / block**0.5).astype(np.float32)
        rotated = self.add("MatMul", self.add("Reshape", value, np.array([-1, block])), rotation)
        value = self.add("Reshape", rotated, self.add("Shape", value))
        step = self.add("Mul", self.add("ReduceMax", self.add("Abs", value), axes=[-1]), np.array(1 / 127, np.float32))
        value = self.add("QuantizeLinear", self.add("Div", value, step), _ONE, _ZERO_POINT)
        outputs = []
        for name, weight in zip(names, weights, strict=True):
            weight = (rotation @ weight.reshape(-1, block, weight.shape[1])).reshape(weight.shape)
            # Older processors add neighbouring products in 16 bits, so two neighbours must fit in a byte together.
            steps = np.abs(np.vstack([weight, weight[:-1:2] + weight[1::2]])).max(axis=0, initial=1e-12) / 127
            operands = value, np.rint(weight / steps).astype(np.int8), _ONE, steps, _ZERO_POINT
            product = self.add("MatMulIntegerToFloat", *operands, domain=_MICROSOFT)
            outputs.append(self.add("Add", self.add("Mul", product, step), self.weight(f"{name}.bias")))
        return outputs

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
        table = self.weight("embeddings.word_embeddings.weight").astype(np.float16)
        tokens = self.add("Cast", self.add("Gather", table, "tokens"), to=TensorProto.FLOAT)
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
        attended = self.add("MultiHeadAttention", *inputs, *bias, domain=_MICROSOFT, num_heads=heads)
        value = self.norm(self.dense(attended, output)[0], value, norm)
        hidden = self.add("Gelu", *self.dense(value, f"{name}.intermediate.dense"), domain=_MICROSOFT)
        return self.norm(self.dense(hidden, f"{name}.output.dense")[0], value, f"{name}.output.LayerNorm")


def build_graph(folder: Path) -> bytes:
    """Takes `tokens` (texts × length) and `positions` (0 to length − 1), and gives each token's vector."""
    builder = _Builder(folder)
    value, bias = builder.embed(), builder.position_bias()
    for index in range(builder.config["num_hidden_layers"]):
        value = builder.layer(value, f"encoder.layer.{index}", bias)
    inputs = [
        helper.make_tensor_value_info("tokens", TensorProto.INT64, ["texts", "length"]),
        helper.make_tensor_value_info("positions", TensorProto.INT64, ["length"]),
    ]
    output = helper.make_tensor_value_info(value, TensorProto.FLOAT, None)
    graph = helper.make_graph(builder.nodes, "encoder", inputs, [output], builder.constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)]
    return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

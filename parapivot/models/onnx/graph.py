"""Building an ONNX graph in 8 bits from a model's published weights.

Exporting one would need PyTorch, and not every model is published with one.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from parapivot.models.checkpoints import read_checkpoint
from parapivot.models.smoothing import rotate_rows, rotation_for

_ONE, _ZERO_POINT = np.array(1, np.float32), np.array(128, np.uint8)
_ROTATED_TOGETHER = 32
_PREFIXES = {"xlm-roberta": "roberta", "deberta-v2": "deberta"}
MICROSOFT = "com.microsoft"


class Builder:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        # A model with a head has its type before the name of every other weight.
        prefix = f"{_PREFIXES.get(kind := self.config.get('model_type'), kind)}."
        self.weights = {name.removeprefix(prefix): read() for name, read in read_checkpoint(folder).items()}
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
        # The graph smooths the input by rotating it, and the weights rotate it back.
        rotation = rotation_for(len(weights[0]), _ROTATED_TOGETHER)
        rotated = self.add("MatMul", self.add("Reshape", value, np.array([-1, len(rotation)])), rotation)
        value = self.add("Reshape", rotated, self.add("Shape", value))
        step = self.add("Mul", self.add("ReduceMax", self.add("Abs", value), axes=[-1]), np.array(1 / 127, np.float32))
        value = self.add("QuantizeLinear", self.add("Div", value, step), _ONE, _ZERO_POINT)
        outputs = []
        for name, weight in zip(names, weights, strict=True):
            weight = rotate_rows(weight, rotation)
            # Older processors add neighbouring products in 16 bits, so two neighbours must fit in a byte together.
            steps = np.abs(np.vstack([weight, weight[:-1:2] + weight[1::2]])).max(axis=0, initial=1e-12) / 127
            operands = value, np.rint(weight / steps).astype(np.int8), _ONE, steps, _ZERO_POINT
            product = self.add("MatMulIntegerToFloat", *operands, domain=MICROSOFT)
            product = self.add("Mul", product, step)
            outputs.append(
                self.add("Add", product, self.weight(f"{name}.bias")) if f"{name}.bias" in self.weights else product
            )
        return outputs

    def look_up(self, name: str, ids: str) -> str:
        return self.add("Cast", self.add("Gather", self.weight(name).astype(np.float16), ids), to=TensorProto.FLOAT)

    def finish(self, output: str, shapes: dict[str, list[str]]) -> bytes:
        """`shapes` names the axes of each input. Every input holds integers."""
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, shape) for name, shape in shapes.items()]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "model", inputs, outputs, self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

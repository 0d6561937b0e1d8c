"""Reading a model's published weights as NumPy arrays, one at a time."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  Importing it teaches NumPy bfloat16.
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from parapivot.models.folder import WEIGHT_FILES
from parapivot.models.pickled import read_pickled

# Each weight has a function that reads a fresh copy, so that only those in use take memory.
Checkpoint = dict[str, Callable[[], NDArray[Any]]]


def read_checkpoint(folder: Path) -> Checkpoint:
    first = next((folder / name for name in WEIGHT_FILES if (folder / name).exists()), None)
    if first is None:
        raise ValueError("it has no model.safetensors or pytorch_model.bin")
    shards = set(json.loads(first.read_bytes())["weight_map"].values()) if first.suffix == ".json" else {first.name}
    checkpoint: Checkpoint = {}
    for shard in sorted(shards):
        checkpoint |= (_read_safetensors if shard.endswith(".safetensors") else read_pickled)(folder / shard)
    return checkpoint


def _read_safetensors(path: Path) -> Checkpoint:
    def read(name: str) -> Any:
        # An open file keeps in memory whatever has been read from it.
        with safe_open(path, "numpy") as file:
            return file.get_tensor(name)

    try:
        with safe_open(path, "numpy") as file:
            names = file.keys()
    except SafetensorError as error:
        raise ValueError(f"{path.name} is damaged or cut short ({error})") from error
    return {name: partial(read, name) for name in names}

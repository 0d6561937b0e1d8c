"""Reading PyTorch's weight files without PyTorch.

Such a file is a pickle, which may name any function to be called. Nothing that it names is imported or called here.
The few names that describe tensors are answered with stand-ins, and any other is refused.
"""

import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

_STORAGE_TYPES = {
    "DoubleStorage": np.float64,
    "FloatStorage": np.float32,
    "HalfStorage": np.float16,
    "BFloat16Storage": ml_dtypes.bfloat16,
    "LongStorage": np.int64,
    "IntStorage": np.int32,
    "ByteStorage": np.uint8,
    "BoolStorage": np.bool_,
}
_LEGACY_MAGIC_NUMBER = 0x1950A86A20F9469CFC6C


class _TensorLister(pickle.Unpickler):
    """Loads each tensor as its storage's key, with its offset, shape and strides in that storage."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.types: dict[str, np.dtype[Any]] = {}

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda key, offset, shape, strides, *_: (key, offset, shape, strides)
            case "torch._utils", "_rebuild_parameter":
                return lambda tensor, *_: tensor
            case "torch", _ if name in _STORAGE_TYPES:
                return name
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}")

    def persistent_load(self, storage: Any) -> Any:
        _, kind, key, *_ = storage
        self.types[key] = np.dtype(_STORAGE_TYPES[kind])
        return key


def read_pickled(path: Path) -> dict[str, Callable[[], NDArray[Any]]]:
    def read(key: str, offset: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> NDArray[Any]:
        size = types[key].itemsize
        # NumPy refuses a tensor that reaches outside its storage.
        return np.ndarray(shape, types[key], read_storage(key), offset * size, [each * size for each in strides]).copy()

    try:
        tensors, types, read_storage = (_list_zip if zipfile.is_zipfile(path) else _list_legacy)(path)
        return {name: partial(read, *tensor) for name, tensor in tensors.items()}
    except Exception as error:  # A damaged pickle can raise any error.
        raise ValueError(f"{path.name} is damaged, or holds more than weights ({error})") from error


_Listing = tuple[dict[str, Any], dict[str, np.dtype[Any]], Callable[[str], bytes]]


def _list_zip(path: Path) -> _Listing:
    with zipfile.ZipFile(path) as archive:
        root = archive.namelist()[0].partition("/")[0]
        with archive.open(f"{root}/data.pkl") as file:
            lister = _TensorLister(file)
            tensors = lister.load()

    def read_storage(key: str) -> bytes:
        with zipfile.ZipFile(path) as archive:
            return archive.read(f"{root}/data/{key}")

    return tensors, lister.types, read_storage


def _list_legacy(path: Path) -> _Listing:
    """Before PyTorch 1.6, a file was five pickles and then each storage after its length."""
    with path.open("rb") as file:
        if _TensorLister(file).load() != _LEGACY_MAGIC_NUMBER:
            raise ValueError("PyTorch did not write it")
        _version, _system = _TensorLister(file).load(), _TensorLister(file).load()
        lister = _TensorLister(file)
        tensors, places = lister.load(), {}
        for key in _TensorLister(file).load():
            size = int.from_bytes(file.read(8), "little") * lister.types[key].itemsize
            places[key] = file.tell(), size
            if file.seek(size, 1) > path.stat().st_size:
                raise ValueError("it is cut short")

    def read_storage(key: str) -> bytes:
        with path.open("rb") as file:
            file.seek(places[key][0])
            return file.read(places[key][1])

    return tensors, lister.types, read_storage

"""Putting a CTranslate2 model on the GPU only if it really runs there."""

import ctypes
import logging
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_ADVICE = 'CTranslate2 needs cuBLAS 12, which pip install ".[gpu]" brings'
# Each library comes before those that need it.
_CUBLAS = ("lib/libcublasLt.so.12", "lib/libcublas.so.12", "bin/cublasLt64_12.dll", "bin/cublas64_12.dll")


def load_on_device(load: Callable[..., Any], try_out: Callable[[Any], object], device: str, replicas: int) -> Any:
    """`load` takes CTranslate2's options. A driver proves nothing, since the libraries are loaded on first use."""
    import ctranslate2

    if device == "cuda" or (device == "auto" and ctranslate2.get_cuda_device_count() > 0):
        try:
            load_cublas()
            model = load(device="cuda", compute_type="auto", inter_threads=2, intra_threads=1)
            try_out(model)
        except (RuntimeError, ValueError, OSError) as error:
            if device == "cuda":
                raise RuntimeError(f"{error}. {_ADVICE}") from error
            _say_once(str(error))
        else:
            return model
    # Single-threaded replicas share the weights and beat one model spread over the cores.
    return load(device="cpu", compute_type="int8", inter_threads=replicas, intra_threads=1)


def load_cublas() -> None:
    """CTranslate2 asks for cuBLAS by name. The system does not look where pip puts it, but finds a loaded one."""
    package = find_spec("nvidia")
    for folder in (package and package.submodule_search_locations) or ():
        for library in filter(Path.exists, (Path(folder, "cublas", name) for name in _CUBLAS)):
            ctypes.CDLL(str(library))


@cache
def _say_once(cause: str) -> None:
    logging.getLogger("parapivot").warning("Using the CPU, since the GPU failed a trial: %s. %s.", cause, _ADVICE)

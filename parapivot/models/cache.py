"""Models from the Hugging Face hub or a folder, converted once and kept in the user's cache."""

import hashlib
import logging
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

from parapivot.basics.errors import InputError, ModelError
from parapivot.models.folder import cache_folder, is_converted

log = logging.getLogger("parapivot")
_MODEL_FILES = ("*.json", "*.model", "*.spm", "*.jinja", "*.safetensors", "pytorch_model*.bin")


def is_folder(model: str) -> bool:
    """Folders are made absolute where they are named, so anything else is a name on the hub."""
    return Path(model).is_absolute()


@cache
def model_identity(model: str) -> str:
    """A folder is known by its contents, so moving it costs nothing and retraining it is noticed."""
    if not is_folder(model):
        return model
    patterns = (*_MODEL_FILES, "model.bin") if is_converted(Path(model)) else _MODEL_FILES
    paths = sorted(path for pattern in patterns for path in Path(model).glob(pattern))
    if not paths:
        raise InputError(f"There is no model in {model}. Name a folder written by save_pretrained().")
    listing = repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths])
    memo = cache_folder() / "digests" / hashlib.sha256(listing.encode()).hexdigest()
    if not memo.exists() or not memo.stat().st_size:
        whole = hashlib.sha256()
        for path in paths:
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        memo.parent.mkdir(exist_ok=True)
        memo.write_text(f"sha256:{whole.hexdigest()[:24]}")
    return memo.read_text()


def converted_folder(model: str, runtime: str) -> Path:
    return cache_folder() / runtime / re.sub(r"[^\w.-]", "--", model_identity(model))


def ensure_converted(model: str, runtime: str, convert: Callable[[Path, Path], None], advice: str) -> Path:
    """`convert` takes the model's folder and one to create, which is moved into place only when whole."""
    target = converted_folder(model, runtime)
    if target.exists():
        return target
    from filelock import FileLock

    target.parent.mkdir(exist_ok=True)
    unfinished = Path(f"{target}.partial")
    with FileLock(f"{target}.lock"):
        if not target.exists():
            log.info("Fetching and converting %s. This happens once.", model)
            source = Path(model) if is_folder(model) else _download(model, advice)
            try:
                shutil.rmtree(unfinished, ignore_errors=True)
                convert(source, unfinished)
                unfinished.rename(target)
            except (ValueError, LookupError, OSError, RuntimeError) as error:
                raise ModelError(f"Could not convert the model {model}: {error}") from error
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
    return target


def run_converter(use: Literal["translating", "chatting", "scoring"], source: Path, target: Path) -> None:
    """Converts to CTranslate2 in a process of its own, so that the full-size weights leave memory afterwards."""
    command = [sys.executable, "-P", "-m", "parapivot.models.converter", use, str(source), str(target)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        last_line = (result.stderr.strip().splitlines() or [f"exit status {result.returncode}"])[-1]
        raise ValueError(last_line.split("Error: ")[-1])


def _download(model: str, advice: str) -> Path:
    from parapivot.models.hub import download

    return download(model, advice)

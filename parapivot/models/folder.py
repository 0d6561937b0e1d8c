"""The user's cache folder, where models are kept, and the files in a model's own folder."""

import os
from pathlib import Path

import platformdirs

# The first of these that a model has is used.
WEIGHT_FILES = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)


def cache_folder() -> Path:
    folder = Path(os.environ.get("PARAPIVOT_CACHE") or platformdirs.user_cache_dir("parapivot"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def is_converted(folder: Path) -> bool:
    """Tells whether CTranslate2's own tool wrote the folder."""
    return (folder / "model.bin").exists() and not any((folder / name).exists() for name in WEIGHT_FILES)

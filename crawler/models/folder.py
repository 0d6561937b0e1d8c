"""The user's cache folder, where models are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    folder = Path(os.environ.get("PARAPIVOT_CACHE") or platformdirs.user_cache_dir("parapivot"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder

"""What a sentence-transformers model says to do with its tokens' vectors. We take their mean, and nothing else."""

import json
import shutil
from pathlib import Path
from typing import Any

_FOLLOWED = ("Transformer", "Pooling", "Normalize")
_FILES = ("modules.json", "config_sentence_transformers.json", "*/config.json")


def copy_recipe(source: Path, target: Path) -> None:
    for path in (path for pattern in _FILES for path in source.glob(pattern)):
        copy = target / path.relative_to(source)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(path, copy)


def unfollowed_step(folder: Path) -> str | None:
    def read(name: str) -> Any:
        return json.loads((folder / name).read_bytes()) if (folder / name).exists() else {}

    for module in read("modules.json") or [{"type": "Pooling", "path": "1_Pooling"}]:
        kind = module["type"].rpartition(".")[2]
        if kind not in _FOLLOWED:
            return f"it has a {kind} module"
        if kind == "Pooling" and (modes := _pooling_modes(read(f"{module['path']}/config.json"))) != ["mean"]:
            return f"it pools by {' and '.join(modes)}"
    return (
        "it puts a prompt before each text"
        if read("config_sentence_transformers.json").get("default_prompt_name")
        else None
    )


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    """Newer models name the modes, and older ones have a switch for each."""
    named = config.get("pooling_mode") or [
        key.removeprefix("pooling_mode_").removesuffix("_tokens")
        for key, is_on in config.items()
        if key.startswith("pooling_mode_") and is_on
    ]
    return [named] if isinstance(named, str) else list(named) or ["mean"]

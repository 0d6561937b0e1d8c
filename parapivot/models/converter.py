"""Converts a model to 8-bit CTranslate2. `cache.run_converter` runs this module with: USE SOURCE TARGET."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from parapivot.models.checkpoints import read_checkpoint
from parapivot.models.conventions import chat_conventions, translator_conventions
from parapivot.models.folder import is_converted

_COPY_TOKENIZER = "--copy_files with its tokenizer's files, such as tokenizer.json and tokenizer_config.json"


def convert(use: str, source: Path, target: Path) -> None:
    config = None if is_converted(source) else _read_config(source)
    tokenizer = _read_tokenizer(source)
    conventions = {}
    if use == "translating":
        conventions = translator_conventions(tokenizer, config.model_type if config else None)
    elif use == "chatting":
        conventions = chat_conventions(tokenizer)
    target.mkdir()
    if config:
        from parapivot.models.architectures import build_spec

        spec = build_spec(read_checkpoint(source), config, tokenizer)
        spec.validate()
        spec.optimize(quantization="int8_float32")
        spec.save(str(target))
    else:
        for path in (source / "model.bin", source / "config.json", *source.glob("*vocabulary.*")):
            shutil.copyfile(path, target / path.name)
    _name_start_token(target / "config.json")
    if hasattr(tokenizer, "backend_tokenizer"):
        tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    else:
        pieces = "source.spm" if conventions.get("family") == "marian" else "sentencepiece.bpe.model"
        shutil.copyfile(source / pieces, target / "pieces.model")
    (target / "parapivot.json").write_text(json.dumps(conventions))


def _name_start_token(path: Path) -> None:
    """CTranslate2 will not load a model that names no start token, and SmolLM3's tokenizer has none."""
    config = json.loads(path.read_bytes())
    path.write_text(json.dumps(config | {"bos_token": config.get("bos_token") or config["eos_token"]}, indent=2))


def _read_config(source: Path) -> Any:
    from transformers import AutoConfig

    from parapivot.models.architectures import ARCHITECTURES

    stated = json.loads((source / "config.json").read_bytes())
    kind = f"{'quantised ' if stated.get('quantization_config') else ''}{stated.get('model_type')}"
    if kind not in ARCHITECTURES:
        raise ValueError(
            f"it is a {kind} model, and parapivot converts only {', '.join(ARCHITECTURES)}. Convert it with "
            f"CTranslate2's ct2-transformers-converter, adding {_COPY_TOKENIZER}. Then name that folder as the model."
        )
    return AutoConfig.from_pretrained(source)


def _read_tokenizer(source: Path) -> Any:
    from transformers import AutoTokenizer

    if is_converted(source) and not (source / "tokenizer_config.json").exists():
        raise ValueError(f"it has no tokenizer_config.json. Convert it again, adding {_COPY_TOKENIZER}.")
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    # Transformers 5 leaves M2M100's language tokens out of its vocabulary.
    vocabulary = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
    tokenizer.get_vocab = lambda: vocabulary
    return tokenizer


if __name__ == "__main__":
    # The libraries would spend seconds on importing PyTorch wherever it happens to be installed.
    sys.modules["torch"] = None  # type: ignore[assignment]
    convert(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))

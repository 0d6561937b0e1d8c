"""Converts a Transformers model to int8 CTranslate2. Run as a script: SOURCE_FOLDER TARGET_FOLDER."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import transformers
from ctranslate2.converters import TransformersConverter

_FAMILIES = {"marian": "marian", "m2m_100": "m2m100", "t5": "t5", "mt5": "t5"}


class _Converter(TransformersConverter):  # type: ignore[misc]
    def load_tokenizer(self, *args: Any, **kwargs: Any) -> Any:
        """Transformers 5 leaves M2M100's language tokens out of its vocabulary."""
        tokenizer = super().load_tokenizer(*args, **kwargs)
        vocabulary = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
        tokenizer.get_vocab = lambda: vocabulary
        return tokenizer


def convert(source: Path, target: Path) -> None:
    model_type = transformers.AutoConfig.from_pretrained(source).model_type
    if model_type not in _FAMILIES:
        raise ValueError(f"it is a {model_type} model; use a Marian, M2M100, NLLB or T5 model")
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    _Converter(str(source)).convert(str(target), quantization="int8")
    if hasattr(tokenizer, "backend_tokenizer"):
        tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    else:
        pieces = "source.spm" if model_type == "marian" else "sentencepiece.bpe.model"
        shutil.copyfile(source / pieces, target / "pieces.model")
    facts = {
        "family": "nllb" if "Nllb" in type(tokenizer).__name__ else _FAMILIES[model_type],
        "source_language": getattr(tokenizer, "source_lang", None),
        "target_language": getattr(tokenizer, "target_lang", None),
    }
    (target / "parapivot.json").write_text(json.dumps(facts))


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))

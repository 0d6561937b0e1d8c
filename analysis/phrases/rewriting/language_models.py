"""How likely a sentence is: by an n-gram model through KenLM, or a small neural model through CTranslate2."""

import json
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from parapivot.analysis.phrases.tokens import Tokeniser
from parapivot.basics.errors import InputError, require_extra
from parapivot.basics.machine import usable_cores
from parapivot.models.cache import ensure_converted, run_converter

_NGRAM_SUFFIXES = (".arpa", ".lm", ".gz", ".bin", ".binary", ".klm", ".blm")
_LONGEST_INPUT_TOKENS = 512


class SentenceScorer(Protocol):
    def log_probabilities(self, sentences: Sequence[str]) -> list[float]:
        """Natural logarithms."""


def load_language_model(name: str, language: str) -> SentenceScorer:
    path = Path(name).expanduser()
    if path.is_file() or path.suffix.lower() in _NGRAM_SUFFIXES:
        return _NgramModel(path, language)
    return _NeuralModel(str(path.resolve()) if path.is_dir() else name)


def load_arpa(path: Path) -> Any:
    require_extra("phrases", "An n-gram language model", "kenlm")
    import kenlm

    if not path.is_file():
        raise InputError(f"There is no language model {path}.")
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    try:
        return kenlm.Model(str(path), config)
    except (OSError, UnicodeError) as error:
        cause = " ".join(str(error).split()).rpartition("'.")[2].strip(" )")[-200:]
        raise InputError(f"{path} is not a language model that KenLM reads: {cause}") from None


class _NgramModel:
    def __init__(self, path: Path, language: str) -> None:
        self._model, self._tokeniser = load_arpa(path), Tokeniser(language)

    def log_probabilities(self, sentences: Sequence[str]) -> list[float]:
        """A word is put in lower case unless the model knows it as it is."""
        model = self._model
        tokenised = ([w if w in model else w.lower() for w in self._tokeniser(each).split()] for each in sentences)
        return [model.score(" ".join(words)) * math.log(10) for words in tokenised]


class _NeuralModel:
    def __init__(self, name: str) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        convert = partial(run_converter, "scoring")
        folder = ensure_converted(name, "ctranslate2-int8-lm", convert, "Check the name, or name an ARPA file.")
        try:
            self._generator = ctranslate2.Generator(str(folder), inter_threads=usable_cores(), intra_threads=1)
        except (RuntimeError, ValueError):
            raise InputError(f"{name} is not a model that predicts the next word. Try distilbert/distilgpt2.") from None
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._start = json.loads((folder / "config.json").read_bytes())["bos_token"]

    def log_probabilities(self, sentences: Sequence[str]) -> list[float]:
        encoded = self._tokenizer.encode_batch(list(sentences), add_special_tokens=False)
        results = self._generator.score_batch(
            [[self._start, *each.tokens] for each in encoded],
            max_batch_size=512,
            batch_type="tokens",
            max_input_length=_LONGEST_INPUT_TOKENS,
        )
        return [sum(result.log_probs) for result in results]

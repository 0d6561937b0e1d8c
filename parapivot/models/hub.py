"""Downloading a model from the Hugging Face hub. Files are asked for by name, since a mirror may list no folder."""

import io
import json
import logging
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from tqdm import tqdm

from parapivot.basics.errors import ModelError
from parapivot.models.folder import WEIGHT_FILES

log = logging.getLogger("parapivot")
_LONGEST_WAIT_SECONDS = 86_400
# A model has only some of these.
_SMALL_FILES = (
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    "vocab.json",
    "target_vocab.json",
    "source.spm",
    "target.spm",
    "spiece.model",
    "tokenizer.model",
    "sentencepiece.bpe.model",
    "config_sentence_transformers.json",
)


class _ProgressLines(tqdm):  # type: ignore[type-arg]
    """Logs how many megabytes have come, where there is no terminal to draw a bar on."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.pop("name", None)
        options.update(disable=False, mininterval=2, miniters=1, file=io.StringIO())
        self._last_said = (0, 0)
        super().__init__(*arguments, **options)

    def display(self, *_: Any, **__: Any) -> None:
        megabytes = int(self.n // 10**6), int((self.total or 0) // 10**6)
        if megabytes[1] > 10 and megabytes != self._last_said:
            self._last_said = megabytes
            log.info("Downloading: %d of %d MB.", *megabytes)


def download(model: str, advice: str) -> Path:
    """Returns the model's folder in the hub's cache. `advice` ends the message if the model cannot be had."""
    # People set a timeout of years to mean none, and the hub's client then cannot open a connection.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
    try:
        folder = _fetch(model, "config.json").parent
        for name in _SMALL_FILES:
            _fetch_if_there(model, name)
        if modules := _fetch_if_there(model, "modules.json"):
            for module in json.loads(modules.read_bytes()):
                _fetch_if_there(model, f"{module['path']}/config.json".lstrip("/"))
        weights = next(filter(None, (_fetch_if_there(model, name) for name in WEIGHT_FILES)), None)
        if weights is None:
            raise FileNotFoundError("it has no weights in safetensors or in PyTorch's format")
        if weights.suffix == ".json":
            for shard in sorted(set(json.loads(weights.read_bytes())["weight_map"].values())):
                _fetch(model, shard)
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the system's.
        cause, status = error.__cause__ or error, _status_of(error)
        reason = f"the hub answered HTTP {status}" if status else str(cause).strip().partition("\n")[0] or repr(cause)
        raise ModelError(f"Could not download the model {model}: {reason.rstrip('.')}. {advice}") from error
    return folder


def _fetch(model: str, name: str) -> Path:
    bar: Any = None if log.isEnabledFor(logging.INFO) and sys.stderr.isatty() else _ProgressLines
    return Path(hf_hub_download(model, name, tqdm_class=bar))


def _fetch_if_there(model: str, name: str) -> Path | None:
    """A broken connection is an error, since a model that lacks one of its files might still convert, wrongly."""
    try:
        return _fetch(model, name)
    except EntryNotFoundError as error:
        if _status_of(error) == 404 or constants.HF_HUB_OFFLINE:
            return None
        raise


def _status_of(error: BaseException) -> int | None:
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    return next((response.status_code for response in responses if response is not None), None)

"""What every local kind shares. A kind says only which model serves which pair."""

import asyncio
from abc import abstractmethod
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field, PositiveInt, ValidationInfo

from parapivot.crawler.engines.base import Engine, EngineError, Fault, Pair, Reply, Settings
from parapivot.crawler.engines.local.runner import Runner, load_runner, unload_runners
from parapivot.crawler.engines.local.tokens import Tokens
from parapivot.crawler.errors import require_extra
from parapivot.crawler.limits import Limits
from parapivot.crawler.machine import usable_cores
from parapivot.crawler.models.cache import converted_folder, ensure_converted, model_identity, run_converter
from parapivot.crawler.records import Failure, Outcome
from parapivot.crawler.text.languages import plain_code
from parapivot.crawler.text.sentences import has_letters, rejoin, split_sentences

_RUNTIME = "ctranslate2-int8"
# Models are trained on single sentences, and drop the end of longer inputs.
_LONGEST_SENTENCE = 400
# A request makes about three batches. Fewer sentences sort worse by length, and more take long to store.
_REQUEST_SIZE, _SIZE_OF_A_PROMPT = 26_000, 20


def _locate(model: str, info: ValidationInfo) -> str:
    """A folder is relative to the config file."""
    folder: Path = (info.context or {}).get("folder", Path()) / Path(model).expanduser()
    is_path = model.startswith((".", "~")) or Path(model).is_absolute() or folder.is_dir()
    return str(folder.resolve()) if is_path else model


def _plain_pair(key: str) -> str:
    for cut in (index for index, character in enumerate(key) if character == "-"):
        source, target = plain_code(key[:cut]), plain_code(key[cut + 1 :])
        if source and target:
            return f"{source}-{target}"
    raise ValueError('each key is a source and a target language, such as "en-de"')


ModelName = Annotated[str, Field(min_length=1), AfterValidator(_locate)]
ModelsByPair = Annotated[dict[Annotated[str, AfterValidator(_plain_pair)], ModelName], Field(default={})]
BeamSize = Annotated[int, Field(ge=1, le=32)]


class LocalSettings(Settings):
    beam_size: BeamSize = 4
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: PositiveInt | None = None


class LocalEngine(Engine):
    hosted = False
    # What to do when a model cannot be downloaded.
    advice: ClassVar[str] = "Check the name and the connection, or name a folder in parapivot.toml."

    def __init__(self, name: str, settings: LocalSettings) -> None:
        self.name, self.kind, self._local = name, settings.kind, settings
        self._replicas = settings.threads or usable_cores()
        # One request more than there are replicas, so that none idles while a reply is stored.
        self.limits = Limits(640, _REQUEST_SIZE, longest_text=4_000, concurrency=self._replicas + 1)
        self._threads = ThreadPoolExecutor(self.limits.concurrency, thread_name_prefix=name)
        self._refused: set[Pair] = set()

    @abstractmethod
    def model_for(self, pair: Pair) -> str | None: ...

    @abstractmethod
    def chosen_models(self) -> dict[str, str]:
        """The models that the settings name, by what they are for."""

    def identity(self, pair: Pair | None = None) -> str:
        if pair and (model := self.model_for(pair)):
            models = [model_identity(model)]
        else:
            models = [f"{use}={model_identity(name)}" for use, name in sorted(self.chosen_models().items())]
        return " ".join([self.kind, *models, f"beam_size={self._local.beam_size}"])

    def supports(self, pair: Pair) -> bool:
        return self.model_for(pair) is not None and pair not in self._refused

    def size(self, text: str) -> int:
        return len(text) + _SIZE_OF_A_PROMPT

    def readiness(self) -> str:
        return "ready" if find_spec("ctranslate2") else 'needs: pip install ".[local]"'

    async def connect(self, pairs: Collection[Pair]) -> None:
        require_extra("local", f"The engine {self.name}", "ctranslate2", "sentencepiece")
        # Nothing else runs on this loop yet, so a download may block it.
        for pair in pairs:
            if model := self.model_for(pair):
                if not converted_folder(model, _RUNTIME).exists():
                    require_extra("local", f"Converting {model}", "torch", "transformers")
                if not Tokens(ensure_converted(model, _RUNTIME, _convert, self.advice)).supports(pair):
                    self._refused.add(pair)

    async def translate(self, texts: Sequence[str], pair: Pair) -> Reply:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._translate, texts, pair)

    async def close(self) -> None:
        unload_runners()

    def _translate(self, texts: Sequence[str], pair: Pair) -> Reply:
        parts = [split_sentences(text, pair[0], _LONGEST_SENTENCE) for text in texts]
        sentences = [part.strip() for text in parts for part in text if has_letters(part)]
        folder = converted_folder(self.model_for(pair) or "", _RUNTIME)
        try:
            runner = load_runner(folder, self._local.device, self._replicas)
            outcomes = runner.translate(sentences, pair, self._local.beam_size)
        except (RuntimeError, ValueError, OSError) as error:
            advice = f'set device = "cpu" if the GPU is at fault, or delete {folder} to convert it again'
            raise EngineError(Fault.FATAL, "the model failed", f"{error}; {advice}") from error
        return Reply([_assemble(text, outcomes, pair[1]) for text in parts])


def _convert(source: Path, target: Path) -> None:
    run_converter(Path(__file__).with_name("convert.py"), source, target)
    Runner(target, "cpu", 1).check()


def _assemble(parts: list[str], outcomes: dict[str, Outcome], language: str) -> Outcome:
    translations = {}
    for sentence in (part.strip() for part in parts if has_letters(part)):
        outcome = outcomes[sentence]
        if isinstance(outcome, Failure):
            return outcome
        if not has_letters(outcome):
            return ""  # A text that has lost a sentence is no translation.
        translations[sentence] = outcome
    return rejoin(parts, translations, language)

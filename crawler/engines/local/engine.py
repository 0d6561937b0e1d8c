"""What every local kind shares: finding, converting and loading its models, and running them in threads."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, ClassVar, Literal, TypeVar, cast

from pydantic import AfterValidator, Field, PositiveInt, ValidationInfo

from parapivot.basics.limits import Limits
from parapivot.basics.machine import usable_cores
from parapivot.crawler.engines.base import Ask, CandidateCount, Engine, EngineError, Fault, Pair, Reply, Settings
from parapivot.crawler.engines.local.call import ModelCall
from parapivot.models.cache import converted_folder, ensure_converted, model_identity

Loaded = TypeVar("Loaded")
# Enough for a pivot's two directions and one more engine.
_MODELS_IN_MEMORY = 3
_loading = Lock()


def _locate(model: str, info: ValidationInfo) -> str:
    """A folder is relative to the config file."""
    folder: Path = (info.context or {}).get("folder", Path()) / Path(model).expanduser()
    is_path = model.startswith((".", "~")) or Path(model).is_absolute() or folder.is_dir()
    return str(folder.resolve()) if is_path else model


ModelName = Annotated[str, Field(min_length=1), AfterValidator(_locate)]


class LocalSettings(Settings):
    candidates: CandidateCount = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: PositiveInt | None = None


@lru_cache(maxsize=_MODELS_IN_MEMORY)
def _load(kind: Callable[[Path, str, int], Any], folder: Path, device: str, replicas: int) -> Any:
    return kind(folder, device, replicas)


class LocalEngine(Engine):
    hosted = False
    has_candidates = True
    # What to do when a model cannot be downloaded.
    advice: ClassVar[str] = "Check the name and the connection, or name a folder in parapivot.toml."
    # The cache's folder for its converted models.
    runtime: ClassVar[str]
    request_limits: ClassVar[Limits]
    # What decides the result, besides the model.
    decoding: str

    def __init__(self, name: str, settings: LocalSettings) -> None:
        self.name, self.kind, self.candidates, self._local = name, settings.kind, settings.candidates, settings
        self._replicas = settings.threads or usable_cores()
        # One request more than there are replicas, so that none idles while a reply is stored.
        self.limits = replace(self.request_limits, concurrency=self._replicas + 1)
        self._calls: set[ModelCall] = set()
        self._refused: set[Pair] = set()

    @abstractmethod
    def model_for(self, pair: Pair) -> str | None: ...

    @abstractmethod
    def chosen_models(self) -> dict[str, str]:
        """The models that the settings name, by what they are for."""

    @abstractmethod
    def convert(self, source: Path, target: Path) -> None:
        """Creates `target`, and tries the converted model on one sentence."""

    @abstractmethod
    def work(self, texts: Sequence[str], ask: Ask, known: Sequence[Sequence[str]], call: ModelCall) -> None:
        """`propose`, in a thread of its own. It tells the call how far it is, and how to get its outcomes."""

    def can_serve(self, folder: Path, pair: Pair) -> bool:
        return True

    def identity(self, pair: Pair | None = None) -> str:
        if pair and (model := self.model_for(pair)):
            models = [model_identity(model)]
        else:
            models = [f"{use}={model_identity(name)}" for use, name in sorted(self.chosen_models().items())]
        return " ".join([self.kind, *models, self.decoding])

    def supports(self, pair: Pair) -> bool:
        return self.model_for(pair) is not None and pair not in self._refused

    def readiness(self) -> str:
        return "ready"

    async def connect(self, pairs: Collection[Pair]) -> None:
        # Nothing else runs on this loop yet, so a download may block it.
        for pair in pairs:
            if model := self.model_for(pair):
                folder = ensure_converted(model, self.runtime, self.convert, self.advice)
                if not self.can_serve(folder, pair):
                    self._refused.add(pair)

    def load(self, kind: Callable[[Path, str, int], Loaded], pair: Pair) -> Loaded:
        with _loading:
            return cast(Loaded, _load(kind, self._folder(pair), self._local.device, self._replicas))

    async def translate(self, texts: Sequence[str], pair: Pair) -> Reply:
        return await self.propose(texts, Ask(pair), [()] * len(texts))

    async def propose(self, texts: Sequence[str], ask: Ask, known: Sequence[Sequence[str]]) -> Reply:
        self._calls.add(call := ModelCall(len(texts)))
        try:
            return Reply(await call.run(partial(self.work, texts, ask, known, call)))
        except (RuntimeError, ValueError, OSError) as error:
            advice = (
                f'set device = "cpu" if the GPU is at fault, or delete {self._folder(ask.pair)} to convert it again'
            )
            raise EngineError(Fault.FATAL, "the model failed", f"{error}; {advice}") from error
        finally:
            call.is_stopped = True
            self._calls.discard(call)

    @property
    def done_in_flight(self) -> int:
        return int(sum(call.size * call.share_done for call in list(self._calls)))

    def cut_short(self) -> None:
        for call in self._calls:
            call.is_stopped = True

    async def close(self) -> None:
        _load.cache_clear()

    def _folder(self, pair: Pair) -> Path:
        return converted_folder(self.model_for(pair) or "", self.runtime)

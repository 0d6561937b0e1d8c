"""Small instruction-tuned models, which reword a text in one hop."""

from collections.abc import Sequence
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.basics.limits import Limits
from parapivot.basics.records import DIRECT
from parapivot.crawler.engines.base import Ask, Pair
from parapivot.crawler.engines.lists import PROMPT_VERSION, USUAL_CANDIDATES, gather, request_for_paraphrases
from parapivot.crawler.engines.local.call import ModelCall
from parapivot.crawler.engines.local.engine import LocalEngine, LocalSettings, ModelName
from parapivot.crawler.engines.local.lister import Job, Lister
from parapivot.models.cache import run_converter


class ChatModelSettings(LocalSettings):
    model: ModelName | None = None


class SmolLmSettings(ChatModelSettings):
    model: ModelName | None = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


class ChatModel(LocalEngine):
    settings_type = ChatModelSettings
    translates, rewords = False, True
    runtime = "ctranslate2-int8-chat"
    # With more texts at once, their attention caches cost more to read than the weights do.
    request_limits = Limits(texts_per_request=16, size_per_request=2_000, longest_text=600, concurrency=1)
    decoding = f"prompt={PROMPT_VERSION}"

    def __init__(self, name: str, settings: ChatModelSettings) -> None:
        super().__init__(name, settings)
        self._model = settings.model

    def model_for(self, pair: Pair) -> str | None:
        if not self._model:
            raise InputError(f'The engine {self.name} needs model = "NAME_OR_FOLDER" in parapivot.toml.')
        return self._model if pair[1] == DIRECT else None

    def chosen_models(self) -> dict[str, str]:
        return {"model": self._model} if self._model else {}

    def readiness(self) -> str:
        return super().readiness() if self._model else "needs: model in parapivot.toml"

    def describe_languages(self) -> str:
        return "the pivot direct, in any language that the model knows"

    def convert(self, source: Path, target: Path) -> None:
        run_converter("chatting", source, target)
        Lister(target, "cpu", 1).check()

    def work(self, texts: Sequence[str], ask: Ask, known: Sequence[Sequence[str]], call: ModelCall) -> None:
        # The same words for any count up to the usual one, so that a shorter list is the start of a longer.
        request = request_for_paraphrases(ask.pair[0], max(ask.candidates, USUAL_CANDIDATES))
        jobs = [Job(before, ask.candidates - len(before), text) for text, before in zip(texts, known, strict=True)]
        lists: dict[int, list[str]] = {}
        call.outcomes = lambda: [
            gather(before, lists[at], ask.candidates) if at in lists else None for at, before in enumerate(known)
        ]
        self.load(Lister, ask.pair).go_on(request, jobs, lists, call)


class SmolLm(ChatModel):
    settings_type = SmolLmSettings

    def model_for(self, pair: Pair) -> str | None:
        return super().model_for(pair) if pair[0] == "en" else None

    def describe_languages(self) -> str:
        return "the pivot direct, in en"

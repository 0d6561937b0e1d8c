"""Small instruction-tuned models, which reword a text or write new examples of its label, in one hop."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from parapivot.basics.errors import InputError
from parapivot.basics.limits import Limits
from parapivot.basics.records import ONE_HOP, WRITTEN
from parapivot.crawler.engines.base import Ask, Pair
from parapivot.crawler.engines.lists import (
    PROMPT_VERSION,
    USUAL_CANDIDATES,
    gather,
    intent_of,
    request_for_examples,
    request_for_paraphrases,
)
from parapivot.crawler.engines.local.call import ModelCall
from parapivot.crawler.engines.local.engine import LocalEngine, LocalSettings, ModelName
from parapivot.crawler.engines.local.lister import Job, Lister
from parapivot.models.cache import run_converter
from parapivot.text.briefs import Brief
from parapivot.text.languages import without_variant


class ChatModelSettings(LocalSettings):
    model: ModelName | None = None


class SmolLmSettings(ChatModelSettings):
    model: ModelName | None = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


class SmolLm3Settings(ChatModelSettings):
    model: ModelName | None = "HuggingFaceTB/SmolLM3-3B"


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
        return self._model if pair[1] in ONE_HOP else None

    def chosen_models(self) -> dict[str, str]:
        return {"model": self._model} if self._model else {}

    def readiness(self) -> str:
        return super().readiness() if self._model else "needs: model in parapivot.toml"

    def describe_languages(self) -> str:
        return "the pivots direct and written, in any language that the model knows"

    def convert(self, source: Path, target: Path) -> None:
        run_converter("chatting", source, target)
        Lister(target, "cpu", 1).check()

    def work(self, texts: Sequence[str], ask: Ask, known: Sequence[Sequence[str]], call: ModelCall) -> None:
        if ask.pair[1] == WRITTEN:
            request = request_for_examples(ask.pair[0])
            jobs = [
                Job(intent_of(brief), [brief.example, *before], max(brief.wanted - len(before), 1), brief.example)
                for brief, before in zip(map(Brief.parse, texts), known, strict=True)
            ]
        else:
            # The same words for any count up to the usual one, so that a shorter list is the start of a longer.
            request = request_for_paraphrases(ask.pair[0], max(ask.candidates, USUAL_CANDIDATES))
            jobs = [
                Job(f': "{" ".join(text.split())}"', before, ask.candidates - len(before), text)
                for text, before in zip(texts, known, strict=True)
            ]
        lists: dict[int, list[str]] = {}
        call.outcomes = lambda: [
            gather(before, lists[at], len(before) + job.missing) if at in lists else None
            for at, (before, job) in enumerate(zip(known, jobs, strict=True))
        ]
        # With its likeliest words, a small model writes the same few examples over and over.
        self.load(Lister, ask.pair).go_on(request, jobs, lists, call, is_sampled=ask.pair[1] == WRITTEN)


class SmolLm(ChatModel):
    settings_type: ClassVar[type[ChatModelSettings]] = SmolLmSettings
    languages: ClassVar[tuple[str, ...]] = ("en",)

    def model_for(self, pair: Pair) -> str | None:
        return super().model_for(pair) if without_variant(pair[0]) in self.languages else None

    def describe_languages(self) -> str:
        return f"the pivots direct and written, in {' '.join(self.languages)}"


class SmolLm3(SmolLm):
    settings_type = SmolLm3Settings
    languages = ("de", "en", "es", "fr", "it", "pt")

"""What every local translator shares. A kind says only which model serves which pair."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from parapivot.basics.limits import Limits
from parapivot.basics.records import ONE_HOP, Failure, Outcome
from parapivot.crawler.engines.base import Ask, Pair
from parapivot.crawler.engines.lists import gather
from parapivot.crawler.engines.local.call import ModelCall
from parapivot.crawler.engines.local.engine import LocalEngine, LocalSettings, ModelName
from parapivot.crawler.engines.local.runner import Results, Runner
from parapivot.crawler.engines.local.tokens import Tokens
from parapivot.models.cache import run_converter
from parapivot.text.languages import plain_code
from parapivot.text.sentences import has_letters, rejoin, split_sentences

# Models are trained on single sentences, and drop the end of longer inputs.
_LONGEST_SENTENCE = 400
_SIZE_OF_A_PROMPT = 20
# A search's best results often differ only in punctuation, so it looks for a few more than are wanted.
_SPARE_RESULTS = 2


def _plain_pair(key: str) -> str:
    for cut in (index for index, character in enumerate(key) if character == "-"):
        source, target = plain_code(key[:cut]), plain_code(key[cut + 1 :])
        if source and target:
            return f"{source}-{target}"
    raise ValueError('each key is a source and a target language, such as "en-de"')


ModelsByPair = Annotated[dict[Annotated[str, AfterValidator(_plain_pair)], ModelName], Field(default={})]
BeamSize = Annotated[int, Field(ge=1, le=32)]


class TranslatorSettings(LocalSettings):
    beam_size: BeamSize = 4


class LocalTranslator(LocalEngine):
    runtime = "ctranslate2-int8"
    # A request makes about three batches. Fewer sentences sort worse by length, and more take long to store.
    request_limits = Limits(texts_per_request=640, size_per_request=26_000, longest_text=4_000, concurrency=1)

    def __init__(self, name: str, settings: TranslatorSettings) -> None:
        super().__init__(name, settings)
        self._beam_size = settings.beam_size
        self.decoding = f"beam_size={settings.beam_size}"

    def supports(self, pair: Pair) -> bool:
        return pair[1] not in ONE_HOP and super().supports(pair)

    def size(self, text: str) -> int:
        return len(text) + _SIZE_OF_A_PROMPT

    def convert(self, source: Path, target: Path) -> None:
        run_converter("translating", source, target)
        Runner(target, "cpu", 1).check()

    def can_serve(self, folder: Path, pair: Pair) -> bool:
        return Tokens(folder).supports(pair)

    def work(self, texts: Sequence[str], ask: Ask, known: Sequence[Sequence[str]], call: ModelCall) -> None:
        runner, language, width = self.load(Runner, ask.pair), ask.pair[1], ask.candidates + _SPARE_RESULTS
        parts = [split_sentences(text, ask.pair[0], _LONGEST_SENTENCE) for text in texts]
        plain: Results = {}
        best: Results = {}

        def first_of(own: list[str], before: Sequence[str]) -> str | Failure | None:
            return before[0] if before else _assemble(own, plain, language)

        def outcome(own: list[str], before: Sequence[str]) -> Outcome | None:
            first = first_of(own, before)
            if ask.candidates == 1 or not (isinstance(first, str) and first):
                return first
            if not best.keys() >= set(_sentences([own])):
                return None if before else first
            others = (_assemble(own, best, language, rank) for rank in range(width))
            return gather(
                before or [first], (each for each in others if isinstance(each, str) and each), ask.candidates
            )

        call.outcomes = lambda: list(map(outcome, parts, known))
        # A wide search takes several times as long as a plain one.
        plain_share = 1 if ask.candidates == 1 else 0.2
        new = _sentences([own for own, before in zip(parts, known, strict=True) if not before])
        runner.translate(new, ask.pair, plain, call, plain_share, self._beam_size)
        if ask.candidates > 1:
            sound = [
                own
                for own, first in zip(parts, map(first_of, parts, known), strict=True)
                if isinstance(first, str) and first
            ]
            runner.translate(_sentences(sound), ask.pair, best, call, 1 - plain_share, width, count=width)


def _sentences(texts: Sequence[list[str]]) -> list[str]:
    return [part.strip() for parts in texts for part in parts if has_letters(part)]


def _assemble(parts: list[str], results: Results, language: str, rank: int = 0) -> str | Failure | None:
    """None while some sentence has no result yet."""
    translations = {}
    for sentence in _sentences([parts]):
        result = results.get(sentence)
        if result is None or isinstance(result, Failure):
            return result
        translations[sentence] = result.texts[min(rank, len(result.texts) - 1)]
        if not has_letters(translations[sentence]):
            return ""  # A text that has lost a sentence is no translation.
    return rejoin(parts, translations, language)

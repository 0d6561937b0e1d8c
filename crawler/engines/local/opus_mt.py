"""OPUS-MT: one Marian model per direction."""

from parapivot.crawler.engines.base import Pair
from parapivot.crawler.engines.local.translator import LocalTranslator, ModelsByPair, TranslatorSettings

# Names follow no rule: some pairs have only a larger or a multilingual model.
_PLAINLY_NAMED = "ar ca cs da de es et fi fr hi hu id it nl ru sv uk vi zh"
_MODELS = {
    pair: f"Helsinki-NLP/opus-mt-{pair}" for pivot in _PLAINLY_NAMED.split() for pair in (f"en-{pivot}", f"{pivot}-en")
} | {
    "en-pt": "Helsinki-NLP/opus-mt-tc-big-en-pt",
    "pt-en": "Helsinki-NLP/opus-mt-ROMANCE-en",
    "en-he": "Helsinki-NLP/opus-mt-en-he",
    "he-en": "Helsinki-NLP/opus-mt-tc-big-he-en",
    "en-ro": "Helsinki-NLP/opus-mt-en-ro",
    "ro-en": "Helsinki-NLP/opus-mt-ROMANCE-en",
}


class OpusMtSettings(TranslatorSettings):
    models: ModelsByPair


class OpusMt(LocalTranslator):
    settings_type = OpusMtSettings
    advice = "Try --engine flan-t5, or name a copy under [engines.opus-mt.models] in parapivot.toml."

    def __init__(self, name: str, settings: OpusMtSettings) -> None:
        super().__init__(name, settings)
        self._chosen = settings.models
        self._models = _MODELS | settings.models

    def model_for(self, pair: Pair) -> str | None:
        return self._models.get("-".join(pair))

    def chosen_models(self) -> dict[str, str]:
        return self._chosen

    def describe_languages(self) -> str:
        return "en with " + " ".join(sorted(pair[3:] for pair in self._models if pair.startswith("en-")))

"""FLAN-T5: one download for six pivots of English."""

from parapivot.crawler.engines.base import Pair
from parapivot.crawler.engines.local.engine import ModelName
from parapivot.crawler.engines.local.translator import BeamSize, LocalTranslator, TranslatorSettings
from parapivot.models.cache import is_folder
from parapivot.text.languages import without_variant

# Other languages give loops and invented words.
_PIVOTS = ("de", "fr", "es", "ro", "pt", "it")


class FlanT5Settings(TranslatorSettings):
    model: ModelName = "google/flan-t5-base"
    beam_size: BeamSize = 1


class FlanT5(LocalTranslator):
    settings_type = FlanT5Settings

    def __init__(self, name: str, settings: FlanT5Settings) -> None:
        super().__init__(name, settings)
        self._model = settings.model

    def model_for(self, pair: Pair) -> str | None:
        return self._model if "en" in pair and set(pair) & set(_PIVOTS) else None

    def can_write(self, language: str) -> bool:
        """The published models mix English into their other languages. A folder may hold one that was tuned."""
        return without_variant(language) == "en" or is_folder(self._model)

    def chosen_models(self) -> dict[str, str]:
        return {"model": self._model}

    def describe_languages(self) -> str:
        return f"en with {' '.join(_PIVOTS)}, for English texts only"

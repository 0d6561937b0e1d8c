"""Any Marian, M2M100, NLLB or T5 model that the user names."""

from parapivot.basics.errors import InputError
from parapivot.crawler.engines.base import Pair
from parapivot.crawler.engines.local.engine import ModelName
from parapivot.crawler.engines.local.translator import LocalTranslator, ModelsByPair, TranslatorSettings


class NamedSettings(TranslatorSettings):
    model: ModelName | None = None
    models: ModelsByPair


class NamedModel(LocalTranslator):
    settings_type = NamedSettings

    def __init__(self, name: str, settings: NamedSettings) -> None:
        super().__init__(name, settings)
        self._settings = settings

    def model_for(self, pair: Pair) -> str | None:
        if not self.chosen_models():
            raise InputError(f'The engine {self.name} needs model = "NAME_OR_FOLDER" in parapivot.toml.')
        return self._settings.models.get("-".join(pair), self._settings.model)

    def chosen_models(self) -> dict[str, str]:
        return self._settings.models | ({"model": self._settings.model} if self._settings.model else {})

    def readiness(self) -> str:
        return super().readiness() if self.chosen_models() else "needs: model in parapivot.toml"

    def describe_languages(self) -> str:
        return " ".join(self._settings.models) or "the model's"

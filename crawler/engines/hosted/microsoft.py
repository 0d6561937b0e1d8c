"""Azure AI Translator, 3.0."""

import os
import re
from collections.abc import Sequence
from typing import Any, ClassVar
from urllib.parse import urlsplit

from parapivot.basics.limits import Limits, Window
from parapivot.crawler.engines.base import KEY_REFUSED, EngineError, Pair, Reply
from parapivot.crawler.engines.hosted import refusals, service
from parapivot.crawler.engines.hosted.refusals import Meaning
from parapivot.crawler.engines.hosted.service import Call, Service
from parapivot.crawler.engines.hosted.settings import HostedSettings

_MEANINGS = {"403001": refusals.ALLOWANCE_SPENT} | dict.fromkeys(
    ("400003", "400019", "400023", "400035", "400036"), refusals.BAD_LANGUAGE
)


class MicrosoftSettings(HostedSettings):
    region: str | None = None


class Microsoft(Service):
    settings_type = MicrosoftSettings
    default_url = "https://api.cognitive.microsofttranslator.com"
    default_limits = Limits(
        texts_per_request=1000,
        size_per_request=50_000,
        longest_text=15_000,
        concurrency=8,
        # The S1 tier's 40M an hour, which the service enforces minute by minute.
        windows=(Window("characters", 666_666, 60),),
    )
    list_price = 10
    url_variable = "AZURE_TEXT_TRANSLATION_ENDPOINT"
    key_variables = ("AZURE_TEXT_TRANSLATION_APIKEY",)
    codes: ClassVar = {"zh": "zh-Hans", "pt-PT": "pt-pt", "sr": "sr-Cyrl", "mn": "mn-Cyrl"}
    list_needs_key = False

    def __init__(self, name: str, settings: MicrosoftSettings) -> None:
        super().__init__(name, settings)
        self._region = settings.region or os.environ.get("AZURE_TEXT_TRANSLATION_REGION")

    def size(self, text: str) -> int:
        return service.utf16_units(text)

    def characters(self, texts: Sequence[str]) -> int:
        return service.utf16_units("".join(texts))

    def headers(self) -> dict[str, str]:
        region = {"Ocp-Apim-Subscription-Region": self._region} if self._region else {}
        return {"Ocp-Apim-Subscription-Key": self.key, **region}

    def call_for(self, texts: Sequence[str], pair: Pair) -> Call:
        source, target = map(self.code, pair)
        query = {"api-version": "3.0", "from": source, "to": target, "textType": "plain"}
        return Call(self._path("translate"), query, [{"Text": text} for text in texts])

    def parse(self, body: Any, texts: Sequence[str]) -> Reply:
        return Reply([item["translations"][0]["text"] for item in body])

    async def fetch_pairs(self) -> list[Pair]:
        call = Call(self._path("languages"), {"api-version": "3.0", "scope": "translation"})
        return await self.fetch(call, lambda body: service.every_pair(body["translation"]))

    async def key_works(self) -> bool:
        """Detecting a language needs the key, and its characters are not charged for."""
        try:
            await self.fetch(Call(self._path("detect"), {"api-version": "3.0"}, [{"Text": "hello"}]), lambda _: None)
        except EngineError as error:
            if error.cause == KEY_REFUSED:
                raise
            return False
        return True

    def meaning(self, status: int, text: str) -> Meaning | None:
        code = re.search(r'"code"\s*:\s*"?(\d{6})', text)
        return _MEANINGS.get(code[1]) if code else None

    def _path(self, operation: str) -> str:
        parts = urlsplit(self.url)
        custom_domain = parts.netloc.endswith(".cognitiveservices.azure.com") and not parts.path
        return f"/translator/text/v3.0/{operation}" if custom_domain else f"/{operation}"

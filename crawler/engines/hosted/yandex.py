"""Yandex Cloud Translate, v2."""

import os
from collections.abc import Sequence
from typing import Any, ClassVar

from parapivot.basics.limits import Limits, Window
from parapivot.crawler.engines.base import Fault, Pair, Reply
from parapivot.crawler.engines.hosted import service
from parapivot.crawler.engines.hosted.refusals import Meaning
from parapivot.crawler.engines.hosted.service import Call, Service
from parapivot.crawler.engines.hosted.settings import HostedSettings


class YandexSettings(HostedSettings):
    folder_id: str | None = None


class Yandex(Service):
    settings_type = YandexSettings
    default_url = "https://translate.api.cloud.yandex.net"
    default_limits = Limits(
        texts_per_request=2000,  # Ours: the service states no cap.
        size_per_request=10_000,
        longest_text=10_000,
        concurrency=16,
        windows=(Window("requests", 20, 1), Window("characters", 1_000_000, 3600)),
    )
    list_price = 4
    key_variables = ("YANDEX_API_KEY", "YANDEX_IAM_TOKEN")
    codes: ClassVar = {"nb": "no", "fil": "tl"}

    def __init__(self, name: str, settings: YandexSettings) -> None:
        super().__init__(name, settings)
        self._is_token = self.key.startswith("t1.")
        # A service account's key must come without a folder.
        folder = settings.folder_id or (os.environ.get("YANDEX_FOLDER_ID") if self._is_token else None)
        self._folder = {"folderId": folder} if folder else {}

    def size(self, text: str) -> int:
        # Which unit the cap is in is not documented; this one is never the smaller.
        return service.utf16_units(text)

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"{'Bearer' if self._is_token else 'Api-Key'} {self.key}"}

    def call_for(self, texts: Sequence[str], pair: Pair) -> Call:
        source, target = map(self.code, pair)
        body = {"texts": texts, "sourceLanguageCode": source, "targetLanguageCode": target}
        return Call("/translate/v2/translate", body=body | {"format": "PLAIN_TEXT"} | self._folder)

    def parse(self, body: Any, texts: Sequence[str]) -> Reply:
        return Reply([item.get("text", "") for item in body["translations"]])

    async def fetch_pairs(self) -> list[Pair]:
        return await self.fetch(
            Call("/translate/v2/languages", body=self._folder),
            lambda body: service.every_pair(item["code"] for item in body["languages"]),
        )

    def meaning(self, status: int, text: str) -> Meaning | None:
        if "limit on units" in text and "Interval: 1s" not in text:
            return Meaning(Fault.QUOTA, "the hourly quota is spent", 3600)
        return None

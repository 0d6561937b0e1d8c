"""Google Cloud Translation, v2."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

from parapivot.basics.limits import Limits, Window
from parapivot.crawler.engines.base import Fault, Pair, Reply
from parapivot.crawler.engines.hosted import refusals, service
from parapivot.crawler.engines.hosted.refusals import Meaning
from parapivot.crawler.engines.hosted.service import Call, Service
from parapivot.crawler.engines.hosted.settings import HostedSettings

_PATH = "/language/translate/v2"


class GoogleSettings(HostedSettings):
    model: str | None = None


class Google(Service):
    settings_type = GoogleSettings
    default_url = "https://translation.googleapis.com"
    default_limits = Limits(
        texts_per_request=128,
        size_per_request=99_800,  # 100K bytes, less the rest of the body.
        longest_text=15_000,
        concurrency=16,
        windows=(Window("requests", 300_000, 60), Window("characters", 6_000_000, 60)),
    )
    list_price: float | None = 20
    key_variables = ("GOOGLE_TRANSLATE_API_KEY", "GOOGLE_API_KEY")
    codes: ClassVar = {"zh": "zh-CN", "zh-Hant": "zh-TW", "nb": "no", "fil": "tl"}

    def __init__(self, name: str, settings: GoogleSettings) -> None:
        super().__init__(name, settings)
        self._model = {"model": settings.model} if settings.model else {}
        self._is_standard = settings.model is None or settings.model.rpartition("/")[2] == "nmt"
        if not self._is_standard:
            self.list_price = None

    def identity(self, pair: Pair | None = None) -> str:
        return self.kind if self._is_standard else f"{self.kind} {self._model['model']}"

    def size(self, text: str) -> int:
        return service.size_in_json(text)

    def headers(self) -> dict[str, str]:
        return {"x-goog-api-key": self.key}

    def call_for(self, texts: Sequence[str], pair: Pair) -> Call:
        source, target = map(self.code, pair)
        return Call(_PATH, body={"q": texts, "source": source, "target": target, "format": "text"} | self._model)

    def parse(self, body: Any, texts: Sequence[str]) -> Reply:
        return Reply([item.get("translatedText", "") for item in body["data"]["translations"]])

    async def fetch_pairs(self) -> list[Pair]:
        return await self.fetch(
            Call(f"{_PATH}/languages"),
            lambda body: service.every_pair(item["language"] for item in body["data"]["languages"]),
        )

    def meaning(self, status: int, text: str) -> Meaning | None:
        said = text.casefold().replace(" ", "")
        if status in (403, 429) and ("dailylimit" in said or "perday" in said):
            return Meaning(Fault.QUOTA, "the daily quota is spent", _seconds_to_pacific_midnight())
        if status == 403 and ("ratelimit" in said or "perminute" in said):
            return refusals.THROTTLED
        if status == 400 and ("api_key_invalid" in said or "apikey" in said):
            return refusals.BAD_KEY
        if status == 400 and "badlanguagepair" in said:
            return refusals.BAD_LANGUAGE
        return None


def _seconds_to_pacific_midnight() -> float:
    now = datetime.now(ZoneInfo("America/Los_Angeles"))
    midnight = datetime.combine(now.date() + timedelta(days=1), time(), now.tzinfo)
    return midnight.timestamp() - now.timestamp()

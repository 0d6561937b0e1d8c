"""LibreTranslate."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from parapivot.basics.limits import Limits
from parapivot.crawler.engines.base import EngineError, Pair, Reply
from parapivot.crawler.engines.hosted import refusals
from parapivot.crawler.engines.hosted.refusals import Meaning
from parapivot.crawler.engines.hosted.service import Call, Service


class LibreTranslate(Service):
    default_url = "http://127.0.0.1:5000"
    default_limits = Limits(texts_per_request=16, size_per_request=16_000, longest_text=2_000, concurrency=4)
    key_variables = ("LIBRETRANSLATE_API_KEY",)
    needs_key = False
    self_hosted = True
    list_needs_key = False

    def requests(self, text_count: int) -> int:
        return text_count

    def headers(self) -> dict[str, str]:
        return {}

    def call_for(self, texts: Sequence[str], pair: Pair) -> Call:
        source, target = map(self.code, pair)
        body = {"q": texts, "source": source, "target": target, "format": "text"}
        return Call("/translate", body=body | ({"api_key": self.key} if self.key else {}))

    def parse(self, body: Any, texts: Sequence[str]) -> Reply:
        return Reply(body["translatedText"].copy())

    async def fetch_pairs(self) -> list[Pair]:
        pairs = await self.fetch(
            Call("/languages"), lambda body: [(item["code"], to) for item in body for to in item["targets"]]
        )
        with suppress(EngineError):  # Operators can switch the front end off.
            longest = await self.fetch(Call("/frontend/settings"), lambda body: int(body["charLimit"]))
            if longest > 0:
                self.limits = replace(self.limits, longest_text=min(longest, self.limits.longest_text))
        return pairs

    def meaning(self, status: int, text: str) -> Meaning | None:
        if status == 403 and "violations" in text:
            return refusals.THROTTLED
        if status == 400 and "API key" in text:
            return refusals.BAD_KEY
        if status == 400 and ("is not supported" in text or "not available as a target" in text):
            return refusals.BAD_LANGUAGE
        return None

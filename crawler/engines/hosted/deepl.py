"""DeepL, v2."""

from collections.abc import Sequence
from typing import Any, ClassVar

from parapivot.basics.limits import Limits
from parapivot.crawler.engines.base import Pair, Reply
from parapivot.crawler.engines.hosted import refusals, service
from parapivot.crawler.engines.hosted.refusals import Meaning
from parapivot.crawler.engines.hosted.service import Call, Service
from parapivot.crawler.engines.hosted.settings import HostedSettings


class DeepL(Service):
    default_url = "https://api.deepl.com"
    default_limits = Limits(
        texts_per_request=50,
        size_per_request=130_800,  # 128 KiB, less the rest of the body.
        longest_text=15_000,
        concurrency=8,
    )
    list_price = 25
    url_variable = "DEEPL_SERVER_URL"
    key_variables = ("DEEPL_AUTH_KEY",)
    # Variants are for targets only.
    codes: ClassVar = {"en": "en-US", "pt": "pt-BR", "zh": "zh-Hans", "fil": "tl", "ku": "kmr"}
    # A key may be scoped to translation alone.
    list_refusals = (403,)

    def __init__(self, name: str, settings: HostedSettings) -> None:
        super().__init__(name, settings)
        if self.key.endswith(":fx"):
            self.default_url, self.list_price = "https://api-free.deepl.com", 0

    def size(self, text: str) -> int:
        return service.size_in_json(text)

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"DeepL-Auth-Key {self.key}"}

    def call_for(self, texts: Sequence[str], pair: Pair) -> Call:
        source, target = self.code(pair[0]).split("-")[0].upper(), self.code(pair[1]).upper()
        return Call("/v2/translate", body={"text": texts, "source_lang": source, "target_lang": target})

    def parse(self, body: Any, texts: Sequence[str]) -> Reply:
        return Reply([item["text"] for item in body["translations"]])

    async def fetch_pairs(self) -> list[Pair]:
        return await self.fetch(Call("/v3/languages", {"resource": "translate_text"}), _pairs)

    def meaning(self, status: int, text: str) -> Meaning | None:
        if status == 400 and "_lang" in text:
            return refusals.BAD_LANGUAGE
        return {456: refusals.ALLOWANCE_SPENT, 529: refusals.THROTTLED}.get(status)


def _pairs(languages: Any) -> list[Pair]:
    bases = {item["lang"].lower() for item in languages if item["usable_as_source"]}
    sources = [item["lang"] for item in languages if item["lang"].lower().split("-")[0] in bases]
    return [(source, item["lang"]) for source in sources for item in languages if item["usable_as_target"]]

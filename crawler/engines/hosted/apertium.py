"""Apertium APy."""

import re
from collections.abc import Sequence
from typing import Any

from parapivot.basics.limits import Limits
from parapivot.crawler.engines.base import Pair, Reply
from parapivot.crawler.engines.hosted import refusals
from parapivot.crawler.engines.hosted.refusals import Meaning
from parapivot.crawler.engines.hosted.service import Call, Service
from parapivot.crawler.engines.hosted.settings import HostedSettings
from parapivot.text.languages import plain_code

_MARKED_WORD = re.compile(r"([*#@])(?=[*#@]*(\w+))")


class Apertium(Service):
    default_url = "http://127.0.0.1:2737"
    # The server drops the end of longer texts without saying so.
    default_limits = Limits(texts_per_request=1, size_per_request=3_000, longest_text=3_000, concurrency=8)
    needs_key = False
    self_hosted = True

    def __init__(self, name: str, settings: HostedSettings) -> None:
        super().__init__(name, settings.model_copy(update={"texts_per_request": 1}))
        self._modes: dict[tuple[str | None, str | None], str] = {}

    def headers(self) -> dict[str, str]:
        return {}

    def call_for(self, texts: Sequence[str], pair: Pair) -> Call:
        # Asked to leave its marks out, the server removes the user's asterisks too.
        form = {"q": texts[0], "langpair": self._modes[pair], "format": "txt", "markUnknown": "yes"}
        return Call("/translate", form=form)

    def parse(self, body: Any, texts: Sequence[str]) -> Reply:
        return Reply([remove_marks(body["responseData"]["translatedText"], texts[0])])

    async def fetch_pairs(self) -> list[Pair]:
        pairs = await self.fetch(
            Call("/listPairs"),
            lambda body: [(item["sourceLanguage"], item["targetLanguage"]) for item in body["responseData"]],
        )
        # The shortest name wins, so that `eng` is preferred to a variant such as `eng_US`.
        for source, target in sorted(pairs, key=lambda pair: (len("".join(pair)), pair), reverse=True):
            self._modes[plain_code(source), plain_code(target)] = f"{source}|{target}"
        return pairs

    def meaning(self, status: int, text: str) -> Meaning | None:
        return refusals.BAD_LANGUAGE if status == 400 and "That pair" in text else None


def remove_marks(translation: str, source: str) -> str:
    """Apertium puts *, # or @ before words that it cannot handle. The user's own signs stay."""
    own = {(match[1], match[2]) for match in _MARKED_WORD.finditer(source)}

    def keep_own(match: re.Match[str]) -> str:
        doubled = translation[match.end() : match.end() + 1] == match[1]
        is_own = (match[1], match[2]) in own or (match[1] != "*" and match[1] in source)
        return match[1] if is_own and not doubled else ""

    return re.sub(" {2,}", " ", _MARKED_WORD.sub(keep_own, translation)).strip()

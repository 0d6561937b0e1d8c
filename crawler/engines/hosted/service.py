"""Calling a translation service: keys, prices, proxies and timeouts."""

import json
import math
import os
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar
from urllib.parse import urlencode, urlsplit

from parapivot.basics.errors import InputError
from parapivot.basics.limits import Limits
from parapivot.basics.records import ONE_HOP, Failure
from parapivot.crawler.engines.base import Engine, EngineError, Fault, Pair, Reply
from parapivot.crawler.engines.hosted.refusals import (
    Meaning,
    may_be_billed,
    message_in,
    retry_after,
    status_in,
    usual_meaning,
)
from parapivot.crawler.engines.hosted.settings import HostedSettings, checked_url
from parapivot.text.languages import plain_code

if TYPE_CHECKING:
    import aiohttp

Parsed = TypeVar("Parsed")
_LARGEST_REPLY_BYTES = 32 << 20


@dataclass(frozen=True)
class Call:
    """A POST if it has a body, else a GET."""

    path: str
    query: Mapping[str, str] = field(default_factory=dict)
    body: Any = None
    form: Mapping[str, str] | None = None


class Service(Engine):
    hosted = True
    settings_type: ClassVar[type[HostedSettings]] = HostedSettings
    default_url: str
    default_limits: ClassVar[Limits]
    # US dollars per million characters.
    list_price: float | None = 0
    url_variable: ClassVar[str | None] = None
    key_variables: ClassVar[tuple[str, ...]] = ()
    needs_key: bool = True
    # Two servers of a self-hosted kind may translate differently, so the URL is part of the identity.
    self_hosted: ClassVar[bool] = False
    codes: ClassVar[Mapping[str, str]] = {}
    list_needs_key: ClassVar[bool] = True
    # The statuses with which the service may refuse its list to a key that translates.
    list_refusals: ClassVar[tuple[int, ...]] = ()

    def __init__(self, name: str, settings: HostedSettings) -> None:
        self.name, self.kind, self._hosted = name, settings.kind, settings
        self.limits = settings.override(self.default_limits)
        self._variables = (settings.api_key_env,) if settings.api_key_env else self.key_variables
        self.key = next((key for name in self._variables if (key := os.environ.get(name, "").strip())), "")
        self._pairs: set[Pair] | None = None
        self._has_list = False
        # The service's codes for each plain code, shortest first.
        self._listed: dict[str | None, list[str]] = {}
        self._session: aiohttp.ClientSession | None = None

    @abstractmethod
    def headers(self) -> dict[str, str]: ...

    @abstractmethod
    def call_for(self, texts: Sequence[str], pair: Pair) -> Call: ...

    @abstractmethod
    def parse(self, body: Any, texts: Sequence[str]) -> Reply: ...

    @abstractmethod
    async def fetch_pairs(self) -> Collection[Pair] | None:
        """The service's pairs in its own codes, or None if it has no list."""

    def meaning(self, status: int, text: str) -> Meaning | None:
        """What an error reply means, where that differs from HTTP's usual sense."""
        return None

    def code(self, language: str) -> str:
        """The service's own name for a language: ours for it if the service lists that, else what it lists."""
        usual, listed = self.codes.get(language, language), self._listed.get(language, [])
        return usual if not listed or usual.casefold() in map(str.casefold, listed) else listed[0]

    async def key_works(self) -> bool:
        """After `connect`, and for free. False if there is no way to tell; a key that is refused is an error."""
        return not self.key or (self.list_needs_key and self._has_list)

    @cached_property
    def url(self) -> str:
        from_environment = os.environ.get(self.url_variable) if self.url_variable else None
        try:
            return checked_url(self._hosted.url or from_environment or self.default_url)
        except ValueError as error:
            raise InputError(f"{self.url_variable}: {error}.") from None

    def identity(self, pair: Pair | None = None) -> str:
        return f"{self.kind} {self.url}" if self.self_hosted else self.kind

    def supports(self, pair: Pair) -> bool:
        return self.rewords if pair[1] in ONE_HOP else self._pairs is None or pair in self._pairs

    def readiness(self) -> str:
        if not self.key and (self.needs_key or self._hosted.api_key_env):
            return f"needs: a key in the variable {self._variables[0]}"
        if not (self.key.isascii() and self.key.isprintable()):
            return f"needs: a key without line breaks or special characters in {self._variables[0]}"
        return "ready"

    def describe_languages(self) -> str:
        if self._pairs is None:
            return "the service's"
        return " ".join(sorted({language for pair in self._pairs for language in pair}))

    @property
    def price(self) -> float:
        configured = self._hosted.price_per_million_characters
        price = self.list_price if configured is None else configured
        if price is None:
            raise InputError(
                f"The price of {self.name} is not known. Set it under [engines.{self.name}] in "
                "parapivot.toml: price_per_million_characters, which may be 0, or the two token prices."
            )
        return price

    @property
    def paid(self) -> bool:
        return self.price > 0

    def cost(self, texts: Sequence[str], candidates: int = 1) -> int:
        return self.expected_cost(len(texts), self.characters(texts), candidates)

    def expected_cost(self, text_count: int, characters: int, candidates: int = 1) -> int:
        return math.ceil(candidates * characters * round(self.price * 1000, 6))

    async def connect(self, pairs: Collection[Pair]) -> None:
        if (missing := self.readiness()) != "ready":
            raise InputError(f"The engine {self.name} {missing.replace('needs:', 'needs')}.")
        try:
            listed = await self.fetch_pairs()
        except EngineError as error:
            if error.status in self.list_refusals:
                return
            raise
        self._has_list, self._listed = True, {}
        if listed is not None:
            for code in sorted({code for pair in listed for code in pair}, key=lambda code: (len(code), code)):
                self._listed.setdefault(plain_code(code), []).append(code)
            plain = ((plain_code(source), plain_code(target)) for source, target in listed)
            self._pairs = {(source, target) for source, target in plain if source and target}

    async def translate(self, texts: Sequence[str], pair: Pair) -> Reply:
        def parse_checked(body: Any) -> Reply:
            reply = self.parse(body, texts)
            if not all(isinstance(outcome, str | Failure) for outcome in reply.outcomes):
                raise TypeError("a translation is not a string")
            return reply

        return await self.fetch(self.call_for(texts, pair), parse_checked)

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def fetch(self, call: Call, parse: Callable[[Any], Parsed]) -> Parsed:
        status, headers, content = await self._exchange(call)
        if status != 200:
            raise self._refusal(status, headers, content.decode(errors="replace"))
        try:
            return parse(json.loads(content))
        except (ValueError, LookupError, TypeError, AttributeError):
            text = content.decode(errors="replace")
            if (meant := status_in(text)) is not None:
                raise self._error_in_success(meant, headers, text) from None
            raise EngineError(Fault.TRANSIENT, "unreadable reply", "not the JSON expected") from None

    async def _exchange(self, call: Call) -> tuple[int, Mapping[str, str], bytes]:
        import aiohttp

        headers, data = self.headers(), None
        if call.form is not None:
            headers["Content-Type"], data = "application/x-www-form-urlencoded", urlencode(call.form).encode()
        elif call.body is not None:
            headers["Content-Type"], data = "application/json; charset=UTF-8", encode_json(call.body)
        try:
            async with self._open_session().request(
                "GET" if data is None else "POST",
                self.url + call.path,
                params=call.query,
                data=data,
                headers=headers,
                allow_redirects=False,
            ) as response:
                content = bytearray()
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > _LARGEST_REPLY_BYTES:
                        raise EngineError(Fault.TRANSIENT, "unreadable reply", "over 32 MB")
                return response.status, response.headers, bytes(content)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise EngineError(Fault.TRANSIENT, "no connection", self._safe(str(error)), billed=False) from None
        except TimeoutError:
            raise EngineError(Fault.TRANSIENT, "timeout", f"{self._hosted.timeout_seconds:g} s") from None
        except aiohttp.ClientHttpProxyError as error:
            raise EngineError(Fault.TRANSIENT, "proxy error", f"HTTP {error.status}", billed=False) from None
        except (aiohttp.ClientError, OSError) as error:
            raise EngineError(Fault.TRANSIENT, "connection lost", type(error).__name__) from None

    def _open_session(self) -> "aiohttp.ClientSession":
        if self._session is None:
            from urllib.request import getproxies, proxy_bypass

            import aiohttp

            # Not `trust_env`, which looks proxies up for every request and adds passwords from .netrc.
            parts, proxies = urlsplit(self.url), getproxies()
            proxy = None if proxy_bypass(parts.netloc) else proxies.get(parts.scheme, proxies.get("all"))
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                timeout=aiohttp.ClientTimeout(total=self._hosted.timeout_seconds, sock_connect=15),
                proxy=proxy if not proxy or "://" in proxy else f"http://{proxy}",
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        return self._session

    def _refusal(self, status: int, headers: Mapping[str, str], text: str) -> EngineError:
        detail = f"HTTP {status}: {self._safe(message_in(text))}".rstrip(": ")
        if 300 <= status < 400:
            host = self._safe(urlsplit(headers.get("Location", "")).hostname or "another address")
            detail = f"to {host}; a key never follows a redirect, so set url to the final address"
            return EngineError(Fault.FATAL, "redirected", detail, billed=False)
        meaning = self.meaning(status, text) or usual_meaning(status, text)
        return EngineError(
            meaning.fault,
            meaning.cause,
            detail,
            wait_seconds=retry_after(headers, text),
            resets_in=meaning.resets_in,
            billed=may_be_billed(status, headers, text),
            status=status,
        )

    def _error_in_success(self, meant: int, headers: Mapping[str, str], text: str) -> EngineError:
        """Some gateways send errors with status 200. `meant` is the status that the body names, or 0."""
        statuses = [meant] if meant else [429, 403, 400]
        known = next(filter(None, (self.meaning(status, text) for status in statuses)), None)
        meaning = known or usual_meaning(statuses[-1], text)
        return EngineError(
            meaning.fault,
            meaning.cause,
            f"HTTP 200 with an error: {self._safe(message_in(text))}",
            wait_seconds=retry_after(headers, text),
            resets_in=meaning.resets_in,
            billed=meaning.fault in (Fault.TRANSIENT, Fault.BAD_BATCH),
        )

    def _safe(self, text: str) -> str:
        """Services quote the key in their errors."""
        hidden = text.replace(self.key, "[key]") if self.key else text
        return " ".join("".join(c if c.isprintable() else " " for c in hidden[:2000]).split())[:200]


def encode_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def size_in_json(text: str) -> int:
    return len(json.encoder.encode_basestring(text).encode()) + 1


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def every_pair(codes: Iterable[str]) -> list[Pair]:
    listed = list(codes)
    return [(source, target) for source in listed for target in listed]

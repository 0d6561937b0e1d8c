"""The settings that every hosted kind takes."""

import re
from dataclasses import replace
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from parapivot.basics.limits import PERIOD_SECONDS, Limits, Unit, Window
from parapivot.crawler.engines.base import Settings

_UNITS: tuple[Unit, ...] = ("requests", "characters")


def checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("a URL starts with http:// or https:// and a host")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("a URL takes no password or query; name the key's variable in api_key_env")
    return url.rstrip("/")


def _variable_name(name: str) -> str:
    if not (name.isidentifier() and (name.isupper() or name.islower())) or re.search("[^_]{24}", name):
        raise ValueError("give the name of an environment variable, such as MY_KEY, never the key itself")
    return name


class HostedSettings(Settings):
    url: Annotated[str, AfterValidator(checked_url)] | None = None
    api_key_env: Annotated[str, AfterValidator(_variable_name)] | None = None
    price_per_million_characters: NonNegativeFloat | None = None
    concurrency: Annotated[int, Field(ge=1, le=1024)] | None = None
    texts_per_request: PositiveInt | None = None
    timeout_seconds: PositiveFloat = 60
    requests_per_second: PositiveFloat | None = None
    requests_per_minute: PositiveFloat | None = None
    requests_per_hour: PositiveFloat | None = None
    requests_per_day: PositiveFloat | None = None
    characters_per_second: Annotated[int, Field(ge=20)] | None = None
    characters_per_minute: Annotated[int, Field(ge=20)] | None = None
    characters_per_hour: Annotated[int, Field(ge=20)] | None = None
    characters_per_day: Annotated[int, Field(ge=20)] | None = None

    def override(self, defaults: Limits) -> Limits:
        """A window given here replaces all of the kind's windows in the same unit."""
        windows: list[Window] = []
        for unit in _UNITS:
            given = [
                _window(unit, rate, seconds)
                for period, seconds in PERIOD_SECONDS.items()
                if (rate := getattr(self, f"{unit}_per_{period}"))
            ]
            windows += given or [window for window in defaults.windows if window.unit == unit]
        return replace(
            defaults,
            windows=tuple(windows),
            concurrency=self.concurrency or defaults.concurrency,
            texts_per_request=self.texts_per_request or defaults.texts_per_request,
        )


def _window(unit: Unit, rate: float, seconds: float) -> Window:
    """Half a request a second is one request in two seconds."""
    amount = max(1, int(rate))
    return Window(unit, amount, seconds * amount / rate)

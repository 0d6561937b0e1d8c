"""What a service's error reply says, and what it asks of us."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from crawler.engines.base import KEY_REFUSED, Fault


@dataclass(frozen=True)
class Meaning:
    """What an error reply asks of us."""

    fault: Fault
    cause: str
    resets_in: float = 0


THROTTLED = Meaning(Fault.THROTTLED, "throttled")
SERVER_ERROR = Meaning(Fault.TRANSIENT, "server error")
REJECTED = Meaning(Fault.BAD_BATCH, "rejected")
BAD_KEY = Meaning(Fault.FATAL, KEY_REFUSED)
BAD_LANGUAGE = Meaning(Fault.FATAL, "the language pair was refused")
ALLOWANCE_SPENT = Meaning(Fault.FATAL, "the account's money or allowance is spent")


def usual_meaning(status: int, text: str) -> Meaning:
    if status == 429:
        return THROTTLED
    if status in (408, 409) or status >= 500 or status < 300:
        return SERVER_ERROR
    # A page comes from a gateway in front of the service, and says nothing about the key or the texts.
    if text.lstrip().startswith("<") and status != 413:
        return Meaning(Fault.TRANSIENT, "error page")
    if status in (400, 413, 422):
        return REJECTED
    if status in (401, 403):
        return BAD_KEY
    return ALLOWANCE_SPENT if status == 402 else Meaning(Fault.FATAL, "the request was refused")


def message_in(text: str) -> str:
    try:
        body = json.loads(text)
    except ValueError:
        return "an HTML page" if text.lstrip().startswith("<") else text
    while isinstance(body, dict):
        body = body.get("explanation") or body.get("message") or body.get("error")
    return body if isinstance(body, str) else text


def retry_after(headers: Mapping[str, str]) -> float | None:
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif headers["Retry-After"][:1].isdigit():
            seconds = float(headers["Retry-After"])
        else:
            seconds = parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time()
    except (KeyError, ValueError):
        return None
    return min(max(0.0, seconds), 86400)

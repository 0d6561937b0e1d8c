"""What a service's error reply says, and what it asks of us."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from parapivot.crawler.engines.base import KEY_REFUSED, Fault

_MESSAGE_KEYS = ("explanation", "message", "error", "responseDetails")
# Google's services say when to come back in the body.
_RETRY_DELAY = re.compile(r'"retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s"')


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


def may_be_billed(status: int, headers: Mapping[str, str], text: str) -> bool:
    """Only a refusal shows that no work was done. After a crash or a gateway's error, the work may have been."""
    if status == 503:  # Gateways send it for a lost connection too, but not as JSON, nor with a time to come back.
        return not isinstance(_body_of(text), dict) and retry_after(headers, text) is None
    return not (300 <= status < 500 or status == 529) or status in (408, 499)


def _body_of(text: str) -> Any:
    """The JSON of an error, which Gemini wraps in a list. None if it is not JSON."""
    try:
        body = json.loads(text)
    except ValueError:
        return None
    return body[0] if isinstance(body, list) and body else body


def status_in(text: str) -> int | None:
    """The status that a JSON error names, or 0 if it names none. None if the text is no such error."""
    body = _body_of(text)
    if not isinstance(body, dict) or not any(map(body.get, _MESSAGE_KEYS)):
        return None
    parts = [part for part in (body.get("error"), body) if isinstance(part, dict)]
    codes = (str(part.get(key)) for part in parts for key in ("code", "status", "responseStatus"))
    # Microsoft adds three digits of its own.
    return next((int(code[:3]) for code in codes if re.fullmatch(r"[45]\d\d(\d{3})?", code)), 0)


def message_in(text: str) -> str:
    if (body := _body_of(text)) is None:
        return "an HTML page" if text.lstrip().startswith("<") else text
    while isinstance(body, dict):
        body = next(filter(None, map(body.get, _MESSAGE_KEYS)), None)
    return body if isinstance(body, str) else text


def retry_after(headers: Mapping[str, str], text: str) -> float | None:
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif "Retry-After" not in headers and (delay := _RETRY_DELAY.search(text)):
            seconds = float(delay[1])
        elif headers["Retry-After"][:1].isdigit():
            seconds = float(headers["Retry-After"])
        else:
            seconds = parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time()
    except (KeyError, ValueError):
        return None
    return min(max(0.0, seconds), 86400)

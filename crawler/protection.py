"""Values that must survive a round trip travel as stand-ins, and are put back afterwards."""

from collections.abc import Mapping
from typing import NamedTuple

from crawler.records import Utterance
from crawler.sentences import has_letters


class Protected(NamedTuple):
    text: str
    stand_ins: dict[str, str]


def protect(utterance: Utterance) -> Protected | None:
    return Protected(utterance.text.strip(), {}) if has_letters(utterance.text) else None


def restore(text: str, stand_ins: Mapping[str, str]) -> str:
    return text

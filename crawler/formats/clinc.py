"""CLINC150: lists of [text, intent] under train, val and test, and the same with oos_ in front."""

from typing import Any

from parapivot.crawler.formats.base import Reading
from parapivot.crawler.records import Utterance

_PARTS = {f"{scope}{split}" for scope in ("", "oos_") for split in ("train", "val", "test")}


def recognises(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and set(document) <= _PARTS
        and all(isinstance(items, list) for items in document.values())
        and any(items and isinstance(items[0], list) for items in document.values())
    )


def read(reading: Reading, document: Any) -> None:
    for part, items in document.items():
        for number, item in enumerate(items, start=1):
            place = f"{part} item {number}"
            if not (isinstance(item, list) and len(item) == 2 and all(isinstance(cell, str) for cell in item)):
                raise reading.error(place, 'expected ["text", "intent"].')
            reading.add(place, Utterance(item[0], (item[1],)), part.removeprefix("oos_"))

"""Translation memories in TMX, read a unit at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from xml.etree.ElementTree import Element, ParseError

from parapivot.basics.errors import InputError
from parapivot.files.formats.decoding import open_bytes
from parapivot.text.languages import plain_code

_LARGEST_UNIT_BYTES = 4 << 20
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# In TMX these hold the original file's markup, not text.
_TMX_MARKUP = ("bpt", "ept", "it", "ph", "ut")


@dataclass
class _Rationed:
    """The parser holds a whole unit, and slows with the square of a long one."""

    file: BinaryIO
    left: int = _LARGEST_UNIT_BYTES

    def read(self, size: int = 1 << 14, /) -> bytes:
        self.left -= size
        if self.left < 0:
            raise ValueError(f"over {_LARGEST_UNIT_BYTES >> 20} MB pass without the end of a unit")
        return self.file.read(size)


def read_tmx(path: Path, language: str, pivot: str) -> Iterator[tuple[str, str]]:
    from defusedxml.ElementTree import iterparse

    seen: set[str] = set()
    with open_bytes(path) as file:
        body, rationed = Element("body"), _Rationed(file)
        try:
            for event, element in iterparse(rationed, events=("start", "end")):
                if event == "start" and _tag(element) == "body":
                    body = element
                elif event == "end" and _tag(element) == "tu":
                    texts = _variants(element)
                    seen.update(texts)
                    yield texts.get(language, ""), texts.get(pivot, "")
                    body.clear()
                    rationed.left = _LARGEST_UNIT_BYTES
        except (ParseError, ValueError, LookupError) as error:
            raise InputError(f"{path} is not TMX that can be read: {error}.") from None
    if not seen.issuperset((language, pivot)):
        raise InputError(
            f"{path} has no {language} beside {pivot}. Its languages: {', '.join(sorted(seen)) or 'none'}."
        )


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _variants(unit: Element) -> dict[str, str]:
    """The unit's texts by language. A regional one, such as pt-PT, also stands for its language."""
    texts: dict[str, str] = {}
    for variant in unit:
        code = plain_code(variant.get(_XML_LANGUAGE) or variant.get("lang") or "?")
        if _tag(variant) == "tuv" and code:
            texts[code] = "".join(_text(segment) for segment in variant if _tag(segment) == "seg")
            texts.setdefault(code.split("-")[0], texts[code])
    return texts


def _text(element: Element) -> str:
    inner = (("" if _tag(child) in _TMX_MARKUP else _text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)

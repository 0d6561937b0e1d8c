"""Rasa's inline entity markup: [Oslo](city), [NYC](city:New York), [Oslo]{"entity": "city"}."""

import json
import re
from itertools import groupby

from parapivot.crawler.records import Entity

_ANNOTATION = re.compile(
    r"\[(?P<text>[^\[\]]+)\]"
    r"(?:\((?P<entity>[^:()\n]+)(?::(?P<value>[^()\n]+))?\)|(?P<json>\{[^{}]*\}|\[\s*\{[^\[\]]*\}\s*\]))"
)
_PLAIN_NAME = re.compile(r"[\w-]+")


def parse_markup(marked: str, strict: bool = True) -> tuple[str, tuple[Entity, ...]]:
    """Unless `strict`, what may be something else, such as a Markdown link, is left as text."""
    text, entities, position = "", [], 0
    for match in _ANNOTATION.finditer(marked):
        try:
            spans = _spans(match, strict)
        except ValueError:
            if strict:
                raise ValueError(f"the entity markup in {match[0]} is malformed.") from None
            continue
        text += marked[position : match.start()]
        entities += [Entity.from_json(span | {"start": len(text), "end": len(text + match["text"])}) for span in spans]
        text += match["text"]
        position = match.end()
    return text + marked[position:], tuple(entities)


def _spans(match: re.Match[str], strict: bool) -> list[dict[str, object]]:
    if match["json"]:
        parsed = json.loads(match["json"])
        spans = parsed if isinstance(parsed, list) else [parsed]
        if not all(isinstance(span, dict) and isinstance(span.get("entity"), str) for span in spans):
            raise ValueError
        return spans
    is_link = not _PLAIN_NAME.fullmatch(match["entity"]) or match["entity"] in (
        "http",
        "https",
        "mailto",
        "tel",
    )
    is_code = re.fullmatch(r"\w\[\d+\]", match.string[max(0, match.start() - 1) : match.start("entity") - 1])
    if (is_link or is_code) and not strict:
        raise ValueError
    return [{"entity": match["entity"]} | ({"value": match["value"]} if match["value"] else {})]


def render_markup(text: str, entities: tuple[Entity, ...]) -> str:
    marked, position = "", 0
    in_order = sorted(entities, key=lambda entity: (entity.start, entity.end))
    for (start, end), group in groupby(in_order, key=lambda entity: (entity.start, entity.end)):
        if start < position:
            raise ValueError("its entities overlap, which inline markup cannot say.")
        spans = [{"entity": entity.entity, **entity.attributes} for entity in group]
        if len(spans) == len(spans[0]) == 1 and _PLAIN_NAME.fullmatch(spans[0]["entity"]):
            annotation = f"({spans[0]['entity']})"
        else:
            annotation = json.dumps(spans if len(spans) > 1 else spans[0], ensure_ascii=False)
        marked += f"{text[position:start]}[{text[start:end]}]{annotation}"
        position = end
    return marked + text[position:]

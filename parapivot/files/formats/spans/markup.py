"""Inline markup: Rasa's [Oslo](city), [NYC](city:New York) and [Oslo]{"entity": "city"}; MASSIVE's [city : Oslo];
and Dialogflow CX's (Oslo)[@sys.geo-city, city], whose entity is named for its parameter.
"""

import json
import re
from itertools import groupby

from parapivot.basics.records import Entity, Utterance
from parapivot.files.formats.base import MARKED_TEXT

_ANNOTATION = re.compile(
    r"\[(?P<text>[^\[\]]+)\]"
    r"(?:\((?P<entity>[^:()\n]+)(?::(?P<value>[^()\n]+))?\)|(?P<json>\{[^{}]*\}|\[\s*\{[^\[\]]*\}\s*\]))"
)
_SLOT = re.compile(r"\[([\w.-]+) : ([^\[\]]+)\]")
_CX_PART = r"\((?P<text>(?:[^()]|\([^()]*\))+)\)"
_CX = re.compile(_CX_PART + r"(?P<annotation>\[@(?P<type>[^\[\],]+)(?:,(?P<parameter>[^\[\],]*))?\])")
# A translator may put spaces into the markup.
_LOOSE_CX = re.compile(_CX_PART + r"\s*\[\s*@[^\[\]]+\]")
_SIGN_OF_CX = re.compile(r"\)\[@|\)\s*\[\s*@[\w.-]+ ?,|\[@sys\.")
# What is left of markup with a bracket that is wrong, missing or set apart.
_BROKEN = re.compile(r'\[[^\[\]]+\](?:\s*\{\s*"|\s\([\w-]+\)|\([\w-]+[^()]*$)')
_HALF = re.compile(r'\][({]|\[[^\[\]]+(?:\([\w-]+\)|\{"entity")[^\]]*$')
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


def read_marked(marked: str, is_rasa: bool = False) -> Utterance:
    """A text in any kind of markup, or in none. One whose markup is broken is held as it is."""
    if not is_rasa and has_cx_markup(marked):
        return _read_cx(marked)
    if "]" not in marked and not (is_rasa and "[" in marked):
        return Utterance(marked)
    if not is_rasa and _SLOT.search(marked):
        return _read_slots(marked)
    try:
        text, entities = parse_markup(marked, is_rasa)
    except ValueError:
        return Utterance(marked, is_held=True)
    if _BROKEN.search(text) or (is_rasa and _HALF.search(text)):
        return Utterance(marked, is_held=True)
    return Utterance(text, (), entities, extra={MARKED_TEXT: marked} if entities else None)


def _read_slots(marked: str) -> Utterance:
    text, entities, position = "", [], 0
    for match in _SLOT.finditer(marked):
        text += marked[position : match.start()]
        entities.append(Entity(len(text), len(text) + len(match[2]), match[1]))
        text, position = text + match[2], match.end()
    return Utterance(text + marked[position:], (), tuple(entities))


def has_cx_markup(marked: str) -> bool:
    return "@" in marked and bool(_SIGN_OF_CX.search(marked))


def without_cx_markup(marked: str) -> str:
    return _LOOSE_CX.sub(r"\g<text>", marked)


def _cx_name(match: re.Match[str]) -> str:
    return (match["parameter"] or "").strip() or match["type"].strip()


def _read_cx(marked: str) -> Utterance:
    text, entities, position = "", [], 0
    for match in _CX.finditer(marked):
        text += marked[position : match.start()] + match["text"]
        if match["text"].strip():
            entities.append(Entity(len(text) - len(match["text"].lstrip()), len(text.rstrip()), _cx_name(match)))
        position = match.end()
    text += marked[position:]
    return Utterance(marked, is_held=True) if has_cx_markup(text) else Utterance(text, (), tuple(entities))


def mark_like(marked: str, new: Utterance) -> str:
    """In the kind of markup that `marked` has."""
    annotations = {_cx_name(match): match["annotation"] for match in _CX.finditer(marked)}
    if not (annotations or _SLOT.search(marked)):
        return render_markup(new.text, new.entities)
    if annotations and any(each.entity not in annotations for each in new.entities):
        raise ValueError("it has an entity whose type is not known.")
    text = new.text
    for each in sorted(new.entities, key=lambda entity: -entity.start):
        value = text[each.start : each.end]
        span = f"({value}){annotations[each.entity]}" if annotations else f"[{each.entity} : {value}]"
        text = text[: each.start] + span + text[each.end :]
    return text


def inline_text(utterance: Utterance) -> str:
    return (utterance.extra or {}).get(MARKED_TEXT) or render_markup(utterance.text, utterance.entities)

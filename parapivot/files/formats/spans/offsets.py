"""Entities as offsets into the text, in each tool's own keys."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any, Literal, NamedTuple

from parapivot.basics.records import Entity
from parapivot.files.formats.base import UnsoundSpan
from parapivot.files.formats.paths import Place, get_at, set_at
from parapivot.text.wording import cuts_a_word, whole_word


class _Shape(NamedTuple):
    start: Place
    end: Place
    end_is: Literal["after", "last", "length"] = "after"
    counts_utf16: bool = False


_SHAPES = (
    _Shape(("start",), ("end",)),  # Rasa, Prodigy, Label Studio
    _Shape((0,), (1,)),  # spaCy, doccano
    _Shape(("start_offset",), ("end_offset",)),  # doccano
    _Shape(("offset",), ("length",), "length", counts_utf16=True),  # Azure CLU
    _Shape(("startPos",), ("endPos",), "last", counts_utf16=True),  # LUIS
    _Shape(("location", 0), ("location", 1)),  # Watson Assistant
    _Shape(("span", 0), ("span", 1)),  # NLU++
)
_NAMES: tuple[Place, ...] = (
    ("entity",),
    ("label",),
    ("labels", 0),
    ("category",),
    ("type",),
    ("slot",),
    ("tag",),
    (2,),
)
# They number the old text's tokens.
_TOKEN_KEYS = ("token_start", "token_end")
_FARTHEST_MOVE = 3


class _Span(NamedTuple):
    value: Any
    shape: _Shape
    name: str
    attributes: Mapping[str, Any]


def _spans(cell: Any) -> Iterator[_Span]:
    """The cell is a list of spans, or an object with a span or a list of them for each type."""
    if not isinstance(cell, list | dict):
        raise ValueError
    for key, items in cell.items() if isinstance(cell, dict) else [(None, cell)]:
        for item in items if isinstance(items, list) else [items]:
            is_result = get_at(item, ("from_name",)) or get_at(item, ("from_id",))
            value = item.get("value") if is_result else item
            shape = next(
                (s for s in _SHAPES if type(get_at(value, s.start)) is type(get_at(value, s.end)) is int), None
            )
            if is_result and not shape:  # Label Studio lists choices and relations among its spans.
                continue
            place = next((each for each in _NAMES if isinstance(get_at(value, each), str)), None)
            if not shape or not (key or place):
                raise ValueError
            own = {shape.start[0], shape.end[0], *([] if key else (place or ())[:1]), "children", *_TOKEN_KEYS}
            # Hugging Face datasets give every span every key, with null for those that it lacks.
            rest = {k: v for k, v in value.items() if k not in own and v is not None} if isinstance(value, dict) else {}
            yield _Span(
                value, shape, key or get_at(value, place or ()), {k: v for k, v in rest.items() if k != "entity"}
            )
            yield from _spans(get_at(value, ("children",)) or [])


def holds_offsets(cell: Any) -> bool:
    try:
        return bool(list(_spans(cell)))
    except ValueError:
        return False


def choices_in(cell: Any) -> list[Any]:
    """The labels that Label Studio lists for the whole text."""
    items = cell if isinstance(cell, list) else [cell]
    values = [get_at(item, ("value",)) or item for item in items]
    paths = [path for value in values for path in get_at(value, ("taxonomy",)) or ()]
    return ["/".join(map(str, path)) for path in paths] + [
        label for value in values for label in get_at(value, ("choices",)) or ()
    ]


def without_offsets(cell: Any) -> Any:
    return [item for item in cell if choices_in(item)] if isinstance(cell, list) else type(cell)()


def _from_utf16(text: str, offset: int) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * offset].decode("utf-16-le", "ignore"))


def _to_utf16(text: str, offset: int) -> int:
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def read_offsets(cell: Any, text: str) -> tuple[tuple[Entity, ...], bool]:
    """The entities, and whether any had to be moved onto its words."""
    entities, is_mended = [], False
    for value, shape, name, attributes in _spans(cell):
        start, end = get_at(value, shape.start), get_at(value, shape.end)
        end += {"after": 0, "last": 1, "length": start}[shape.end_is]
        if shape.counts_utf16 and start >= 0 and end <= _to_utf16(text, len(text)):
            start, end = _from_utf16(text, start), _from_utf16(text, end)
        words = next((each for key in ("text", "value") if isinstance(each := attributes.get(key), str)), None)
        place = _mended(text, start, end, words)
        is_mended |= place != (start, end)
        entities.append(Entity(*place, name, attributes))
    return tuple(entities), is_mended


def _mended(text: str, start: int, end: int, words: str | None) -> tuple[int, int]:
    def is_sound(start: int, end: int) -> bool:
        return (
            0 <= start < end <= len(text)
            and text[start:end] == text[start:end].strip()
            and not cuts_a_word(text, start, end)
        )

    if words and start >= 0 and end <= len(text) and text[start:end].casefold() == words.casefold():
        return start, end
    wide = _to_utf16(text, len(text)) - len(text)
    found = re.finditer(whole_word(words, re.escape(words)), text, re.IGNORECASE) if words else ()
    near = [
        each.span() for each in found if max(abs(each.start() - start), abs(each.end() - end)) <= _FARTHEST_MOVE + wide
    ]
    # A value may be a synonym, so a span that looks sound is moved only if it is as long as the value.
    if near := [each for each in near if not is_sound(start, end) or each[1] - each[0] == end - start]:
        return min(near, key=lambda each: abs(each[0] - start))
    trimmed = start + len(text[start:end]) - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())
    as_utf16 = (_from_utf16(text, start), _from_utf16(text, end)) if wide and start >= 0 else (start, end)
    for place in ((start, end), as_utf16, *[trimmed] * (end <= len(text))):
        if is_sound(*place):
            return place
    raise UnsoundSpan


def write_offsets(cell: Any, old_text: str, old: Sequence[Entity], text: str, new: Sequence[Entity]) -> Any:
    """A copy of the cell, with each span moved to its counterpart in the new text."""
    cell = deepcopy(cell)
    for (value, shape, _, attributes), was, now in zip(list(_spans(cell)), old, new, strict=True):
        start, end = (_to_utf16(text, each) if shape.counts_utf16 else each for each in (now.start, now.end))
        set_at(value, shape.start, start)
        set_at(value, shape.end, end - {"after": 0, "last": 1, "length": start}[shape.end_is])
        if isinstance(value, dict) and text != old_text:
            for key in (*_TOKEN_KEYS, *attributes.keys() - now.attributes.keys()):
                value.pop(key, None)
            value |= now.attributes
            if "text" in attributes or attributes.get("value") == old_text[was.start : was.end] == now.attributes.get(
                "value"
            ):
                value["text" if "text" in attributes else "value"] = text[now.start : now.end]
    return cell

"""Conversations as rows or as JSON: finding the messages, and the field that says who spoke."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.logs.speakers import side_of
from parapivot.files.formats.tables.cells import TRUTH, as_text, structure_of
from parapivot.files.formats.tables.table import USUAL_NAMES, Cells, column_key, columns_named

TEXT_NAMES = ("text", "content", "message_text", *USUAL_NAMES["text"], "body", "msg", "parts", "value")
# These name the speaker whatever they hold.
SPEAKER_NAMES = (
    *("role", "speaker", "sender", "author", "from", "who", "participant", "direction", "sent_by", "actor"),
    *("author_type", "sender_type", "author_role", "speaker_role", "speaker_name", "sender_name", "author_name"),
)
# These do so if one of their values is a bot or an agent.
_LOOSER_NAMES = ("name", "user", "username", "user_name", "user_id", "sender_id", "author_id", "type", "message_type")
_HEARER_NAMES = ("to", "recipient", "receiver", "recipient_type", "receiver_type", "assignee", "label", "intent")
# Each flag has the sides that false and true stand for.
_FLAGS = {
    **dict.fromkeys(("inbound", "incoming", "isinbound", "isuser", "iscustomer", "fromuser"), ("agent", "user")),
    **dict.fromkeys(("outbound", "outgoing", "isbot", "isagent", "frombot", "fromme", "isfromme"), ("user", "agent")),
}
_MOST_VALUES = 50


@lru_cache(maxsize=256)
def _named(keys: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
    """In the order of the names."""
    return [key for name in names for key in columns_named(keys, [name])]


def text_field(record: Cells, options: ReadOptions) -> str | None:
    return next(iter(_named(tuple(record), (options.text_column,) if options.text_column else TEXT_NAMES)), None)


def text_in(content: Any) -> str:
    """Content may be a list of parts, of which pictures and tools' results have no text."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_in, content)))
    if isinstance(content, dict):
        is_text = content.get("type") != "tool_result"
        return text_in([content.get(key) for key in ("text", "parts", "content", "body")]) if is_text else ""
    return as_text(content)


def speaker_in(record: Cells, field: str) -> str:
    value = record.get(field)
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, ("role", "type", "name", "id"))), None)
    speaker = as_text(value).strip()
    sides = _FLAGS.get(field.casefold().replace("_", "").replace(" ", ""))
    return sides[TRUTH[speaker.casefold()]] if sides and speaker and speaker.casefold() in TRUTH else speaker


def messages_in(value: Any, options: ReadOptions) -> Iterator[Cells]:
    """Each object that has a speaker and a text, however deep it lies."""
    if isinstance(value, list):
        for item in value:
            yield from messages_in(item, options)
    elif isinstance(value, dict) and "entity" not in value:
        data = structure_of(value.get("data"))
        if isinstance(kind := value.get("event"), str) and ("timestamp" in value or kind in ("user", "bot")):
            # Rasa's other events, such as actions and slots, were said by nobody.
            yield value | {"role": kind if kind in ("user", "bot") else "system"}
        elif isinstance(data, dict) and ("event" in data or ("content" in data and "type" in value)):
            # This is a row of Rasa's table of events, or a message of LangChain's.
            yield from messages_in(value | {"data": None} | data, options)
        else:
            inner = messages_in([each for each in map(structure_of, value.values()) if each is not data], options)
            found = [*inner, *messages_in(data, options)]
            yield from found or ([value] if _is_message(value, options) else [])


def _is_message(record: Cells, options: ReadOptions) -> bool:
    if text_field(record, options) is None:
        return False
    names = (options.speaker_column,) if options.speaker_column else SPEAKER_NAMES
    return bool(_named(tuple(record), names)) or any(side_of(speaker_in(record, key)) for key in _plain_fields(record))


def _plain_fields(record: Cells) -> Iterator[str]:
    return (key for key, cell in record.items() if isinstance(cell, int) or (isinstance(cell, str) and len(cell) < 30))


def speaker_field(records: Iterable[Cells], options: ReadOptions) -> str | None:
    """The field whose values say best who spoke."""
    values: dict[str, set[str]] = defaultdict(set)
    for record in records:
        fields = {*_plain_fields(record), *_named(tuple(record), SPEAKER_NAMES)} - {text_field(record, options)}
        for field in fields:
            speaker = speaker_in(record, field)
            if speaker and (len(values[field]) < _MOST_VALUES or side_of(speaker)):
                values[field].add(speaker)
    ranks = {}
    for field in sorted(set(values) - set(columns_named(values, _HEARER_NAMES))):
        sides, is_named = set(map(side_of, values[field])), bool(columns_named([field], SPEAKER_NAMES))
        is_flag = column_key(field).replace("_", "") in _FLAGS and None not in sides
        has_both = {"user", "agent"} <= sides and len(values[field]) < _MOST_VALUES
        if has_both or is_named or is_flag or ("agent" in sides and columns_named([field], _LOOSER_NAMES)):
            ranks[field] = has_both, is_flag, "user" in sides, is_named, -len(values[field])
    return max(ranks, key=ranks.__getitem__, default=None)

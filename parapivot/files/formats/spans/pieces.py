"""A text as a list of pieces, some of which are entities, as Dialogflow and Snips write it."""

from typing import Any

from parapivot.basics.records import Entity, Utterance
from parapivot.files.formats.paths import get_at
from parapivot.files.formats.spans.pairing import counterparts


def are_pieces(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and all(isinstance(get_at(each, ("text",)), str) for each in cell)


def _name(piece: dict[str, Any]) -> str | None:
    name = next((str(piece[key]) for key in ("alias", "slot_name", "meta", "entity") if piece.get(key)), None)
    return None if name is None or name == "@sys.ignore" or not piece["text"].strip() else name.removeprefix("@")


def read_pieces(pieces: list[dict[str, Any]]) -> Utterance:
    text, entities = "", []
    for piece in pieces:
        if name := _name(piece):
            start = len(text) + len(piece["text"]) - len(piece["text"].lstrip())
            entities.append(Entity(start, len(text) + len(piece["text"].rstrip()), name))
        text += piece["text"]
    return Utterance(text, (), tuple(entities))


def write_pieces(pieces: list[dict[str, Any]], old: Utterance, new: Utterance) -> list[dict[str, Any]]:
    plain = {"userDefined": False} if "userDefined" in pieces[0] else {}
    moved = zip(counterparts(old, new), filter(_name, pieces), strict=True) if old.entities and new.entities else ()
    written, position = [], 0
    for entity, piece in sorted(moved, key=lambda pair: pair[0].start):
        written += [
            {"text": new.text[position : entity.start], **plain},
            piece | {"text": new.text[entity.start : entity.end]},
        ]
        position = entity.end
    return [piece for piece in (*written, {"text": new.text[position:], **plain}) if piece["text"]]

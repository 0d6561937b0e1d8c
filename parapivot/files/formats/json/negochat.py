"""Negochat: one negotiation to a JSON file. The human plays the employer."""

from typing import Any

from parapivot.basics.records import Utterance
from parapivot.files.formats.base import Reading


def recognises(document: Any) -> bool:
    turns = document.get("turns") if isinstance(document, dict) else None
    return isinstance(turns, list) and any(
        isinstance(turn, dict) and turn.get("role") in ("Employer", "Candidate") for turn in turns
    )


def read(reading: Reading, document: Any) -> None:
    reading.layout["comes_back"] = False
    for number, turn in enumerate(document["turns"], start=1):
        try:
            if turn["role"] != "Employer":
                reading.skipped["the agent's turns"] += 1
                continue
            intents = tuple({intent: None for act in turn.get("output") or () for intent, _ in act.items()})
            text = "" + (turn.get("input") or "")
        except (KeyError, TypeError, AttributeError):
            raise reading.error(f"turn {number}", "expected a role, an input text and a list of acts.") from None
        dialogue = reading.path.name.split(".")[0]
        reading.add(f"turn {number}", Utterance(text, intents, group=dialogue), str(document.get("set", "")))

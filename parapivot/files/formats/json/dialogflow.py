"""Dialogflow ES keeps an intent in NAME.json, and its examples for each language in NAME_usersays_LANGUAGE.json."""

import json
import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import NoUtterances, is_in_language
from parapivot.files.formats.declared import Layout, describe, list_values
from parapivot.files.formats.json.declarations import entry_of, objects_at
from parapivot.files.formats.paths import get_at

_EXAMPLES = re.compile(r"(.+)_usersays_([a-z]{2,3})(?:-\w+)?\.json", re.IGNORECASE)
_REFERENCE = re.compile(r"(?<!\S)@[\w.-]+")


def intent_of(path: PurePath, language: str, read_beside: Callable[[str], str]) -> str | None:
    """None for any other kind of file."""
    if not (match := _EXAMPLES.fullmatch(path.name)):
        return None
    if not is_in_language(match[2], language):
        raise NoUtterances(f"{path} has examples in {match[2]}, and not in {language}. To take those, use --language.")
    return str(get_at(_load(f"{match[1]}.json", read_beside), ("name",)) or match[1])


def _load(name: str, read_beside: Callable[[str], str]) -> Any:
    """Returns None for a file that is missing or broken, since the examples can be read without it."""
    try:
        return json.loads(read_beside(name))
    except (InputError, LookupError, ValueError, RecursionError):
        return None


def entries_in(document: Any) -> list[list[object]]:
    """Reads an entity type's file of entries. One that names another type, as in "@size:size", is no text."""
    entries = map(entry_of, document if isinstance(document, list) else ())
    return [entry for entry in entries if not any(_REFERENCE.search(str(each)) for each in entry)]


def read_declarations(
    layout: Layout, path: PurePath, intent: str, examples: Any, read_beside: Callable[[str], str]
) -> None:
    """Notes the intent's description, and the values of each type that its examples mark, by the parameter's name."""
    stem, _, ending = path.name.rpartition("_usersays_")
    describe(layout, intent, get_at(_load(f"{stem}.json", read_beside), ("description",)))
    pieces = (piece for each in (examples if isinstance(examples, list) else ()) for piece in objects_at(each, "data"))
    kinds = {(str(each.get("alias") or each["meta"]), str(each["meta"])) for each in pieces if each.get("meta")}
    for name, kind in sorted(kinds):
        if not re.fullmatch(r"@[\w-]+", kind):
            continue
        settings = _load(f"../entities/{kind[1:]}.json", read_beside)
        if not get_at(settings, ("isRegexp",)):
            entries = entries_in(_load(f"../entities/{kind[1:]}_entries_{ending}", read_beside))
            list_values(layout, name.removeprefix("@"), entries)

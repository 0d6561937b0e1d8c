"""Dialogflow ES keeps an intent in NAME.json, and its examples for each language in NAME_usersays_LANGUAGE.json."""

import json
import re
from collections.abc import Callable
from pathlib import PurePath

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import NoUtterances, is_in_language

_EXAMPLES = re.compile(r"(.+)_usersays_([a-z]{2,3})(?:-\w+)?\.json", re.IGNORECASE)


def intent_of(path: PurePath, language: str, read_beside: Callable[[str], str]) -> str | None:
    """None for any other kind of file."""
    if not (match := _EXAMPLES.fullmatch(path.name)):
        return None
    if not is_in_language(match[2], language):
        raise NoUtterances(f"{path} has examples in {match[2]}, and not in {language}. To take those, use --language.")
    try:
        return str(json.loads(read_beside(f"{match[1]}.json"))["name"])
    except (InputError, LookupError, ValueError, TypeError):
        return match[1]

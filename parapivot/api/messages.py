"""Errors name options as the command line does. In Python they should name keywords."""

import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path

from parapivot.workflows import command_options

_DEFAULTS = {
    field.name: field.default
    for group in vars(command_options).values()
    if is_dataclass(group)
    for field in fields(group)
}
# Quoted text is the user's, and a whole command is meant for a terminal.
_LEFT_ALONE = r'"[^"]*"|\bparapivot [a-z][^`]*'
_OURS = r"(?<![\w/\\-])--(?P<no>no-)?(?P<option>[a-z][a-z-]*)(?![\w/\\-]|\.\w)|(?P<again>the same command)"


def in_pythons_terms(message: str, arguments: Iterable[object]) -> str:
    given = (each for argument in arguments for each in (argument if isinstance(argument, list) else [argument]))
    theirs = [re.escape(str(each)) for each in given if isinstance(each, str | Path) and "--" in str(each)]
    return re.sub("|".join([*theirs, _LEFT_ALONE, _OURS]), _reworded, message)


def _reworded(match: re.Match[str]) -> str:
    if match["again"]:
        return "it"
    name = (match["option"] or "").replace("-", "_")
    if name not in _DEFAULTS:
        return match[0]
    return f"{name}={'False' if match['no'] else 'True' if isinstance(_DEFAULTS[name], bool) else ''}"

"""Conversations as text, in which each turn starts with a time, a speaker or both."""

import re
from collections.abc import Iterable, Iterator, Sequence

from parapivot.files.formats.logs.cleaning import is_notice, visible
from parapivot.files.formats.logs.speakers import Turn, side_of

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?\s?m\b\.?)?(?:Z|\s?(?:UTC|GMT)|[+-]\d\d:?\d\d)?"
_DATE = r"(?:\d{1,4}[./-]\d\d?[./-]\d{1,4}|(?:\w{3,9},? )?(?:\w{3,9}\.? \d\d?|\d\d? \w{3,9}),? \d{4})"
_DATED = rf"{_DATE}(?:,? (?:at |à )?|T)(?:{_CLOCK}|\d\d?\.\d\d(?:\.\d\d)?)"
_TIME = rf"(?:{_DATED}|{_CLOCK})"
_BRACKETED = rf"[\[(](?:{_TIME}|{_CLOCK}, {_DATE})[\])]"
_LEVEL = r"(?:\[?(?-i:INFO|DEBUG)\]?[\s:|-]+)?"
_NAME = r"(?P<name>[^\s:：][^:：,?!]{0,39}?)"
_COLON = r"(?::\**(?:\s+|$)|：)"
# A time alone may be a message's own start, as in "10:30 suits me".
_STAMP = re.compile(rf"(?:(?:{_BRACKETED}|{_DATED})[\s|:–-]*|{_CLOCK}\s*[|\t]\s*){_LEVEL}", re.I)
_SPEAKER = re.compile(rf"[#*>\s-]{{0,6}}{_NAME}\**\s?{_COLON}")
_NICK = re.compile(r"[<\[]?(?P<name>\w[\w .-]{0,30})(?:[>\]]:?\s|:|\t| [|-] )\s*")
_NAME_AND_TIME = (
    re.compile(rf"{_CLOCK}[\s–-]+(?=(?-i:[^a-z])|user|agent|bot){_NAME}{_COLON}", re.I),
    re.compile(rf"{_NAME},?\s*{_BRACKETED}(?:{_COLON}|\s*$)", re.I),
    re.compile(rf"(?=(?-i:[A-Z])){_NAME}(?:\s\s+|\t| — (?:Today at )?){_TIME}$", re.I),
)
_MAY_START_A_TURN = re.compile(r"[:：>\]|\t]| - ")


def start_of_turn(line: str, any_name: bool = False) -> tuple[str, str] | None:
    """Gives the speaker and the rest. The speaker is empty after a time alone.

    Without a time or `any_name`, only a role counts as a speaker, since "Urgent: call me" has none.
    """
    if not _MAY_START_A_TURN.search(line):
        return None
    line = visible(line).strip()
    if stamp := _STAMP.match(line):
        line = line[stamp.end() :]
    elif match := next(filter(None, (each.match(line) for each in _NAME_AND_TIME)), None):
        return match["name"].strip(), line[match.end() :]
    if (match := _SPEAKER.match(line)) and (stamp or any_name or _is_role(match["name"])):
        return match["name"].strip(), line[match.end() :]
    if (match := _NICK.match(line)) and (_is_role(match["name"]) or (stamp and line.startswith("<"))):
        return match["name"].strip(), line[match.end() :]
    return ("", line) if stamp else None


def _is_role(name: str) -> bool:
    """A user may well begin with "I need support:"."""
    return bool(side_of(name)) and (len(name.split()) == 1 or name.istitle() or name.isupper() or "(" in name)


def is_timed(lines: Iterable[str]) -> bool:
    """Where turns have times, a line without one starts none, whatever colon it has."""
    return any(each.match(visible(line).strip()) for line in lines for each in (_STAMP, *_NAME_AND_TIME))


def has_named_turns(lines: Sequence[str]) -> bool:
    """Whether many lines start with one of a few names and a colon."""
    names = [start[0] for line in lines if (start := start_of_turn(line, any_name=True))]
    repeated = [name for name in names if name and names.count(name) > 1]
    return len(set(names)) > 1 and 2 * len(repeated) >= len(lines)


def is_transcript(lines: Sequence[str]) -> bool:
    names = [start[0] for line in lines if (start := start_of_turn(line))]
    is_dialogue = len(set(names)) > 1 and len(names) > 1 and 10 * len(names) >= len(lines)
    return is_dialogue or 2 * len(names) > len(lines) or has_named_turns(lines)


def turns_in(lines: Iterable[tuple[str, str]], any_name: bool) -> Iterator[Turn]:
    """Takes lines with their places. A line that starts no turn goes on with the one before, if there is one."""
    place, speaker, parts = "", None, list[str]()
    for at, line in lines:
        start = ("system", line) if is_notice(line) else start_of_turn(line, any_name)
        if start:
            if parts:
                yield Turn(place, speaker, "\n".join(parts).strip())
            place, speaker, parts = at, start[0], [start[1]]
        elif line.strip():
            place = place or at
            parts.append(line)
    if parts:
        yield Turn(place, speaker, "\n".join(parts).strip())

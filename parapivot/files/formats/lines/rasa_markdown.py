"""Rasa 1's Markdown: a heading such as "## intent:greet", and an example in each item of the list under it."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from parapivot.basics.records import Utterance
from parapivot.files.formats.base import NoUtterances, Parsed, Reading
from parapivot.files.formats.declared import Layout, list_synonyms, list_values
from parapivot.files.formats.decoding import read_text
from parapivot.files.formats.lines.plain_text import one_line
from parapivot.files.formats.spans.markup import read_marked, render_markup
from parapivot.files.formats.streams import ending_of, pass_through

_HEADING = re.compile(r"\s*##\s*(?:intent:\s*(.+?)\s*$)?")
_LIST_HEADING = re.compile(r"\s*(lookup|synonym):(.+)")


class _Line(NamedTuple):
    # That of the section which it stands in, if that is an intent's.
    intent: str | None
    text: str


class _Item:
    def parse(self, record: _Line) -> Parsed:
        marked = record.text.partition("<!--")[0].strip()[1:].strip()
        return Parsed(replace(read_marked(marked, is_rasa=True), labels=(record.intent or "",)))

    def reword(self, record: _Line, old: Utterance, new: Utterance) -> _Line:
        bullet = record.text[: len(record.text) - len(record.text.lstrip()) + 1]
        return record._replace(text=f"{bullet} {one_line(render_markup(new.text, new.entities))}")

    def relabel(self, record: _Line, labels: tuple[str, ...]) -> _Line:
        return record._replace(intent=labels[0])


def _with_moved(lines: list[_Line], moved: dict[str | None, list[str]], ending: str) -> Iterator[str]:
    """Relabelled examples go to the end of their intent's section, or into a new one."""
    ends = {line.intent: at for at, line in enumerate(lines) if line.text.strip()}
    for at, line in enumerate(lines):
        is_followed = moved and (at == len(lines) - 1 or at == ends.get(line.intent))
        yield line.text + ending if is_followed and not line.text.endswith(("\r", "\n")) else line.text
        if at == ends.get(line.intent):
            yield from moved.pop(line.intent, ())
    for intent, examples in moved.items():
        yield from (ending, f"## intent:{intent}{ending}", *examples)


def read(reading: Reading) -> None:
    text = read_text(reading.path, reading.options.encoding)
    if not re.search(r"(?m)^ *## *intent:", text):
        raise NoUtterances(f'{reading.path} has no "## intent:" heading, so it is not a Rasa NLU file.')

    def copied() -> Iterator[str]:
        intent, in_comment, lines, moved = None, False, list[_Line](), defaultdict[str | None, list[str]](list)
        for number, line in enumerate(io.StringIO(text, newline=""), start=1):
            if heading := not in_comment and _HEADING.match(line):
                intent = heading[1]
            if intent and not in_comment and line.lstrip()[:1] in ("-", "*", "+"):
                for each, _ in reading.take(f"line {number}", _Line(intent, line.rstrip("\r\n")), _Item()):
                    if each.intent == intent:
                        lines.append(_Line(intent, each.text + ending_of(line)))
                    else:
                        moved[each.intent].append(each.text + ending_of(line))
            else:
                lines.append(_Line(intent, line))
            in_comment = line.rfind("<!--") > line.rfind("-->") or (in_comment and "-->" not in line)
        yield from _with_moved(lines, moved, "\r\n" if "\r\n" in text else "\n")

    pass_through(reading, copied())
    read_declarations(reading.layout, text)


def read_declarations(layout: Layout, text: str) -> None:
    """Notes the lookup tables and the synonyms."""
    for section in re.split(r"(?m)^ *##", re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text)):
        if heading := _LIST_HEADING.match(section):
            items = re.findall(r"(?m)^[ \t]*[-*+](.+)", section)
            if heading[1] == "lookup":
                list_values(layout, heading[2], ([item] for item in items))
            else:
                list_synonyms(layout, heading[2], items)

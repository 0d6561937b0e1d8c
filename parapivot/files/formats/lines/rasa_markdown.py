"""Rasa 1's Markdown: a heading such as "## intent:greet", and an example in each item of the list under it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from parapivot.basics.records import Utterance
from parapivot.files.formats.base import NoUtterances, Parsed, Reading
from parapivot.files.formats.declared import Layout, list_synonyms, list_values
from parapivot.files.formats.decoding import read_text
from parapivot.files.formats.lines.plain_text import one_line
from parapivot.files.formats.spans.markup import read_marked, render_markup
from parapivot.files.formats.streams import ending_of, pass_through

_HEADING = re.compile(r"\s*##\s*(?:intent:\s*(.+?)\s*$)?")
_LIST_HEADING = re.compile(r"\s*(lookup|synonym):(.+)")


@dataclass(frozen=True)
class _Item:
    intent: str

    def parse(self, record: str) -> Parsed:
        return Parsed(
            replace(read_marked(record.partition("<!--")[0].strip()[1:].strip(), is_rasa=True), labels=(self.intent,))
        )

    def reword(self, record: str, old: Utterance, new: Utterance) -> str:
        return record[: len(record) - len(record.lstrip()) + 1] + " " + one_line(render_markup(new.text, new.entities))


def read(reading: Reading) -> None:
    text = read_text(reading.path, reading.options.encoding)
    if not re.search(r"(?m)^ *## *intent:", text):
        raise NoUtterances(f'{reading.path} has no "## intent:" heading, so it is not a Rasa NLU file.')

    def copied() -> Iterator[str]:
        intent, in_comment = None, False
        for number, line in enumerate(io.StringIO(text, newline=""), start=1):
            if heading := not in_comment and _HEADING.match(line):
                intent = heading[1]
            if intent and not in_comment and line.lstrip()[:1] in ("-", "*", "+"):
                taken = reading.take(f"line {number}", line.rstrip("\r\n"), _Item(intent))
                yield from (each + ending_of(line) for each, _ in taken)
            else:
                yield line
            in_comment = line.rfind("<!--") > line.rfind("-->") or (in_comment and "-->" not in line)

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

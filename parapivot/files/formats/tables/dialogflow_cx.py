"""Dialogflow CX's CSV of intents. A row without an intent and a language has those of the row above it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from parapivot.basics.records import Utterance
from parapivot.files.formats.base import NoUtterances, Parsed, Reading
from parapivot.files.formats.spans.markup import has_cx_markup, mark_like, read_marked
from parapivot.files.formats.tables.descriptions import DescriptionColumn
from parapivot.files.formats.tables.table import Cells, Copied, Table, columns_named
from parapivot.text.languages import plain_code

_COLUMNS = ("Intent Display Name", "Language", "Phrase")


def recognises(table: Table) -> bool:
    return all(columns_named(table.columns, [name]) for name in _COLUMNS)


@dataclass(frozen=True)
class _Phrases:
    table: Table
    intent: str
    language: str
    phrase: str

    def parse(self, record: Cells) -> Parsed:
        utterance = replace(read_marked(record.get(self.phrase, "")), labels=(record[self.intent].strip(),))
        # Release 0.4.0 added its own columns to such a file.
        origin = (record["source"], record["route"]) if record.get("source") and record.get("route") else None
        return Parsed(utterance, origin=origin)

    def reword(self, record: Cells, old: Utterance, new: Utterance) -> Cells:
        if new.entities and not has_cx_markup(record[self.phrase]):
            raise ValueError("it has an entity whose type is not known.")
        return self.head_of(record) | {self.phrase: self.table.tidy(mark_like(record[self.phrase], new))}

    def relabel(self, record: Cells, labels: tuple[str, ...]) -> Cells:
        if not self.table.can_repeat(labels[0]):
            raise ValueError("its intent would be a formula.")
        return self.head_of(record) | {self.intent: labels[0], self.phrase: record[self.phrase]}

    def head_of(self, record: Cells) -> Cells:
        """The cells that name an intent and its language, where they are filled in."""
        return {name: record[name] for name in (self.intent, self.language) if record.get(name, "").strip()}


class _Taken(NamedTuple):
    place: str
    cells: Cells
    # The intent and language that it has, and those that its own row named.
    head: Cells
    own: Cells
    is_ours: bool = False
    is_moved: bool = False


def _regrouped(rows: list[_Taken]) -> list[_Taken]:
    """A relabelled row goes after the last one of its new intent, since an intent's rows must stand together."""
    keys, ends = [tuple(sorted(each.head.items())) for each in rows], {}
    for at, each in enumerate(rows):
        if not each.is_moved:
            ends[keys[at]] = at
    places = [ends.setdefault(keys[at], len(rows) + at) + 0.5 if each.is_moved else at for at, each in enumerate(rows)]
    return [rows[at] for at in sorted(range(len(rows)), key=places.__getitem__)]


def read(reading: Reading, table: Table) -> None:
    codec = _Phrases(table, *(columns_named(table.columns, [name])[0] for name in _COLUMNS))
    wanted, languages = reading.options.language, dict[str, bool]()
    heads = (codec.head_of(record) for _, record in table.records())
    repeats_heads = any(head and head == below for head, below in pairwise(heads))
    reading.layout |= table.layout
    descriptions = DescriptionColumn(table.columns)

    def taken() -> Iterator[_Taken]:
        for place, record, head in _with_heads(reading, codec):
            language = head.get(codec.language, wanted).strip()
            languages[language] = plain_code(language) == plain_code(wanted)
            if not languages[language]:
                reading.skipped[f"phrases in another language than {wanted} (an export keeps them)"] += 1
                yield _Taken(place, record, head, codec.head_of(record))
                continue
            descriptions.note(head[codec.intent], record)
            for cells, row in reading.take(place, record | head, codec):
                is_moved, is_ours = cells[codec.intent] != head[codec.intent], row.source is not None
                own = {} if is_ours or is_moved else codec.head_of(record)
                yield _Taken(place, cells, head | codec.head_of(cells), own, is_ours, is_moved)

    def copied() -> Copied:
        written: Cells = {}
        for place, cells, head, own, is_ours, is_moved in _regrouped(list(taken())):
            is_repeated = (is_ours or is_moved) and repeats_heads and all(map(table.can_repeat, head.values()))
            # If an export leaves out an intent's first row, the next one has to name the intent.
            if head == written and not is_repeated:
                yield place, cells | dict.fromkeys(head, "") | own, is_ours
            else:
                yield place, cells | head, is_ours
            written = head

    if reading.out:
        table.write(copied(), [], reading.out)
    else:
        for _ in copied():
            pass
    descriptions.declare(reading.layout)
    reading.skipped += table.skipped
    if languages and not any(languages.values()):
        raise NoUtterances(
            f"{reading.path} has phrases in {', '.join(languages)}, and not in {wanted}. To take those, use --language."
        )


def _with_heads(reading: Reading, codec: _Phrases) -> Iterator[tuple[str, Cells, Cells]]:
    head: Cells = {}
    for place, record in codec.table.records():
        head = head | codec.head_of(record)
        if codec.intent not in head:
            raise reading.error(place, f"no intent is named in or above this row. Fill in its {codec.intent}.")
        if (language := head.get(codec.language, "").strip()) and not plain_code(language):
            raise reading.error(place, f'"{language[:40]}" is not a language code such as en or pt-br.')
        yield place, record, head

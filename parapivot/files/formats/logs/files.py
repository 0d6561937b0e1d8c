"""Reading a file of logs. One that says who spoke is read here, and any other by its format's own reader."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from parapivot.basics.errors import InputError
from parapivot.basics.records import Utterance
from parapivot.files.formats.base import NoUtterances, Reading, ReadOptions
from parapivot.files.formats.decoding import check_size, read_lines, read_text
from parapivot.files.formats.logs import records, transcripts
from parapivot.files.formats.logs.cleaning import is_notice
from parapivot.files.formats.logs.messages import LINES_SAMPLED, typed_messages, why_skipped
from parapivot.files.formats.logs.speakers import Turn, choose_users, side_of
from parapivot.files.formats.tables.cells import structure_of
from parapivot.files.formats.tables.table import Cells, Records, Table, columns_named
from parapivot.files.spool import Spool

# Gives the turns from the start, each time.
Turns = Callable[[], Iterable[Turn]]
OpenTable = Callable[[Path, ReadOptions, Collection[str]], Table]
_SPACE = re.compile(r"\s*")
_RECORDS_SAMPLED = 2000


def read(
    reading: Reading, extension: str, read_plainly: Callable[[Reading], None], open_table: OpenTable | None
) -> None:
    try:
        if extension in (".json", ".jsonl", ".ndjson"):
            turns = _of_json(reading)
        elif open_table:
            turns = _of_table(reading, open_table)
        else:
            turns = _of_text(reading) if extension in (".txt", ".log", ".md") else None
        texts = _users_turns(reading, turns) if turns else _all_texts(reading, read_plainly)
    except RecursionError:
        raise InputError(f"{reading.path} is nested too deeply.") from None
    except InputError as error:
        raise type(error)(_advice_for_logs(str(error))) from None
    named, has_speakers = None if turns else reading.options.speaker, bool(turns)

    def choose(speakers: Collection[str]) -> set[str]:
        nonlocal has_speakers
        has_speakers = True
        return choose_users(str(reading.path), speakers, named)

    for place, text in typed_messages(texts, reading.skipped, choose):
        reading.add(place, Utterance(text))
    if named and not has_speakers:
        raise InputError(f"{reading.path} does not seem to say who spoke. Add --speaker-column, or drop --speaker.")
    reading.layout["speakers_read"] = True


def has_unread_speakers(layout: Mapping[str, Any]) -> bool:
    """Whether a file was stored by a release that took every row of a table, whoever spoke."""
    names = (*records.SPEAKER_NAMES, "event", "inbound", "is_bot")
    return not layout.get("speakers_read") and bool(columns_named(layout.get("columns", ()), names))


def _advice_for_logs(message: str) -> str:
    """`run` gives its options for reading to the labelled file, and `import` to the logs."""
    if option := re.search("--(?:no-header|sheet|encoding)", message):
        message += f" For logs, {option[0]} goes with `import --split unlabelled`."
    return message.replace("--text-column", "--logs-column (in `import`, --text-column)")


def _all_texts(reading: Reading, read_plainly: Callable[[Reading], None]) -> Iterator[tuple[str, str]]:
    read_plainly(reading)
    found, reading.utterances = reading.utterances, Spool(Utterance.pack, Utterance.unpack)
    return ((f"message {number}", each.text) for number, each in enumerate(found, start=1))


def _users_turns(reading: Reading, turns: Turns) -> Iterator[tuple[str, str]]:
    speakers = Counter(turn.speaker or "" for turn in turns())
    where, named = str(reading.path), reading.options.speaker
    if not named and 2 * speakers[""] > speakers.total() and "user" not in map(side_of, speakers):
        # Most lines have no speaker, so they are the messages.
        users = {""}
    else:
        users = choose_users(where, [each for each in speakers if each], named)
    if not users:
        raise NoUtterances(f"{where} has only turns of agents and bots. To take some, name them with --speaker.")
    for speaker, count in speakers.items():
        if speaker not in users:
            reading.skipped[why_skipped(speaker)] += count
    if len(speakers) > len(users):
        taken = ", ".join(repr(each[:40]) for each in sorted(users)[:3]) + (", …" if len(users) > 3 else "")
        reading.notes.append(f"Only the turns of {taken} are searched. To choose others, use --speaker.")
    return ((turn.place, turn.text) for turn in turns() if (turn.speaker or "") in users)


def _of_text(reading: Reading) -> Turns | None:
    path, encoding = reading.path, reading.options.encoding
    check_size(path)
    top = list(islice(filter(str.strip, read_lines(path, encoding)), LINES_SAMPLED))
    if top and all(line.startswith('{"') for line in top):
        return _of_json(reading)
    if not transcripts.is_transcript(top):
        return None
    any_name = not transcripts.is_timed(line for line in top if not is_notice(line))
    return lambda: transcripts.turns_in(
        ((f"line {number}", line) for number, line in enumerate(read_lines(path, encoding), start=1)), any_name
    )


def _json_values(text: str) -> Iterator[Any]:
    """The top-level values, and in place of a list its items."""
    decoder, end = json.JSONDecoder(), 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        value, end = decoder.raw_decode(text, space.end())
        yield from value if isinstance(value, list) else [value]


def _of_json(reading: Reading) -> Turns | None:
    text = read_text(reading.path, reading.options.encoding)
    try:
        return _of_records(reading, lambda: ((f"item {at}", each) for at, each in enumerate(_json_values(text), 1)))
    except ValueError:
        # The format's own reader says where the file is broken.
        return None


def _of_table(reading: Reading, open_table: OpenTable) -> Turns | None:
    options = reading.options
    wanted = [options.text_column] if options.text_column else [*records.TEXT_NAMES, "type_name", "conversation"]
    try:
        table = open_table(reading.path, options, wanted)
        sample = list(islice(table.records(), _RECORDS_SAMPLED))
    except InputError:
        # It may be no table, as with CoNLL. Otherwise the format's own reader meets the same error.
        return None
    if len(table.columns) == 1 and not any(records.messages_in([record for _, record in sample], options)):
        return None
    turns = _of_records(reading, table.records)
    if turns:
        reading.skipped += table.skipped
    return turns


def _of_records(reading: Reading, rows: Callable[[], Iterable[tuple[str, Any]]]) -> Turns | None:
    options = reading.options
    if options.speaker_column == "":
        return None

    def messages() -> Records:
        for place, row in rows():
            found: list[Cells] = list(records.messages_in(row, options))
            if not found and isinstance(row, dict) and records.text_field(row, options):
                found = [row]
            yield from ((place, each) for each in found)

    if options.speaker_column:
        fields = dict.fromkeys(key for _, each in messages() for key in each)
        field = next(iter(columns_named(fields, [options.speaker_column])), None)
        if fields and not field:
            listing = ", ".join(list(fields)[:30])
            raise InputError(f"{reading.path} has no column {options.speaker_column}. Its columns are: {listing}.")
    else:
        field = records.speaker_field((each for _, each in messages()), options)
    if not field:
        return None

    def turns() -> Iterator[Turn]:
        for place, each in messages():
            content = structure_of(each.get(records.text_field(each, options) or ""))
            yield Turn(place, records.speaker_in(each, field), records.text_in(content))

    return turns

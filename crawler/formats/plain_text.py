"""One utterance to a line. A line has no room for a mark, so an export's marks go in a file beside it."""

import io
import json
import re
from pathlib import Path
from typing import BinaryIO

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.base import GENERATED, Export, Reading, check_row_count
from parapivot.crawler.formats.columns import MARKED_TEXT, inline_text
from parapivot.crawler.formats.decoding import read_text
from parapivot.crawler.formats.markup import parse_markup
from parapivot.crawler.records import Utterance

MARKS_SUFFIX = ".sources"


def marks_path(path: Path) -> Path:
    return path.with_name(path.name + MARKS_SUFFIX)


def _generated_lines(path: Path) -> set[str]:
    marks = marks_path(path)
    try:
        return {json.loads(line)["text"] for line in io.StringIO(read_text(marks))} if marks.exists() else set()
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{marks} should list the generated lines of {path}, but is damaged.") from None


def read(reading: Reading) -> None:
    generated = _generated_lines(reading.path) if reading.options.skip_generated else set()
    text = read_text(reading.path, reading.options.encoding)
    check_row_count(reading.path, text, re.finditer(r"\S.*", text))
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        marked = line.removesuffix("\n")
        if marked in generated:
            reading.skipped[GENERATED] += 1
        elif marked.strip():
            content, entities = parse_markup(marked, strict=False)
            extra = {MARKED_TEXT: marked} if entities else None
            reading.add(f"line {number}", Utterance(content, entities=entities, extra=extra))
    if reading.utterances and all("\t" in each.text for each in reading.utterances):
        raise InputError(f"Every line of {reading.path} has a tab, so it looks like a table. Name it .tsv.")


def write(export: Export, file: BinaryIO) -> None:
    inline = any(MARKED_TEXT in (each.extra or ()) for each in export.originals)
    for row in export.rows:
        line, breaks = re.subn(r"[\r\n]+", " ", inline_text(row.utterance) if inline else row.utterance.text)
        export.altered["texts whose line breaks became spaces"] += bool(breaks)
        file.write(f"{line}\n".encode())
        if row.source is not None and export.marks:
            export.altered[f"generated lines, listed in the {MARKS_SUFFIX} file (keep it with the export)"] += 1
            mark = {"text": line, "weight": row.weight, "source": row.source, "route": str(row.route)}
            export.marks.write(f"{json.dumps(mark, ensure_ascii=False)}\n".encode())

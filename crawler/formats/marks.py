"""The file beside an export that lists its generated texts, where the format has no room to say so."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.base import ExportRow
from parapivot.crawler.formats.decoding import read_lines
from parapivot.crawler.formats.replacing import replacing

MARKS_SUFFIX = ".sources"


def marks_path(path: Path) -> Path:
    path = path.resolve()
    return path.with_name(path.name + MARKS_SUFFIX)


def generated_texts(path: Path) -> set[str] | None:
    """From the list beside the file, or beside a folder that holds it. None if there is no list."""
    for marks in map(marks_path, [path, *path.resolve().parents[:-1]]):
        if marks.is_file():
            try:
                return {json.loads(line)["text"] for line in read_lines(marks) if line.strip()}
            except (ValueError, KeyError, TypeError):
                raise InputError(f"{marks} should list the generated texts of {path}, but is damaged.") from None
    return None


@contextmanager
def marking_beside(path: Path, even_if_empty: bool = False) -> Iterator[Callable[[ExportRow, str], None]]:
    """The list is put in place last, so that a refusal leaves the old export with its own."""
    with TemporaryFile() as lines:

        def mark(row: ExportRow, text: str) -> None:
            if row.source is not None:
                marks = {"text": text, "weight": row.weight, "source": row.source, "route": str(row.route)}
                lines.write(f"{json.dumps(marks, ensure_ascii=False)}\n".encode())

        yield mark
        if lines.tell() or even_if_empty:
            lines.seek(0)
            with replacing(marks_path(path)) as file:
                copyfileobj(lines, file)
        else:
            marks_path(path).unlink(missing_ok=True)

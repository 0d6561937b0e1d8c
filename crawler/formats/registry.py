"""Reading and writing files by their extension."""

import re
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

from crawler.errors import InputError
from crawler.formats.base import Export, NoUtterances, Reading, ReadOptions
from crawler.formats.plain_text import marks_path
from crawler.formats.replacing import Approval, replacing
from crawler.formats.table import Table

OUTPUT_FOLDER = "parapivot-out"


class Format(NamedTuple):
    module: str
    writer: str
    has_columns: bool = True

    def function(self, name: str) -> Callable[..., Any]:
        return cast(Callable[..., Any], resolve_name(f"crawler.formats.{self.module}:{name}"))


FORMATS = {
    ".csv": Format("delimited", "write_csv"),
    ".tsv": Format("delimited", "write_tsv"),
    ".xlsx": Format("xlsx", "write"),
    ".json": Format("json_files", "write_array"),
    ".jsonl": Format("json_files", "write_lines"),
    ".ndjson": Format("json_files", "write_lines"),
    ".txt": Format("plain_text", "write", has_columns=False),
    ".yml": Format("rasa", "write", has_columns=False),
    ".yaml": Format("rasa", "write", has_columns=False),
}


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def extension(path: Path) -> str:
    return _unzipped(path).suffix.lower()


def base_name(path: Path) -> str:
    return path.resolve().name if path.is_dir() else _unzipped(path).stem


def format_of(path: Path) -> Format:
    if extension(path) not in FORMATS:
        raise InputError(f"The format of {path} is not known. Use one of {', '.join(FORMATS)}, gzipped or not.")
    return FORMATS[extension(path)]


def files_in(folder: Path) -> list[Path]:
    """Leaves out hidden files, spreadsheets' lock files, readmes, licences and our own output."""
    return sorted(
        path
        for path in folder.rglob("*")
        if extension(path) in FORMATS
        and path.is_file()
        and not path.name.lower().startswith(("readme", "licen", "notice", "requirements", "~$"))
        and not any(part.startswith(".") or part == OUTPUT_FOLDER for part in path.relative_to(folder).parts)
    )


def read_file(path: Path, options: ReadOptions) -> Reading:
    reading = Reading(path, options)
    format_of(path).function("read")(reading)
    if not (reading.utterances or reading.marked or reading.skipped) and "rasa" not in reading.layout:
        raise NoUtterances(f"{path} holds no utterances.")
    if (
        re.search(r"(?<![a-z])test(?![a-z])", path.name.lower())
        and not options.split
        and all(each.split == "train" for each in reading.utterances)
    ):
        reading.notes.append("Its rows are training rows. If they are for testing, import it with --split test.")
    return reading


def open_table(path: Path, options: ReadOptions, wanted: Collection[str]) -> Table:
    kind = format_of(path)
    if not kind.has_columns:
        raise InputError(f"{path} has no columns. Use CSV, TSV, xlsx or JSON Lines.")
    return cast(Table, kind.function("open_table")(path, options, wanted))


def write_file(path: Path, export: Export, approve: Approval | None = None) -> None:
    kind = format_of(path)
    if not kind.has_columns and any(each.split == "test" for each in export.originals):
        raise InputError(f"{path} has no way to tell test rows from training rows. Leave out --with-test.")
    with ExitStack() as stack:
        # The marks are put in place last, so that a refusal leaves the old file with its own.
        marks = [stack.enter_context(replacing(marks_path(path)))] if kind.module == "plain_text" else []
        file = stack.enter_context(replacing(path, approve))
        try:
            kind.function(kind.writer)(export, file, *marks)
        except ValueError as error:
            raise InputError(f"Cannot write {path}: {error} Use .jsonl, which can hold anything.") from error

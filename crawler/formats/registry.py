"""Reading and writing files by their extension."""

import re
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats import delimited, json_files, plain_text, rasa, xlsx
from parapivot.crawler.formats.base import Export, NoUtterances, Reading, ReadOptions
from parapivot.crawler.formats.replacing import Approval, replacing
from parapivot.crawler.formats.table import Table

OUTPUT_FOLDER = "parapivot-out"


class Format(NamedTuple):
    read: Callable[[Reading], None]
    write: Callable[[Export, BinaryIO], None]
    # None for a format without columns.
    open_table: Callable[[Path, ReadOptions, Collection[str]], Table] | None = None
    # For a format with no room for marks: where they go, beside the file.
    marks_path: Callable[[Path], Path] | None = None

    @property
    def has_columns(self) -> bool:
        return self.open_table is not None


FORMATS = {
    ".csv": Format(delimited.read, delimited.write_csv, delimited.open_table),
    ".tsv": Format(delimited.read, delimited.write_tsv, delimited.open_table),
    ".xlsx": Format(xlsx.read, xlsx.write, xlsx.open_table),
    ".json": Format(json_files.read, json_files.write_array, json_files.open_table),
    **dict.fromkeys((".jsonl", ".ndjson"), Format(json_files.read, json_files.write_lines, json_files.open_table)),
    ".txt": Format(plain_text.read, plain_text.write, marks_path=plain_text.marks_path),
    **dict.fromkeys((".yml", ".yaml"), Format(rasa.read, rasa.write)),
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
    format_of(path).read(reading)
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
    if kind.open_table is None:
        raise InputError(f"{path} has no columns. Use CSV, TSV, xlsx or JSON Lines.")
    return kind.open_table(path, options, wanted)


def write_file(path: Path, export: Export, approve: Approval | None = None) -> None:
    kind = format_of(path)
    if not kind.has_columns and any(each.split == "test" for each in export.originals):
        raise InputError(f"{path} has no way to tell test rows from training rows. Leave out --with-test.")
    with ExitStack() as stack:
        # The marks are put in place last, so that a refusal leaves the old file with its own.
        if kind.marks_path:
            export = replace(export, marks=stack.enter_context(replacing(kind.marks_path(path))))
        file = stack.enter_context(replacing(path, approve))
        try:
            kind.write(export, file)
        except ValueError as error:
            raise InputError(f"Cannot write {path}: {error} Use .jsonl, which can hold anything.") from error

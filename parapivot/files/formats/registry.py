"""Reading files by their extension."""

import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import Export, NoUtterances, Reading, ReadOptions
from parapivot.files.formats.json import agent_zip
from parapivot.files.formats.json import files as json_files
from parapivot.files.formats.lines import conll, plain_text, rasa_markdown
from parapivot.files.formats.logs import files as log_files
from parapivot.files.formats.marks import generated_texts
from parapivot.files.formats.rasa import merging as rasa_merging
from parapivot.files.formats.rasa import reading as rasa_reading
from parapivot.files.formats.tables import delimited, parquet, xlsx
from parapivot.files.formats.tables.table import Table

OUTPUT_FOLDER = "parapivot-out"


class Format(NamedTuple):
    read: Callable[[Reading], None]
    # Writes a corpus that came in another format. None where only a file of this one can come back.
    write: Callable[[Export, BinaryIO], None] | None = None
    # None for a format without columns.
    open_table: Callable[[Path, ReadOptions, Collection[str]], Table] | None = None

    @property
    def has_columns(self) -> bool:
        return self.open_table is not None


FORMATS = {
    ".csv": Format(delimited.read, delimited.write_csv, delimited.open_table),
    ".tsv": Format(delimited.read, delimited.write_tsv, delimited.open_table),
    ".xlsx": Format(xlsx.read, xlsx.write, xlsx.open_table),
    ".parquet": Format(parquet.read, parquet.write, parquet.open_table),
    ".json": Format(json_files.read, json_files.write_array, json_files.open_table),
    **dict.fromkeys((".jsonl", ".ndjson"), Format(json_files.read, json_files.write_lines, json_files.open_table)),
    **dict.fromkeys((".txt", ".log"), Format(plain_text.read, plain_text.write)),
    **dict.fromkeys(
        (".ft", ".train", ".valid", ".test"), Format(plain_text.read, partial(plain_text.write, with_labels=True))
    ),
    **dict.fromkeys((".conll", ".bio", ".iob", ".iob2"), Format(plain_text.read, conll.write)),
    **dict.fromkeys((".yml", ".yaml"), Format(rasa_reading.read, rasa_merging.write)),
    ".md": Format(rasa_markdown.read),
    ".zip": Format(agent_zip.read),
}
# In a folder, these are likely to be something other than training data.
_ONLY_BY_NAME = (".log", ".valid", ".test", ".zip")
_NOT_READ = {
    ".lu": "in Microsoft's LUDown format. Convert it to JSON with: bf luis:convert",
    ".spacy": "a spaCy DocBin. Write it as JSON Lines with text and entities",
    ".conllu": "in CoNLL-U, which holds syntax. Write a token and its B-, I- or O tag on each line",
    ".in": "one of seq.in, seq.out and label. Join the three into a table: paste seq.in seq.out label > train.tsv",
    ".chatito": "a Chatito grammar. Generate a Rasa or Snips file from it",
    ".arrow": "an Arrow file. Save it as Parquet",
    **dict.fromkeys((".xls", ".ods", ".numbers"), "a spreadsheet of another kind. Save it as .xlsx or as CSV"),
}


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def extension(path: Path) -> str:
    return _unzipped(path).suffix.lower()


def base_name(path: Path) -> str:
    return path.resolve().name if path.is_dir() else _unzipped(path).stem


def format_of(path: Path) -> Format:
    if extension(path) in _NOT_READ:
        raise InputError(f"parapivot does not take {path}, which is {_NOT_READ[extension(path)]}.")
    if extension(path) not in FORMATS:
        raise InputError(f"The format of {path} is not known. Use one of {', '.join(FORMATS)}, gzipped or not.")
    return FORMATS[extension(path)]


def files_in(folder: Path, only_by_name: bool = False) -> list[Path]:
    """Leaves out hidden files, spreadsheets' lock files, readmes, licences and our own output.

    With `only_by_name`, it gives those that are read only if they are named.
    """
    return sorted(
        path
        for path in folder.rglob("*")
        if extension(path) in FORMATS
        and (extension(path) in _ONLY_BY_NAME) == only_by_name
        and path.is_file()
        and not path.name.lower().startswith(("readme", "licen", "notice", "requirements", "~$"))
        and not any(part.startswith(".") or part == OUTPUT_FOLDER for part in path.relative_to(folder).parts)
    )


def read_file(path: Path, options: ReadOptions) -> Reading:
    kind = format_of(path)
    reading = Reading(path, options, generated_texts(path) if options.skip_generated else None)
    if reading.is_unlabelled:
        log_files.read(reading, extension(path), kind.read, kind.open_table)
    else:
        kind.read(reading)
    reading.report_flaws()
    if not (reading.utterances or reading.marked or reading.skipped) and "rasa" not in reading.layout:
        raise NoUtterances(f"{path} holds no utterances.")
    reading.layout = {
        "comes_back": not reading.is_unlabelled,
        "has_list": reading.generated is not None,
        "has_weights": reading.layout.get("has_marks", False),
    } | reading.layout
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

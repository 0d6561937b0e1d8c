"""Writing an export: as its input came where that can be done, and else in parapivot's own columns."""

import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import BinaryIO

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.base import Export, ExportRow, ReadOptions
from parapivot.crawler.formats.copying import Copying, Rows
from parapivot.crawler.formats.decoding import open_bytes
from parapivot.crawler.formats.marks import MARKS_SUFFIX, marking_beside
from parapivot.crawler.formats.registry import FORMATS, extension, format_of, read_file
from parapivot.crawler.formats.replacing import Approval, replacing
from parapivot.crawler.formats.tables.delimited import unescape
from parapivot.crawler.store.copies import read_copy
from parapivot.crawler.store.corpora import Corpus, SourceFile, list_files
from parapivot.crawler.store.database import Store
from parapivot.crawler.store.utterances import splits_by_file


def is_folder(path: Path) -> bool:
    return path.is_dir() or not path.suffix


@dataclass(frozen=True)
class Inputs:
    """The files that an export's rows came from."""

    store: Store
    corpus: Corpus
    files: list[SourceFile]
    # Every file of the corpus, also those of logs and of test utterances.
    all_files: list[SourceFile]

    @classmethod
    def of(cls, store: Store, corpus: Corpus, with_test: bool = False) -> "Inputs":
        with store.reading() as connection:
            everything, splits = list_files(connection, corpus), splits_by_file(connection, corpus)
        only_tested = {key for key, _ in splits} - {key for key, split in splits if split == "train" or with_test}
        live = [
            each for each in everything if each.layout or (each.id, "train") in splits or (each.id, "test") in splits
        ]
        wanted = [each for each in live if each.id not in only_tested and each.options.get("split") != "unlabelled"]
        used = {key for key, _ in splits}
        return cls(
            store, corpus, [each for each in wanted if each.id in used or each.layout.get("comes_back")], everything
        )

    @property
    def can_come_back(self) -> bool:
        return bool(self.files) and all(each.layout.get("comes_back") for each in self.files)

    @property
    def own_name(self) -> str:
        """What to call an export in the input's format: a file's extension, or nothing for a folder."""
        if self.can_come_back and (len(self.files) > 1 or "folder" in self.files[0].layout):
            return ""
        own = extension(self.files[0].path) if self.files else ".jsonl"
        return own if own in FORMATS and (self.can_come_back or FORMATS[own].write) else ".jsonl"

    def come_back_as(self, path: Path) -> bool:
        return is_folder(path) or (
            self.can_come_back and [format_of(each.path) for each in self.files] == [format_of(path)]
        )

    def have_weights_in(self, path: Path) -> bool:
        if self.come_back_as(path):
            return all(each.layout.get("has_weights") for each in self.files)
        return format_of(path).has_columns

    def places_in(self, folder: Path) -> tuple[dict[int, Path], dict[Path, Path]]:
        """Where each file goes, by its id; and where each goes that was passed over beside them."""
        if not self.can_come_back:
            raise InputError(
                f"The corpus {self.corpus.name} cannot be written as a folder. Name a file such as train.jsonl; "
                "or, if an older version imported it, import it again."
            )
        root = Path(os.path.commonpath([each.layout.get("folder", each.path.parent) for each in self.files]))
        known = {each.path for each in self.all_files if each.layout}
        beside = {Path(name) for each in self.all_files for name in each.layout.get("beside", ())} - known
        return (
            {each.id: folder / each.path.relative_to(root) for each in self.files},
            {
                each: folder / each.relative_to(root)
                for each in sorted(beside)
                if each.is_file() and each.is_relative_to(root)
            },
        )


def write_export(inputs: Inputs, path: Path, export: Export, flat: bool, approve: Approval) -> list[Path]:
    """Returns the files that it wrote."""
    # A CSV file whose own cells look escaped gets a list too, which tells a later import that they are not.
    as_came = is_folder(path) or (not flat and inputs.come_back_as(path))
    is_ambiguous = as_came and any(
        unescape(cell) != cell
        for each in export.originals
        for cell in (each.text, *each.labels, *(each.extra or {}).values())
        if isinstance(cell, str)
    )
    original_texts = cache(lambda: {each.text for each in export.originals})
    with marking_beside(path, is_ambiguous) as mark:

        def mark_and_count(row: ExportRow, text: str) -> None:
            # A person may keep a text that is also an original, which must not be skipped on the way back in.
            if text in original_texts():
                return
            export.altered[
                f"paraphrases listed in {path.resolve().name}{MARKS_SUFFIX} (keep it beside the export)"
            ] += row.source is not None
            mark(row, text)

        job = replace(export, mark_beside=mark_and_count)
        try:
            if as_came:
                places, beside = inputs.places_in(path) if is_folder(path) else ({inputs.files[0].id: path}, {})
                return _write_as_came(inputs, places, job, approve) + _copy_beside(beside, approve)
            _write_flat(path, job, approve)
        except ValueError as error:
            raise InputError(
                f"Cannot write {path}: {error} Use .jsonl with --flat, which can hold anything."
            ) from error
    return [path]


def _write_flat(path: Path, export: Export, approve: Approval) -> None:
    kind = format_of(path)
    if kind.write is None:
        raise InputError(f"Only a corpus that came in one {extension(path)} file can be written as one. Use .jsonl.")
    if not kind.has_columns and any(each.split == "test" for each in export.originals):
        raise InputError(f"{path} has no way to tell test rows from training rows. Leave out --with-test.")
    with replacing(path, approve) as file:
        kind.write(export, file)


def _write_as_came(inputs: Inputs, places: dict[int, Path], export: Export, approve: Approval) -> list[Path]:
    rows = Rows(export)
    for source in inputs.files:
        with replacing(places[source.id], approve) as out:
            _copy_with_paraphrases(inputs, source, export, rows, out)
            if source is inputs.files[-1] and rows.unplaced:
                raise InputError(f"The stored copy of {source.path} lacks some of its utterances. Import it again.")
    return list(places.values())


def _copy_with_paraphrases(inputs: Inputs, source: SourceFile, export: Export, rows: Rows, out: BinaryIO) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, source.path.name)
        with path.open("wb") as file:
            file.writelines(read_copy(inputs.store, source.id))
        options = ReadOptions(**source.options, language=inputs.corpus.language)
        if options.split == "test":
            for _ in (rows.take(each.text, "test") for each in read_file(path, options).utterances):
                pass
            with open_bytes(path) as unpacked:
                return copyfileobj(unpacked, out)
        generated = set[str]() if source.layout.get("has_list") else None
        format_of(path).read(Copying(path, options, generated, out, export=export, rows=rows))


def _copy_beside(places: dict[Path, Path], approve: Approval) -> list[Path]:
    for source, target in places.items():
        if source != target.resolve():
            with open_bytes(source) as file, replacing(target, approve) as out:
                copyfileobj(file, out)
    return list(places.values())

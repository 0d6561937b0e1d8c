"""Importing utterances: everything is read and checked before the store is touched."""

import os
import zlib
from collections import Counter, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import NoUtterances, Reading, ReadOptions
from parapivot.files.formats.decoding import LongLine, NotText, whole_lines
from parapivot.files.formats.registry import extension, files_in, read_file
from parapivot.files.importing.census import Census, doubts_about_labels, take_census
from parapivot.files.importing.destination import Destination, find_destination, has_become, known_corpora
from parapivot.files.importing.edits import NearbyMarks, forget_moves, settle_marked_rows
from parapivot.files.importing.inheriting import Inheritance
from parapivot.files.importing.rows import make_rows, store_messages
from parapivot.files.spool import Spool
from parapivot.store.briefs import has_briefs, update_briefs
from parapivot.store.changes import changes_in, with_decided
from parapivot.store.copies import file_digest, save_copy
from parapivot.store.corpora import Corpus, SourceFile, add_corpus, read_glossary, save_file, save_glossary
from parapivot.store.database import Store
from parapivot.store.matching import replace_rows
from parapivot.store.messages import count_messages, replace_messages
from parapivot.store.settings import Setting, save_setting
from parapivot.store.utterances import (
    StoredUtterance,
    recount_utterances,
)
from parapivot.text.frequencies import looks_foreign
from parapivot.text.glossary import Glossary

CHANGES = ("added", "unchanged", "relabelled", "updated", "retired")
# Each try reads the file anew, with the options that the missing file had.
_MOST_RENAMES_TRIED = 8
NO_MESSAGES = np.zeros(0, np.int64)


@dataclass(frozen=True)
class ReadFile:
    reading: Reading
    options: dict[str, Any]
    # The same file, as it was last imported.
    earlier: SourceFile | None
    # Its bytes, compressed in parts.
    copy: Spool[bytes]


@dataclass
class Import:
    destination: Destination
    files: list[ReadFile] = field(default_factory=list)
    retired_files: list[SourceFile] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    # Those that were given. The corpus keeps each until another is.
    settings: dict[Setting, Any] = field(default_factory=dict)

    @property
    def has_logs(self) -> bool:
        """Whether the corpus will have unlabelled texts."""
        earlier = (each for each in self.destination.files.values() if each not in self.retired_files)
        return any(_is_log(options) for options in (*(e.options for e in earlier), *(e.options for e in self.files)))

    @property
    def readings(self) -> list[Reading]:
        return [file.reading for file in self.files]


@dataclass(kw_only=True)
class ImportReport(Census):
    corpus: Corpus
    changes: dict[Path, Counter[str]]
    skipped: Counter[str]
    notes: list[str]
    # The generated rows that the store lacked, and has taken from the files.
    inherited: int = 0

    @property
    def totals(self) -> dict[str, int]:
        return {kind: sum(counts[kind] for counts in self.changes.values()) for kind in CHANGES}


def read_import(
    store: Store,
    paths: Sequence[Path],
    corpus: str | None = None,
    language: str | None = None,
    options: Mapping[str, Any] | None = None,
    replace: bool = False,
    logs: Sequence[Path] = (),
    log_options: Mapping[str, Any] | None = None,
    leave_alone: Collection[Path] = (),
) -> Import:
    """`options` are fields of `ReadOptions`. Those left out stay as they were when the file was last read."""
    for path in (*paths, *logs):
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
    job = Import(find_destination(store, paths, corpus, language))
    _read_files(store, job, paths, options or {}, {*leave_alone, *(file.resolve() for file in _files_at(logs))})
    forget_moves(job.readings)
    if job.destination.is_guess and not all(file.earlier for file in job.files):
        raise job.destination.refusal(paths[0])
    if not any(reading.utterances for reading in job.readings):
        skipped = sum((reading.skipped for reading in job.readings), Counter[str]())
        reasons = "".join(f" Skipped {count:,}: {reason}." for reason, count in skipped.items())
        raise InputError(f"There are no utterances in {', '.join(map(str, paths))}.{reasons}")
    if replace and corpus is None and not job.destination.corpus.id and (former := _renamed_from(store, job)):
        return read_import(store, paths, former.name, language, options, replace, logs, log_options)
    if not (language or job.destination.corpus.id):
        step = 1 + sum(len(reading.utterances) for reading in job.readings) // 500
        own = [reading.utterances for reading in job.readings]
        check_english([each[position].text for each in own for position in range(0, len(each), step)])
    matched = {file.earlier.path for file in job.files if file.earlier}
    folders = [path.resolve() for path in paths if path.is_dir()]
    beside = {name for reading in job.readings for name in reading.layout.get("beside", ())}
    job.retired_files = [
        file
        for file in job.destination.files.values()
        if file.path not in matched
        # Logs take the place of logs, and utterances of utterances.
        and _is_log(file.options) in {_is_log(each.options) for each in job.files}
        and (
            replace
            or (
                any(map(_named(file).is_relative_to, folders))
                and (not _named(file).exists() or str(file.path) in beside)
            )
        )
    ]
    if logs:
        as_logs = {**(log_options or {}), "split": "unlabelled"}
        _read_files(store, job, logs, as_logs, {each.path.resolve() for each in job.readings})
    if all(_is_log(file.options) for file in job.files) and not job.destination.corpus.id and corpus is None:
        raise InputError("Unlabelled texts join a corpus of labelled ones. Name it with --corpus.")
    job.retired_files = [file for file in job.retired_files if all(file != each.earlier for each in job.files)]
    return job


def _named(file: SourceFile) -> Path:
    return Path(file.layout.get("link", file.path))


def _is_log(options: Mapping[str, Any]) -> bool:
    return options.get("split") == "unlabelled"


def check_english(texts: Sequence[str]) -> None:
    """For texts whose language was not named."""
    if looks_foreign(texts[:: 1 + len(texts) // 500]):
        raise InputError("The texts do not look English. Name their language, as in --language de, or --language en.")


def _files_at(paths: Sequence[Path]) -> list[Path]:
    return [file for path in paths for file in (files_in(path) if path.is_dir() else [path])]


def _read_files(store: Store, job: Import, paths: Sequence[Path], options: Mapping[str, Any], taken: set[Path]) -> None:
    if both := [path for path in paths if path.resolve() in taken]:
        raise InputError(f"{both[0]} is given both as labelled and as unlabelled. Name another file.")
    found = {file.resolve(): file for file in _files_at(paths) if file.resolve() not in taken}
    missing = [file for file in job.destination.files.values() if not file.path.exists()]
    nearby = NearbyMarks([] if _is_log(options) else paths)

    def read(path: Path, earlier: SourceFile | None) -> ReadFile:
        given = (earlier.options if earlier else {}) | dict(options)
        # A file that was in a code page may have been saved as UTF-8 since.
        if "encoding" in given.keys() - options.keys():
            with suppress(NotText, LongLine):
                deque(whole_lines(path), 0)
                del given["encoding"]
        before = path.stat()
        digest = None if _is_log(given) else file_digest(path)
        reading = read_file(path, ReadOptions(**given, language=job.destination.corpus.language))
        settle_marked_rows(store, reading, nearby)
        marks = reading.layout.get("marks")
        reading.layout |= {"digest": digest, "marks_digest": file_digest(Path(marks)) if marks else None}
        if path.is_symlink():
            reading.layout["link"] = str(path.parent.resolve() / path.name)
        return ReadFile(reading, given, earlier, _copy_of(reading, before))

    def read_as_moved(path: Path) -> ReadFile | None:
        namesakes = [file for file in missing if file.path.name == path.name]
        for file in namesakes or missing[:_MOST_RENAMES_TRIED]:
            with suppress(InputError):
                if has_become(store, file, (moved := read(path, file)).reading):
                    missing.remove(file)
                    return moved
        return None

    first, passed_over = len(job.files), dict[Path, str]()
    for place, path in found.items():
        earlier = job.destination.files.get(place)
        try:
            job.files.append(read(path, earlier) if earlier else read_as_moved(path) or read(path, None))
        except NoUtterances as error:
            if path in paths or earlier:
                raise
            passed_over[place] = str(error).partition(". ")[0].rstrip(".")
    for each in _word_lists(job.files[first:], paths):
        job.files.remove(each)
        passed_over[each.reading.path.resolve()] = f"{each.reading.path} has no labels, unlike the files beside it"
    job.passed_over += [f"Passed over: {reason}." for reason in passed_over.values()]
    for folder in (path.resolve() for path in paths if path.is_dir()):
        unread = (each for each in files_in(folder, only_by_name=True) if each not in found and each not in taken)
        job.passed_over += [f"Passed over: {each.name}, which is read only if you name it." for each in unread]
        inside = [
            each.reading for each in job.files[first:] if each.reading.path.parent.resolve().is_relative_to(folder)
        ]
        for reading in inside:
            reading.layout["folder"] = str(folder)
        if inside and not inside[0].is_unlabelled:
            inside[0].layout["beside"] = [str(place) for place in passed_over if place.is_relative_to(folder)]
            inside[0].layout["beside_digests"] = {str(place): file_digest(place) for place in passed_over}


def _word_lists(files: Sequence[ReadFile], named: Sequence[Path]) -> list[ReadFile]:
    """In a folder of labelled files, a text file with neither labels nor entities is a lookup table or a note."""
    bare = [each for each in files if not any(u.labels or u.entities for u in each.reading.utterances)]
    lists = [
        each
        for each in bare
        if extension(each.reading.path) in (".txt", ".json")
        and len(each.reading.layout.get("columns", ())) < 2
        and each.reading.path not in named
    ]
    return [each for each in lists if not each.reading.is_unlabelled] if len(bare) < len(files) else []


def _copy_of(reading: Reading, before: os.stat_result) -> Spool[bytes]:
    parts = Spool[bytes](partial(zlib.compress, level=1), bytes)
    if reading.layout["comes_back"]:
        with reading.path.open("rb") as file:
            for block in iter(partial(file.read, 1 << 20), b""):
                parts.append(block)
    if reading.path.stat().st_mtime_ns != before.st_mtime_ns and not reading.is_unlabelled:
        raise InputError(f"{reading.path} changed while it was being read. Import it again.")
    return parts


def _renamed_from(store: Store, job: Import) -> Corpus | None:
    """The one corpus that is these very files under other names."""
    same = [
        each.corpus
        for each in known_corpora(store)
        if all(any(has_become(store, file, reading) for file in each.files.values()) for reading in job.readings)
    ]
    return same[0] if len(same) == 1 else None


def store_import(store: Store, job: Import, glossary: Glossary | None = None) -> ImportReport:
    """A glossary is remembered for the corpus, until another is given."""
    with store.open(create=True).reading() as connection:
        glossary = glossary or Glossary(read_glossary(connection, job.destination.corpus))
    inheritance = Inheritance.read(store, job.destination.corpus, ((e.reading, bool(e.earlier)) for e in job.files))
    rows = make_rows(store, [[] if each.is_unlabelled else each.utterances for each in job.readings], glossary)
    logs = [
        store_messages(store, (u.text for u in each.utterances)) if each.is_unlabelled else NO_MESSAGES
        for each in job.readings
    ]
    rows_by_file: dict[int, Iterable[StoredUtterance]] = {}
    paths, changes = {}, {}
    decided = {each.key for each in changes_in(job.destination.files.values()) if each.is_decided}
    with store.writing() as connection:
        corpus = add_corpus(connection, job.destination.corpus.name, job.destination.corpus.language)
        save_glossary(connection, corpus, glossary.terms)
        for name, value in job.settings.items():
            save_setting(connection, corpus, name, value)
        for file, its_rows, text_ids in zip(job.files, rows, logs, strict=True):
            path = file.reading.path.resolve()
            known_as = file.earlier.path if file.earlier else path
            file_id = save_file(
                connection, corpus, known_as, path, file.options, with_decided(file.reading.layout, decided)
            )
            rows_by_file[file_id], paths[file_id] = its_rows, file.reading.path
            changes[file_id] = replace_messages(connection, file_id, text_ids)
            save_copy(connection, file_id, map(file.copy.__getitem__, range(len(file.copy))))
        for old in job.retired_files:
            save_file(connection, corpus, old.path, old.path, old.options, {})
            rows_by_file[old.id], paths[old.id] = [], old.path
            save_copy(connection, old.id, ())
            changes[old.id] = replace_messages(connection, old.id, NO_MESSAGES)
        for file_id, counts in replace_rows(connection, corpus, rows_by_file).items():
            changes[file_id] += counts
        if has_briefs(connection, corpus):
            update_briefs(connection, corpus)
        inherited = inheritance.take_in(connection, corpus)
        recount_utterances(connection)
    inheritance.found_labels(store, corpus)
    with store.reading() as connection:
        census = take_census(connection, corpus)
        census.splits["unlabelled"] = count_messages(connection, corpus)
    notes = [f"{reading.path}: {note}" for reading in job.readings for note in reading.notes]
    return ImportReport(
        **vars(census),
        corpus=corpus,
        changes={paths[key]: counts for key, counts in changes.items()},
        skipped=sum((reading.skipped for reading in job.readings), Counter[str]()),
        notes=[*job.passed_over, *notes, *doubts_about_labels(census.labels)],
        inherited=inherited,
    )

"""Importing utterances: everything is read and checked before the store is touched."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.base import NoUtterances, Reading, ReadOptions
from parapivot.crawler.formats.decoding import NotText, read_text
from parapivot.crawler.formats.registry import files_in, read_file
from parapivot.crawler.importing.destination import Destination, find_destination, has_become, known_corpora
from parapivot.crawler.importing.edits import settle_marked_rows
from parapivot.crawler.records import Utterance
from parapivot.crawler.store.corpora import Corpus, SourceFile, add_corpus, read_glossary, save_file, save_glossary
from parapivot.crawler.store.database import Store
from parapivot.crawler.store.texts import intern_in_bulk
from parapivot.crawler.store.utterances import (
    StoredUtterance,
    read_utterances,
    recount_utterances,
    replace_rows,
    to_row,
)
from parapivot.crawler.text.frequencies import looks_foreign
from parapivot.crawler.text.glossary import NO_GLOSSARY, Glossary
from parapivot.crawler.text.protection import Protected, protect
from parapivot.crawler.text.wording import plain_form

CHANGES = ("added", "unchanged", "relabelled", "updated", "retired")
# Each try reads the file anew, with the options that the missing file had.
_MOST_RENAMES_TRIED = 8


@dataclass(frozen=True)
class ReadFile:
    reading: Reading
    options: dict[str, Any]
    # The same file, as it was last imported.
    earlier: SourceFile | None


@dataclass
class Import:
    destination: Destination
    files: list[ReadFile] = field(default_factory=list)
    retired_files: list[SourceFile] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)

    @property
    def readings(self) -> list[Reading]:
        return [file.reading for file in self.files]


@dataclass(frozen=True)
class ImportReport:
    corpus: Corpus
    changes: dict[Path, Counter[str]]
    skipped: Counter[str]
    notes: list[str]
    splits: Counter[str]
    without_letters: int
    without_labels: int
    with_entities: int
    under_several_labels: int
    in_train_and_test: int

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
) -> Import:
    """`options` are fields of `ReadOptions`. Those left out stay as they were when the file was last read."""
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
    job = Import(find_destination(store, paths, corpus, language))
    _read_files(store, job, paths, options or {})
    if job.destination.is_guess and not all(file.earlier for file in job.files):
        raise job.destination.refusal(paths[0])
    if not any(reading.utterances for reading in job.readings):
        skipped = sum((reading.skipped for reading in job.readings), Counter[str]())
        reasons = "".join(f" Skipped {count:,}: {reason}." for reason, count in skipped.items())
        raise InputError(f"There are no utterances in {', '.join(map(str, paths))}.{reasons}")
    if replace and corpus is None and not job.destination.corpus.id and (former := _renamed_from(store, job)):
        return read_import(store, paths, former.name, language, options, replace)
    if not (language or job.destination.corpus.id):
        check_english([each.text for reading in job.readings for each in reading.utterances])
    matched = {file.earlier.path for file in job.files if file.earlier}
    folders = [path.resolve() for path in paths if path.is_dir()]
    job.retired_files = [
        file
        for file in job.destination.files.values()
        if file.path not in matched
        and (replace or (any(map(file.path.is_relative_to, folders)) and not file.path.exists()))
    ]
    return job


def check_english(texts: Sequence[str]) -> None:
    """For texts whose language was not named."""
    if looks_foreign(texts[:: 1 + len(texts) // 500]):
        raise InputError("The texts do not look English. Name their language, as in --language de, or --language en.")


def _read_files(store: Store, job: Import, paths: Sequence[Path], options: Mapping[str, Any]) -> None:
    found = {file.resolve(): file for path in paths for file in (files_in(path) if path.is_dir() else [path])}
    missing = [file for file in job.destination.files.values() if not file.path.exists()]

    def read(path: Path, earlier: SourceFile | None) -> ReadFile:
        given = (earlier.options if earlier else {}) | dict(options)
        # A file that was in a code page may have been saved as UTF-8 since.
        if "encoding" in given.keys() - options.keys():
            with suppress(NotText):
                read_text(path)
                del given["encoding"]
        reading = read_file(path, ReadOptions(**given))
        settle_marked_rows(store, reading)
        return ReadFile(reading, given, earlier)

    def read_as_moved(path: Path) -> ReadFile | None:
        namesakes = [file for file in missing if file.path.name == path.name]
        for file in namesakes or missing[:_MOST_RENAMES_TRIED]:
            with suppress(InputError):
                if has_become(store, file, (moved := read(path, file)).reading):
                    missing.remove(file)
                    return moved
        return None

    for place, path in found.items():
        earlier = job.destination.files.get(place)
        try:
            job.files.append(read(path, earlier) if earlier else read_as_moved(path) or read(path, None))
        except NoUtterances as error:
            if path in paths or earlier:
                raise
            job.passed_over.append(f"Passed over: {str(error).partition('. ')[0].rstrip('.')}.")


def _renamed_from(store: Store, job: Import) -> Corpus | None:
    """The one corpus that is these very files under other names."""
    same = [
        each.corpus
        for each in known_corpora(store)
        if all(any(has_become(store, file, reading) for file in each.files.values()) for reading in job.readings)
    ]
    return same[0] if len(same) == 1 else None


def _across_labels(utterances: Sequence[Utterance]) -> list[int]:
    """Positions in an order of which any first part holds about the same share of each label."""
    by_label: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, each in enumerate(utterances):
        by_label[each.labels].append(position)
    shares = [0.0] * len(utterances)
    for positions in by_label.values():
        for rank, position in enumerate(positions):
            shares[position] = rank / len(positions)
    return sorted(range(len(utterances)), key=shares.__getitem__)


def make_rows(store: Store, utterances: Sequence[Utterance], glossary: Glossary = NO_GLOSSARY) -> list[StoredUtterance]:
    protected: list[Protected | None] = [protect(utterance, glossary) for utterance in utterances]
    # A crawl goes in the order of texts' ids, so one that stops early has then served every label.
    sent = (each.text for position in _across_labels(utterances) if (each := protected[position]))
    ids = intern_in_bulk(store, chain(sent, (each.text for each in utterances)))
    return [to_row(utterance, sent, ids) for utterance, sent in zip(utterances, protected, strict=True)]


def store_import(store: Store, job: Import, glossary: Glossary | None = None) -> ImportReport:
    """A glossary is remembered for the corpus, until another is given."""
    with store.open(create=True).reading() as connection:
        glossary = glossary or Glossary(read_glossary(connection, job.destination.corpus))
    rows = make_rows(store, [each for reading in job.readings for each in reading.utterances], glossary)
    remaining, rows_by_file, paths = iter(rows), {}, {}
    with store.writing() as connection:
        corpus = add_corpus(connection, job.destination.corpus.name, job.destination.corpus.language)
        save_glossary(connection, corpus, glossary.terms)
        for file in job.files:
            path = file.reading.path.resolve()
            known_as = file.earlier.path if file.earlier else path
            file_id = save_file(connection, corpus, known_as, path, file.options, file.reading.layout)
            rows_by_file[file_id], paths[file_id] = (
                [next(remaining) for _ in file.reading.utterances],
                file.reading.path,
            )
        for old in job.retired_files:
            save_file(connection, corpus, old.path, old.path, old.options, {})
            rows_by_file[old.id], paths[old.id] = [], old.path
        changes = {paths[key]: counts for key, counts in replace_rows(connection, corpus, rows_by_file).items()}
        recount_utterances(connection)
    with store.reading() as connection:
        everything = read_utterances(connection, corpus).values()
    return ImportReport(
        corpus,
        changes,
        sum((reading.skipped for reading in job.readings), Counter[str]()),
        [
            *job.passed_over,
            *(f"{reading.path}: {note}" for reading in job.readings for note in reading.notes),
        ],
        Counter(utterance.split for utterance in everything),
        sum(row["sent_id"] is None for row in rows),
        sum(not utterance.labels for utterance in everything),
        sum(bool(utterance.entities) for utterance in everything),
        *_count_conflicts(everything),
    )


def _count_conflicts(utterances: Iterable[Utterance]) -> tuple[int, int]:
    by_form: dict[str, list[Utterance]] = defaultdict(list)
    for utterance in utterances:
        by_form[plain_form(utterance.text)].append(utterance)
    repeated = [copies for copies in by_form.values() if len(copies) > 1]
    return (
        sum(len({frozenset(copy.labels) for copy in copies}) > 1 for copies in repeated),
        sum(len({copy.split for copy in copies}) > 1 for copies in repeated),
    )

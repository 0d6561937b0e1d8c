"""Importing utterances: everything is read and checked before the store is touched."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from crawler.errors import InputError
from crawler.formats.base import NoUtterances, Reading, ReadOptions
from crawler.formats.registry import base_name, files_in, read_file
from crawler.frequencies import looks_foreign
from crawler.languages import parse_language
from crawler.protection import Protected, protect
from crawler.records import Utterance
from crawler.store import schema
from crawler.store.corpora import UNLISTED, Corpus, SourceFile, add_corpus, list_corpora, list_files, save_file
from crawler.store.database import Store, recount
from crawler.store.texts import intern_in_bulk
from crawler.store.utterances import Row, read_utterances, replace_rows, to_row
from crawler.wording import plain_form


@dataclass(frozen=True)
class Destination:
    """The corpus that files will go to, with id 0 if it is new, and the files that it has now."""

    corpus: Corpus
    files: dict[Path, SourceFile]

    def earlier(self, path: Path) -> SourceFile | None:
        """The same file, or one of the same name that is no longer where it was."""
        if path.resolve() in self.files:
            return self.files[path.resolve()]
        moved = [file for file in self.files.values() if file.path.name == path.name and not file.path.exists()]
        return moved[0] if len(moved) == 1 else None


@dataclass
class Import:
    destination: Destination
    readings: list[tuple[Reading, dict[str, Any]]] = field(default_factory=list)
    retired_files: list[SourceFile] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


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


def find_destination(store: Store, paths: Sequence[Path], name: str | None, language: str | None) -> Destination:
    corpora: list[Corpus] = []
    files: list[SourceFile] = []
    if store.exists():
        with store.open().reading() as connection:
            corpora, files = list_corpora(connection), list_files(connection)
    if name is None:
        first = paths[0].resolve()
        holding = {file.corpus_id for file in files if file.path.is_relative_to(first)}
        known = [corpus.name for corpus in corpora if corpus.id in holding]
        name = known[0] if len(known) == 1 and not first.is_dir() else base_name(paths[0])
        if name not in known and (len(known) > 1 or any(corpus.name == name for corpus in corpora)):
            raise InputError(
                f'{paths[0]} is not the file that the corpus "{name}" came from. Use --corpus NEW_NAME to keep '
                f"it apart, or --corpus {name} to add it there; with --replace too, it takes the others' place."
            )
    if not name.strip() or not name.isprintable() or name.startswith(UNLISTED) or set(name) & set("/\\"):
        raise InputError("A corpus needs a name that could be a folder's. Give one with --corpus.")
    code = parse_language(language) if language else None
    corpus = next((corpus for corpus in corpora if corpus.name == name), Corpus(0, name, code or "en"))
    if code not in (None, corpus.language):
        raise InputError(f"The corpus {name} is in {corpus.language}, not {code}. Use another --corpus.")
    return Destination(corpus, {file.path: file for file in files if file.corpus_id == corpus.id})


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
    found = {file.resolve(): file for path in paths for file in (files_in(path) if path.is_dir() else [path])}
    for path in found.values():
        earlier = job.destination.earlier(path)
        given = (earlier.options if earlier else {}) | dict(options or {})
        try:
            job.readings.append((read_file(path, ReadOptions(job.destination.corpus.language, **given)), given))
        except NoUtterances as error:
            if path in paths or earlier:
                raise
            job.passed_over.append(f"Passed over: {str(error).partition('. ')[0].rstrip('.')}.")
    if not any(reading.utterances for reading, _ in job.readings):
        skipped = sum((reading.skipped for reading, _ in job.readings), Counter[str]())
        reasons = "".join(f" Skipped {count:,}: {reason}." for reason, count in skipped.items())
        raise InputError(f"There are no utterances in {', '.join(map(str, paths))}.{reasons}")
    if not (language or job.destination.corpus.id):
        texts = [each.text for reading, _ in job.readings for each in reading.utterances]
        if looks_foreign(texts[:: 1 + len(texts) // 500]):
            raise InputError(
                "The texts do not look English. Name their language, as in --language de, or --language en."
            )
    matched = {file.path for reading, _ in job.readings if (file := job.destination.earlier(reading.path))}
    folders = [path.resolve() for path in paths if path.is_dir()]
    job.retired_files = [
        file
        for file in job.destination.files.values()
        if file.path not in matched
        and (replace or (any(map(file.path.is_relative_to, folders)) and not file.path.exists()))
    ]
    return job


def make_rows(store: Store, utterances: Sequence[Utterance]) -> list[Row]:
    protected: list[Protected | None] = [protect(utterance) for utterance in utterances]
    ids = intern_in_bulk(store, [*(each.text for each in protected if each), *(each.text for each in utterances)])
    return [to_row(utterance, sent, ids) for utterance, sent in zip(utterances, protected, strict=True)]


def store_import(store: Store, job: Import) -> ImportReport:
    store.open(create=True)
    rows = iter(make_rows(store, [each for reading, _ in job.readings for each in reading.utterances]))
    changes, taken = {}, set()
    without_letters = 0
    with store.writing() as connection:
        corpus = add_corpus(connection, job.destination.corpus.name, job.destination.corpus.language)
        for reading, options in job.readings:
            path, earlier = reading.path.resolve(), job.destination.earlier(reading.path)
            known_as = earlier.path if earlier and earlier.path not in taken else path
            taken.add(known_as)
            file_id = save_file(connection, corpus, known_as, path, options, reading.layout)
            its_rows = [next(rows) for _ in reading.utterances]
            without_letters += sum(row["sent_id"] is None for row in its_rows)
            changes[reading.path] = replace_rows(connection, corpus, file_id, its_rows)
        for file in job.retired_files:
            save_file(connection, corpus, file.path, file.path, file.options, {})
            changes[file.path] = replace_rows(connection, corpus, file.id, [])
        recount(connection, schema.utterances)
    with store.reading() as connection:
        everything = read_utterances(connection, corpus).values()
    return ImportReport(
        corpus,
        changes,
        sum((reading.skipped for reading, _ in job.readings), Counter[str]()),
        [
            *job.passed_over,
            *(f"{reading.path}: {note}" for reading, _ in job.readings for note in reading.notes),
        ],
        Counter(utterance.split for utterance in everything),
        without_letters,
        sum(not utterance.labels for utterance in everything),
        sum(bool(utterance.entities) for utterance in everything),
        *_count_conflicts(everything),
    )


def store_unlisted(store: Store, utterances: Sequence[Utterance], language: str) -> Corpus:
    """As a corpus that no list or view shows. Its hops serve every other corpus."""
    name = UNLISTED + sha256(repr((language, utterances)).encode()).hexdigest()[:24]
    rows = make_rows(store.open(create=True), utterances)
    with store.writing() as connection:
        corpus = add_corpus(connection, name, language)
        replace_rows(connection, corpus, save_file(connection, corpus, Path(name), Path(name), {}, {}), rows)
    return corpus


def _count_conflicts(utterances: Iterable[Utterance]) -> tuple[int, int]:
    by_form: dict[str, list[Utterance]] = defaultdict(list)
    for utterance in utterances:
        by_form[plain_form(utterance.text)].append(utterance)
    repeated = [copies for copies in by_form.values() if len(copies) > 1]
    return (
        sum(len({frozenset(copy.labels) for copy in copies}) > 1 for copies in repeated),
        sum(len({copy.split for copy in copies}) > 1 for copies in repeated),
    )

"""Corpora, the files that they were read from, and those written from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from parapivot.basics.errors import InputError
from parapivot.store.bulk import insert_columns, insert_new, read_columns
from parapivot.store.database import find_or_add
from parapivot.store.moving import HOME, Move, home_of, move_of
from parapivot.store.round_trips import delete_round_trips
from parapivot.store.schema import (
    corpora,
    exports,
    file_copies,
    files,
    glossaries,
    loose_texts,
    messages,
    metadata,
    outputs,
    picks,
    round_trips,
    utterances,
)

# A pilot, or a text paraphrased on the spot, gets a corpus of its own, which no list or view shows.
UNLISTED = "."
IS_LISTED = ~corpora.c.name.startswith(UNLISTED)
# A corpus that was mined from the store's own hops has a name that starts with this.
MINED_FROM_HOPS = "crawl:"
# A mined row's id has its corpus's id above this many bits.
CORPUS_SHIFT = 32


@dataclass(frozen=True)
class Corpus:
    id: int
    name: str
    language: str


@dataclass(frozen=True)
class SourceFile:
    id: int
    corpus_id: int
    path: Path
    # How the user said to read it, and what a writer needs to give it back in the same shape.
    options: dict[str, Any]
    layout: dict[str, Any]


def list_corpora(connection: Connection, listed: bool = True) -> list[Corpus]:
    return [
        Corpus(*row)
        for row in connection.execute(
            select(corpora).where(IS_LISTED if listed else ~IS_LISTED).order_by(corpora.c.name)
        )
    ]


def choose_corpus(connection: Connection, name: str | None) -> Corpus:
    known = list_corpora(connection)
    matching = [corpus for corpus in known if name in (None, corpus.name)]
    if len(matching) == 1:
        return matching[0]
    if not known:
        raise InputError("The store has no utterances. Add some with: parapivot import FILE")
    problem = f'There is no corpus "{name}"' if name else "The store holds several corpora"
    raise InputError(f"{problem}. Choose one with --corpus: {', '.join(corpus.name for corpus in known)}")


def add_corpus(connection: Connection, name: str, language: str) -> Corpus:
    return Corpus(find_or_add(connection, corpora, name=name, language=language), name, language)


def list_files(connection: Connection, corpus: Corpus | None = None) -> list[SourceFile]:
    """A file that has travelled with the store is given at its new place."""
    conditions = [files.c.corpus_id == corpus.id] if corpus else []
    return [file for file, _ in _located(connection, connection.execute(select(files).where(*conditions)).all())]


def _located(connection: Connection, rows: Sequence[Row[*tuple[Any, ...]]]) -> Iterator[tuple[SourceFile, Move | None]]:
    home, taken = home_of(connection), {(row.corpus_id, row.path) for row in rows}
    for row in sorted(rows, key=lambda row: row.id):
        file = SourceFile(row.id, row.corpus_id, Path(row.path), row.options, row.layout)
        move = move_of(file.path, file.layout, home) if home else None
        if move and (
            (path := move.file(file.path, file.layout)) == file.path or (row.corpus_id, str(path)) not in taken
        ):
            yield replace(file, path=path, layout=move.layout(file.layout)), move
        else:
            yield file, None


def has_travelled(connection: Connection) -> bool:
    return any(move for _, move in _located(connection, connection.execute(select(files)).all()))


def settle_in(connection: Connection) -> None:
    """Records the new places, so that a file which is later deleted here is not looked for at its old one."""
    for file, move in list(_located(connection, connection.execute(select(files)).all())):
        if move:
            connection.execute(update(files).filter_by(id=file.id).values(path=str(file.path), layout=file.layout))
            paths = set(connection.scalars(select(exports.c.path).filter_by(corpus_id=file.corpus_id)))
            for old in paths:
                if move.takes_along(Path(old)) and (new := str(move.path(old))) not in paths:
                    connection.execute(update(exports).filter_by(corpus_id=file.corpus_id, path=old).values(path=new))


def save_file(
    connection: Connection,
    corpus: Corpus,
    known_as: Path,
    path: Path,
    options: dict[str, Any],
    layout: dict[str, Any],
) -> int:
    """`known_as` is where the file was when it was last imported."""
    if "comes_back" in layout and (home := home_of(connection)):
        layout = layout | {HOME: str(home)}
    values = {"corpus_id": corpus.id, "path": str(path), "options": options, "layout": layout}
    namesakes = select(files).where(
        files.c.corpus_id == corpus.id, files.c.path.endswith(known_as.name, autoescape=True)
    )
    located = _located(connection, connection.execute(namesakes).all())
    file_id = next((file.id for file, _ in located if file.path == known_as), None)
    if file_id is None:
        return int(connection.execute(files.insert().values(values).returning(files.c.id)).scalar_one())
    connection.execute(update(files).filter_by(id=file_id).values(values))
    return file_id


def save_glossary(connection: Connection, corpus: Corpus, terms: Sequence[str]) -> None:
    connection.execute(delete(glossaries).filter_by(corpus_id=corpus.id))
    if terms:
        connection.execute(glossaries.insert().values(corpus_id=corpus.id, terms=list(terms)))


def read_glossary(connection: Connection, corpus: Corpus) -> list[str]:
    return connection.scalar(select(glossaries.c.terms).filter_by(corpus_id=corpus.id)) or []


def add_output(connection: Connection, corpus: Corpus, digest: str) -> None:
    insert_new(connection, outputs, ("corpus_id", "digest"), [(corpus.id, digest)])


def is_output(connection: Connection, digest: str) -> bool:
    return connection.scalar(select(outputs.c.corpus_id).filter_by(digest=digest).limit(1)) is not None


def delete_corpora(connection: Connection, unwanted: Sequence[Corpus]) -> None:
    """Their rows in every table. Texts and hops belong to no corpus."""
    ids = [corpus.id for corpus in unwanted]
    own = select(utterances.c.id).where(utterances.c.corpus_id.in_(ids))
    delete_round_trips(connection, round_trips.c.utterance_id.in_(own))
    connection.execute(delete(picks).where(picks.c.utterance_id.in_(own)))
    for table in (messages, file_copies):
        connection.execute(
            delete(table).where(table.c.file_id.in_(select(files.c.id).where(files.c.corpus_id.in_(ids))))
        )
    for table in reversed(metadata.sorted_tables):
        if any(key.column is corpora.c.id for key in table.foreign_keys):
            connection.execute(delete(table).where(table.c.corpus_id.in_(ids)))
    connection.execute(delete(corpora).where(corpora.c.id.in_(ids)))


def dissolve(connection: Connection, unwanted: Sequence[Corpus]) -> None:
    """Deletes unlisted corpora, and notes their texts, so that their hops count as needed."""
    which = utterances.c.corpus_id.in_([corpus.id for corpus in unwanted])
    for sent in utterances.c["sent_id", "brief_id"]:
        own = select(utterances.c.text_id, sent).where(which, sent.is_not(None))
        insert_columns(connection, loose_texts, ("text_id", "sent_id"), read_columns(connection, own))
    delete_corpora(connection, unwanted)

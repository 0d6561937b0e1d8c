"""Utterances as the store holds them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, cast, false, func, select, update

from parapivot.basics.records import Entity, Split, Utterance
from parapivot.store.bulk import insert_columns
from parapivot.store.corpora import Corpus
from parapivot.store.schema import files, messages, texts, utterances
from parapivot.text.protection import Protected

JSON_COLUMNS = ("stand_ins", "labels", "entities", "extra")
# One string for all the rows.
_SPLITS: dict[str, Split] = {"train": "train", "test": "test"}
_encode = json.JSONEncoder(ensure_ascii=False).encode
_encode_labels = lru_cache(maxsize=10_000)(_encode)


class StoredUtterance(NamedTuple):
    """With its JSON as text."""

    text_id: int
    sent_id: int | None
    stand_ins: str | None
    labels: str
    entities: str | None
    group_name: str | None
    split: str
    extra: str | None
    held: bool

    def decoded(self) -> dict[str, Any]:
        values = self._asdict()
        return values | {name: values[name] and json.loads(values[name]) for name in JSON_COLUMNS}


# The fields of a `StoredUtterance` that follow its two ids.
RowContent = tuple[str | None, str, str | None, str | None, str, str | None, bool]


def content_of(utterance: Utterance, protected: Protected | None) -> RowContent:
    return (
        _encode(protected.stand_ins) if protected and protected.stand_ins else None,
        _encode_labels(utterance.labels),
        _encode([entity.to_json() for entity in utterance.entities]) if utterance.entities else None,
        utterance.group,
        utterance.split,
        _encode(utterance.extra) if utterance.extra else None,
        utterance.is_held,
    )


def is_live() -> ColumnElement[bool]:
    return utterances.c.retired == false()


def append_rows(connection: Connection, corpus: Corpus, file_id: int, rows: Sequence[StoredUtterance]) -> list[int]:
    after_last = func.coalesce(func.max(utterances.c.position) + 1, 0)
    start = connection.execute(select(after_last).where(utterances.c.file_id == file_id)).scalar_one()
    insert_rows(connection, corpus, [(file_id, *each) for each in enumerate(rows, start)])
    added = select(utterances.c.id).where(utterances.c.file_id == file_id, utterances.c.position >= start)
    return list(connection.scalars(added.order_by(utterances.c.position)))


def insert_rows(connection: Connection, corpus: Corpus, placed: Sequence[tuple[int, int, StoredUtterance]]) -> None:
    """Each with its file's id and its position there."""
    if placed:
        file_ids, positions, rows = zip(*placed, strict=True)
        names = ("corpus_id", "retired", "file_id", "position", *StoredUtterance._fields)
        columns: list[Sequence[Any]] = [
            [corpus.id] * len(rows),
            [False] * len(rows),
            file_ids,
            positions,
            *zip(*rows, strict=True),
        ]
        insert_columns(connection, utterances, names, columns)


def read_utterances(connection: Connection, corpus: Corpus, ids: Iterable[int] | None = None) -> dict[int, Utterance]:
    return dict(each_utterance(connection, corpus, ids))


def each_utterance(
    connection: Connection, corpus: Corpus, ids: Iterable[int] | None = None
) -> Iterator[tuple[int, Utterance]]:
    """The corpus's live utterances with their ids, in the order of its files."""
    own = utterances.c
    query = (
        select(own.id, texts.c.text, cast(own.labels, Text), *own["entities", "group_name", "split", "extra", "held"])
        .join(texts, texts.c.id == own.text_id)
        .where(own.corpus_id == corpus.id, is_live(), *([] if ids is None else [own.id.in_(ids)]))
        .order_by(own.position)
    )
    parse_labels = cache(lambda written: tuple(json.loads(written)))
    for file_id in connection.scalars(select(files.c.id).filter_by(corpus_id=corpus.id).order_by(files.c.id)).all():
        for rows in connection.execute(query.where(own.file_id == file_id)).partitions(5000):
            for key, text, labels, spans, group, split, extra, held in rows:
                entities = tuple(map(Entity.from_json, spans)) if spans else ()
                yield key, Utterance(text, parse_labels(labels), entities, group, _SPLITS[split], extra, held)


def each_outline(connection: Connection, corpus: Corpus) -> Iterator[tuple[int, str, frozenset[str], bool, str]]:
    """Yields each live utterance's text id, text and labels, whether it has entities, and its split."""
    own, parse_labels = utterances.c, cache(lambda written: frozenset(json.loads(written)))
    query = select(own.text_id, texts.c.text, cast(own.labels, Text), own.entities.is_not(None), own.split)
    query = query.join(texts, texts.c.id == own.text_id).where(own.corpus_id == corpus.id, is_live())
    for rows in connection.execute(query).partitions(5000):
        for text_id, text, labels, has_entities, split in rows:
            yield text_id, text, parse_labels(labels), has_entities, split


def live_positions(connection: Connection, corpus: Corpus) -> dict[int, int]:
    """By id, where `each_utterance` gives each."""
    query = select(utterances.c.id).where(utterances.c.corpus_id == corpus.id, is_live())
    return {key: at for at, key in enumerate(connection.scalars(query.order_by(*utterances.c["file_id", "position"])))}


def splits_by_file(connection: Connection, corpus: Corpus) -> set[tuple[int, str]]:
    """Each file's id with each split that it has utterances in."""
    query = select(*utterances.c["file_id", "split"]).where(utterances.c.corpus_id == corpus.id, is_live()).distinct()
    return {(file_id, split) for file_id, split in connection.execute(query)}


def texts_in_file(connection: Connection, file_id: int) -> Counter[str]:
    query = select(texts.c.text).join(utterances, texts.c.id == utterances.c.text_id)
    unlabelled = select(texts.c.text).join(messages).where(messages.c.file_id == file_id)
    return Counter(connection.scalars(query.where(utterances.c.file_id == file_id, is_live()).union_all(unlabelled)))


def ids_in_files(connection: Connection, file_ids: Iterable[int]) -> set[int]:
    return set(connection.scalars(select(utterances.c.id).where(utterances.c.file_id.in_(file_ids))))


def relabel(connection: Connection, utterance_id: int, labels: Sequence[str]) -> None:
    connection.execute(update(utterances).filter_by(id=utterance_id).values(labels=list(labels)))


def recount_utterances(connection: Connection) -> None:
    """After a bulk load, which PostgreSQL would take a minute or more to notice."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql(f"ANALYZE {utterances.name}")

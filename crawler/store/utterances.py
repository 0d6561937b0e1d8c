"""Matching a file's rows to the utterances that it gave before."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, bindparam, cast, false, func, select, update

from parapivot.crawler.chunks import chunks
from parapivot.crawler.records import Entity, Split, Utterance
from parapivot.crawler.store.bulk import insert_columns
from parapivot.crawler.store.corpora import Corpus
from parapivot.crawler.store.round_trips import delete_round_trips, forget_scores
from parapivot.crawler.store.schema import CRAWLED, files, round_trips, texts, utterances
from parapivot.crawler.text.protection import Protected

StoredUtterance = dict[str, Any]
# One string for all the rows.
_SPLITS: dict[str, Split] = {"train": "train", "test": "test"}


def to_row(utterance: Utterance, protected: Protected | None, text_ids: dict[str, int]) -> StoredUtterance:
    return {
        "text_id": text_ids[utterance.text],
        "sent_id": text_ids[protected.text] if protected else None,
        "stand_ins": (protected.stand_ins or None) if protected else None,
        "labels": list(utterance.labels),
        "entities": [entity.to_json() for entity in utterance.entities] or None,
        "group_name": utterance.group,
        "split": utterance.split,
        "extra": utterance.extra or None,
        "retired": False,
    }


def is_live() -> ColumnElement[bool]:
    return utterances.c.retired == false()


def replace_rows(
    connection: Connection, corpus: Corpus, rows_by_file: Mapping[int, Sequence[StoredUtterance]]
) -> dict[int, Counter[str]]:
    """Make each file's live utterances equal its rows, and count the changes.

    Those that go are retired, and keep their paraphrases. One that turns up in another file takes them along.
    """
    own = utterances.c
    query = select(utterances).where(own.corpus_id == corpus.id, own.file_id.in_(rows_by_file) | own.retired)
    stored = [dict(row) for row in connection.execute(query.order_by(own.retired, own.position, own.id)).mappings()]
    rows = [
        row | {"file_id": file_id, "position": position}
        for file_id, its_rows in rows_by_file.items()
        for position, row in enumerate(its_rows)
    ]
    matches = _match(rows, stored)
    counts = {file_id: Counter[str]() for file_id in rows_by_file}
    added, changed = [], []
    for index, new in enumerate(rows):
        old = matches.get(index)
        counts[new["file_id"]][_describe_change(new, old)] += 1
        if old is None:
            new["corpus_id"] = corpus.id
            added.append(new)
        elif new | old != old | new:
            changed.append(new | {"utterance": old["id"]})
            _drop_outdated(connection, new, old)
    _insert(connection, added)
    if changed:
        connection.execute(update(utterances).where(own.id == bindparam("utterance")), changed)
    kept = {old["id"] for old in matches.values()}
    for gone in chunks((old for old in stored if not old["retired"] and old["id"] not in kept), 5_000):
        connection.execute(update(utterances).where(own.id.in_([old["id"] for old in gone])).values(retired=True))
        for old in gone:
            counts[old["file_id"]]["retired"] += 1
    return counts


def append_rows(connection: Connection, corpus: Corpus, file_id: int, rows: Sequence[StoredUtterance]) -> list[int]:
    if not rows:
        return []
    after_last = func.coalesce(func.max(utterances.c.position) + 1, 0)
    start = connection.execute(select(after_last).where(utterances.c.file_id == file_id)).scalar_one()
    place = {"corpus_id": corpus.id, "file_id": file_id}
    _insert(connection, [row | place | {"position": start + offset} for offset, row in enumerate(rows)])
    added = select(utterances.c.id).where(utterances.c.file_id == file_id, utterances.c.position >= start)
    return list(connection.scalars(added.order_by(utterances.c.position)))


def _insert(connection: Connection, rows: Sequence[StoredUtterance]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    encode_labels = cache(encode)
    for chunk in chunks(rows, 20_000):
        columns = {name: [row[name] for row in chunk] for name in chunk[0]}
        columns["labels"] = [encode_labels(tuple(labels)) for labels in columns["labels"]]
        for name in ("stand_ins", "entities", "extra"):
            columns[name] = [value and encode(value) for value in columns[name]]
        insert_columns(connection, utterances, list(columns), list(columns.values()))


def _match(rows: Sequence[StoredUtterance], stored: list[StoredUtterance]) -> dict[int, StoredUtterance]:
    """Pair rows by position in `rows`: in one file before any other, and with equal labels before any others."""
    matches: dict[int, StoredUtterance] = {}
    keys: tuple[Callable[[StoredUtterance], Hashable], ...] = (
        lambda row: (row["file_id"], row["text_id"], row["retired"], *row["labels"]),
        lambda row: (row["file_id"], row["text_id"], row["retired"]),
        lambda row: (row["text_id"], row["retired"], *row["labels"]),
        lambda row: row["text_id"],
    )
    for key in keys:
        taken = {old["id"] for old in matches.values()}
        free: dict[Hashable, deque[StoredUtterance]] = defaultdict(deque)
        for old in stored:
            if old["id"] not in taken:
                free[key(old)].append(old)
        for position, row in enumerate(rows if free else ()):
            if position not in matches and (candidates := free.get(key(row))):
                matches[position] = candidates.popleft()
    return matches


def _describe_change(new: StoredUtterance, old: StoredUtterance | None) -> str:
    if old is None or old["retired"]:
        return "added"
    if new["labels"] != old["labels"]:
        return "relabelled"
    edited = any(new[key] != old[key] for key in ("entities", "group_name", "split", "extra"))
    return "updated" if edited else "unchanged"


def _drop_outdated(connection: Connection, new: StoredUtterance, old: StoredUtterance) -> None:
    if (new["sent_id"], new["stand_ins"]) != (old["sent_id"], old["stand_ins"]):
        own = round_trips.c.utterance_id == old["id"]
        delete_round_trips(connection, own & (round_trips.c.variant <= CRAWLED))
    if new["entities"] != old["entities"]:
        forget_scores(connection, round_trips.c.utterance_id == old["id"])


def read_utterances(connection: Connection, corpus: Corpus, ids: Iterable[int] | None = None) -> dict[int, Utterance]:
    """The corpus's live utterances by id, in the order of its files."""
    own = utterances.c
    query = (
        select(own.id, texts.c.text, cast(own.labels, Text), *own["entities", "group_name", "split", "extra"])
        .join(texts, texts.c.id == own.text_id)
        .where(own.corpus_id == corpus.id, is_live(), *([] if ids is None else [own.id.in_(ids)]))
        .order_by(own.position)
    )
    parse_labels = cache(lambda written: tuple(json.loads(written)))
    found = {}
    for file_id in connection.scalars(select(files.c.id).filter_by(corpus_id=corpus.id).order_by(files.c.id)).all():
        for rows in connection.execute(query.where(own.file_id == file_id)).partitions(5000):
            for key, text, labels, spans, group, split, extra in rows:
                entities = tuple(map(Entity.from_json, spans)) if spans else ()
                found[key] = Utterance(text, parse_labels(labels), entities, group, _SPLITS[split], extra)
    return found


def texts_in_file(connection: Connection, file_id: int) -> Counter[str]:
    query = select(texts.c.text).join(utterances, texts.c.id == utterances.c.text_id)
    return Counter(connection.scalars(query.where(utterances.c.file_id == file_id, is_live())))


def ids_in_files(connection: Connection, file_ids: Iterable[int]) -> set[int]:
    return set(connection.scalars(select(utterances.c.id).where(utterances.c.file_id.in_(file_ids))))


def relabel(connection: Connection, utterance_id: int, labels: Sequence[str]) -> None:
    connection.execute(update(utterances).filter_by(id=utterance_id).values(labels=list(labels)))


def recount_utterances(connection: Connection) -> None:
    """After a bulk load, which PostgreSQL would take a minute or more to notice."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql(f"ANALYZE {utterances.name}")

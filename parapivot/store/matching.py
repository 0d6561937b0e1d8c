"""Matching a file's rows to the utterances that it gave before."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Text, bindparam, cast, select, update

from parapivot.basics.chunks import chunks
from parapivot.store.corpora import Corpus
from parapivot.store.round_trips import delete_round_trips, forget_scores
from parapivot.store.schema import CRAWLED, round_trips, utterances
from parapivot.store.utterances import JSON_COLUMNS, StoredUtterance, insert_rows

# A row is compared by a few numbers, so that a million of them fit in memory.
_SUMMARY = np.dtype(
    [("id", "i8"), ("file", "i4"), ("position", "i4"), ("retired", "?"), ("text", "i8")]
    + [(digest, "i8") for digest in ("labels", "sent", "entities", "rest")]
)
# In one file before any other, and with equal labels before any others.
_KEYS = (("file", "text", "retired", "labels"), ("file", "text", "retired"), ("text", "retired", "labels"), ("text",))
Summaries = NDArray[np.void]


def _digests(row: StoredUtterance) -> tuple[int, ...]:
    parts = (row.labels, (row.sent_id, row.stand_ins), row.entities, (row.group_name, row.split, row.extra, row.held))
    return row.text_id, *(hash(repr(part).encode()) for part in parts)


def _stored(connection: Connection, corpus: Corpus, file_ids: Iterable[int]) -> Summaries:
    own = utterances.c
    content = (cast(own[name], Text) if name in JSON_COLUMNS else own[name] for name in StoredUtterance._fields)
    query = select(own.id, own.file_id, own.position, own.retired, *content)
    query = query.where(own.corpus_id == corpus.id, own.file_id.in_(file_ids) | own.retired)
    rows = chain.from_iterable(connection.execute(query).partitions(5000))
    found = np.fromiter(((*row[:4], *_digests(StoredUtterance(*row[4:]))) for row in rows), _SUMMARY)
    return found[np.lexsort((found["id"], found["position"], found["retired"]))]


def _numbered(rows: Summaries, free: NDArray[np.intp], key: Sequence[str]) -> NDArray[np.int64]:
    """A number for each free row's key and for how many with that key came before it."""
    mixed, odd = np.zeros(len(free), np.int64), np.int64(0x2545F4914F6CDD1D)
    for name in key:
        mixed = (mixed ^ mixed >> 29) * odd + rows[name][free]
    order = np.argsort(mixed, kind="stable")
    earlier = np.empty_like(order)
    earlier[order] = np.arange(len(order)) - mixed[order].searchsorted(mixed[order])
    return (mixed ^ mixed >> 29) * odd + earlier


def _match(new: Summaries, old: Summaries) -> NDArray[np.intp]:
    """For each new row, its place in `old`, or -1."""
    matches, is_free = np.full(len(new), -1), np.ones(len(old), bool)
    if len(old):
        for key in _KEYS:
            waiting, free = np.flatnonzero(matches < 0), np.flatnonzero(is_free)
            _, ours, theirs = np.intersect1d(
                _numbered(new, waiting, key), _numbered(old, free, key), return_indices=True
            )
            matches[waiting[ours]], is_free[free[theirs]] = free[theirs], False
    return matches


def replace_rows(
    connection: Connection, corpus: Corpus, rows_by_file: Mapping[int, Iterable[StoredUtterance]]
) -> dict[int, Counter[str]]:
    """Makes each file's live utterances equal its rows, which are read twice, and counts the changes.

    Those that go are retired, and keep their paraphrases. One that turns up in another file takes them along.
    """

    def placed() -> Iterable[tuple[int, int, StoredUtterance]]:
        return ((key, *each) for key, rows in rows_by_file.items() for each in enumerate(rows))

    old, counts = _stored(connection, corpus, rows_by_file), {key: Counter[str]() for key in rows_by_file}
    summaries = ((0, key, position, False, *_digests(row)) for key, position, row in placed())
    new = np.fromiter(summaries if len(old) else (), _SUMMARY)
    matches = _match(new, old)
    for chunk in chunks(enumerate(placed()), 20_000):
        added, changed = [], []
        for index, (file_id, position, row) in chunk:
            if not len(old) or matches[index] < 0:
                counts[file_id]["added"] += 1
                added.append((file_id, position, row))
                continue
            now, before = new[index], old[matches[index]]
            is_same = now.item()[1:] == before.item()[1:]
            counts[file_id]["unchanged" if is_same else _describe_change(now, before)] += 1
            if not is_same:
                changed.append({"key": int(before["id"]), "file_id": file_id, "position": position, **row.decoded()})
                _drop_outdated(connection, now, before)
        insert_rows(connection, corpus, added)
        if changed:
            connection.execute(update(utterances).filter_by(id=bindparam("key")).values(retired=False), changed)
    is_gone = ~old["retired"]
    is_gone[matches[matches >= 0]] = False
    for ids in chunks(map(int, old["id"][is_gone]), 5_000):
        connection.execute(update(utterances).where(utterances.c.id.in_(ids)).values(retired=True))
    for file_id, count in Counter(old["file"][is_gone].tolist()).items():
        counts[file_id]["retired"] = count
    return counts


def _describe_change(new: Any, old: Any) -> str:
    if old["retired"]:
        return "added"
    if new["labels"] != old["labels"]:
        return "relabelled"
    return "updated" if new["entities"] != old["entities"] or new["rest"] != old["rest"] else "unchanged"


def _drop_outdated(connection: Connection, new: Any, old: Any) -> None:
    if new["sent"] != old["sent"]:
        delete_round_trips(
            connection, (round_trips.c.utterance_id == int(old["id"])) & (round_trips.c.variant <= CRAWLED)
        )
    if new["entities"] != old["entities"]:
        forget_scores(connection, round_trips.c.utterance_id == int(old["id"]))

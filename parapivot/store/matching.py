"""Matching a file's rows to the utterances that it gave before."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Text, bindparam, cast, select, update

from parapivot.basics.chunks import chunks
from parapivot.store.corpora import Corpus
from parapivot.store.round_trips import delete_round_trips, forget_scores
from parapivot.store.schema import CRAWLED, round_trips, utterances
from parapivot.store.utterances import JSON_COLUMNS, StoredUtterance, insert_rows, is_live

# A row is compared by a few numbers, so that a million of them fit in memory.
_SUMMARY = np.dtype(
    [("id", "i8"), ("file", "i4"), ("position", "i4"), ("retired", "?"), ("text", "i8")]
    + [(digest, "i8") for digest in ("labels", "sent", "entities", "rest")]
)
# In one file before any other, and with equal labels before any others.
_KEYS = (("file", "text", "retired", "labels"), ("file", "text", "retired"), ("text", "retired", "labels"), ("text",))
Summaries = NDArray[np.void]
_CONTENT = [
    cast(column, Text) if column.name in JSON_COLUMNS else column for column in utterances.c[StoredUtterance._fields]
]


def _digests(row: Sequence[Any]) -> tuple[int, ...]:
    """Of a `StoredUtterance`'s values. A group's name is hashed as bytes, since "kp" and "火" hash alike as strings."""
    text_id, sent_id, stand_ins, labels, entities, group, *rest = row
    return text_id, hash(labels), hash((sent_id, stand_ins)), hash(entities), hash((group and group.encode(), *rest))


def _count_unchanged(connection: Connection, file_id: int, rows: Iterable[StoredUtterance]) -> tuple[int, bool]:
    """Returns how many of a file's first rows are stored just as they are, and whether any row follows them."""
    query = select(utterances.c.position, *_CONTENT).where(utterances.c.file_id == file_id, is_live())
    count = 0
    with connection.execute(query.order_by(utterances.c.position)) as result:
        stored = chain.from_iterable(result.partitions(5000))
        for row in rows:
            if (count, *row) != tuple(next(stored, ())):
                return count, True
            count += 1
    return count, False


def _stored(connection: Connection, corpus: Corpus, starts: Mapping[int, int]) -> Summaries:
    """The corpus's retired rows, and each of these files' live rows from a position on."""
    own = utterances.c
    query = select(own.id, own.file_id, own.position, own.retired, *_CONTENT).where(own.corpus_id == corpus.id)
    parts = [(own.file_id == key) & (own.position >= start) & is_live() for key, start in starts.items()]
    results = (connection.execute(query.where(part)) for part in (*parts, own.retired))
    rows = (row for result in results for page in result.partitions(5000) for row in page)
    found = np.fromiter(((*row[:4], *_digests(row[4:])) for row in rows), _SUMMARY)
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
    for key in _KEYS:
        waiting, free = np.flatnonzero(matches < 0), np.flatnonzero(is_free)
        if not (len(waiting) and len(free)):
            break
        ours, theirs = _numbered(new, waiting, key), _numbered(old, free, key)
        order = np.argsort(theirs)
        places = order[theirs.searchsorted(ours, sorter=order) % len(order)]
        is_found = theirs[places] == ours
        places = free[places[is_found]]
        matches[waiting[is_found]], is_free[places] = places, False
    return matches


def replace_rows(
    connection: Connection, corpus: Corpus, rows_by_file: Mapping[int, Iterable[StoredUtterance]]
) -> dict[int, Counter[str]]:
    """Makes each file's live utterances equal its rows, which are read more than once, and counts the changes.

    Those that go are retired, and keep their paraphrases. One that turns up in another file takes them along.
    """
    heads = {key: _count_unchanged(connection, key, rows) for key, rows in rows_by_file.items()}
    starts = {key: count for key, (count, _) in heads.items()}

    def placed() -> Iterable[tuple[int, int, StoredUtterance]]:
        longer = (key for key, (_, has_more) in heads.items() if has_more)
        return ((key, *each) for key in longer for each in islice(enumerate(rows_by_file[key]), starts[key], None))

    old, counts = _stored(connection, corpus, starts), {key: +Counter(unchanged=starts[key]) for key in starts}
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

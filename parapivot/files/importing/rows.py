"""From utterances to the store's rows, a part at a time. Their texts are stored on the way."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from parapivot.basics.chunks import chunks
from parapivot.basics.records import Utterance
from parapivot.files.spool import Spool
from parapivot.store.database import Store
from parapivot.store.texts import give_keys, intern_texts
from parapivot.store.utterances import StoredUtterance, to_row
from parapivot.text.glossary import NO_GLOSSARY, Glossary
from parapivot.text.protection import protect

_PER_COMMIT = 25_000
Utterances = Sequence[Utterance] | Spool[Utterance]


class FileRows:
    """One file's, in its order. They can be read more than once."""

    def __init__(self, rows: Spool[StoredUtterance], places: NDArray[np.intp]) -> None:
        self._rows, self._places = rows, places

    def __iter__(self) -> Iterator[StoredUtterance]:
        return map(self._rows.__getitem__, map(int, self._places))


def _across_labels(utterances: Iterable[Utterance]) -> NDArray[np.intp]:
    """Positions in an order of which any first part holds about the same share of each label."""
    numbers: dict[tuple[str, ...], int] = {}
    labels = np.fromiter((numbers.setdefault(each.labels, len(numbers)) for each in utterances), np.intp)
    order, shares = np.argsort(labels, kind="stable"), np.zeros(len(labels))
    in_order = labels[order]
    shares[order] = (np.arange(len(order)) - in_order.searchsorted(in_order)) / np.bincount(labels)[in_order]
    return np.argsort(shares, kind="stable")


def make_rows(store: Store, files: Sequence[Utterances], glossary: Glossary = NO_GLOSSARY) -> list[FileRows]:
    # A crawl goes in the order of texts' ids, so one that stops early has then served every label.
    order, starts = _across_labels(chain.from_iterable(files)), np.cumsum([0, *map(len, files)])
    rows = Spool[StoredUtterance](tuple, StoredUtterance._make)
    for first in range(0, len(order), _PER_COMMIT):
        positions = order[first : first + _PER_COMMIT]
        owners = starts.searchsorted(positions, "right") - 1
        part = [
            files[file][at] for file, at in zip(owners.tolist(), (positions - starts[owners]).tolist(), strict=True)
        ]
        protected = [protect(each, glossary) for each in part]
        with store.writing() as connection:
            ids = intern_texts(connection, chain((each.text for each in protected if each), (u.text for u in part)))
        for utterance, sent in zip(part, protected, strict=True):
            rows.append(to_row(utterance, sent, ids))
    _finish(store)
    return [FileRows(rows, places) for places in np.split(np.argsort(order), starts[1:])[:-1]]


def store_messages(store: Store, texts: Iterable[str]) -> NDArray[np.int64]:
    """Their ids. A text shows nowhere until a row names it."""
    parts = [np.zeros(0, np.int64)]
    for chunk in chunks(texts, _PER_COMMIT):
        with store.writing() as connection:
            parts.append(np.fromiter(intern_texts(connection, chunk).values(), np.int64))
    _finish(store)
    return np.concatenate(parts)


def _finish(store: Store) -> None:
    with store.writing() as connection:
        give_keys(connection)

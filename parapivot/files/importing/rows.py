"""From utterances to the store's rows, a part at a time. Their texts are stored on the way."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from parapivot.basics.arrays import Indices, in_parts
from parapivot.basics.chunks import chunks
from parapivot.basics.records import Utterance
from parapivot.files.spool import Spool
from parapivot.store.database import Store
from parapivot.store.texts import give_keys, intern_texts
from parapivot.store.utterances import RowContent, StoredUtterance, content_of
from parapivot.text.glossary import NO_GLOSSARY, Glossary
from parapivot.text.protection import protect

_PER_COMMIT, _PER_BLOCK = 25_000, 1000
# An utterance's text, and what engines get in its place.
_Texts = tuple[str, str | None]
Utterances = Sequence[Utterance] | Spool[Utterance]


class FileRows:
    """One file's, in its order. They can be read more than once."""

    def __init__(self, contents: Spool[list[RowContent]], ids: Indices) -> None:
        """`ids` has a row for each utterance: the ids of its text and of what is sent, or 0 if nothing is."""
        self._contents, self._ids = contents, ids

    def __iter__(self) -> Iterator[StoredUtterance]:
        for block, ids in enumerate(in_parts(self._ids, _PER_BLOCK)):
            for (text_id, sent_id), content in zip(ids.tolist(), self._contents[block], strict=True):
                yield StoredUtterance(text_id, sent_id or None, *content)


def _across_labels(labels: Indices) -> Indices:
    """Positions in an order of which any first part holds about the same share of each label."""
    order, shares = np.argsort(labels, kind="stable"), np.zeros(len(labels))
    in_order = labels[order]
    shares[order] = (np.arange(len(order)) - in_order.searchsorted(in_order)) / np.bincount(labels)[in_order]
    return np.argsort(shares, kind="stable")


def make_rows(store: Store, files: Sequence[Utterances], glossary: Glossary = NO_GLOSSARY) -> list[FileRows]:
    texts, contents = Spool[_Texts](tuple, tuple), [Spool[list[RowContent]](list, list) for _ in files]
    numbers, labels = dict[tuple[str, ...], int](), array("q")
    for utterances, own in zip(files, contents, strict=True):
        for block in chunks(utterances, _PER_BLOCK):
            protected = [protect(each, glossary) for each in block]
            own.append(list(map(content_of, block, protected)))
            labels.extend(numbers.setdefault(each.labels, len(numbers)) for each in block)
            for utterance, sent in zip(block, protected, strict=True):
                texts.append((utterance.text, sent.text if sent else None))
    # A crawl goes in the order of texts' ids, so one that stops early has then served every label.
    ids = _store_texts(store, texts, _across_labels(np.asarray(labels)))
    return list(map(FileRows, contents, np.split(ids, np.cumsum(list(map(len, files)), dtype=np.int64))))


def _store_texts(store: Store, texts: Spool[_Texts], order: Indices) -> Indices:
    """Gives new texts their ids in this order. Returns both ids of each pair, by its position."""
    ids = np.zeros((len(order), 2), np.int64)
    for positions in in_parts(order, _PER_COMMIT):
        # Neighbours in the spool are quicker to read together.
        by_position = {at: texts[at] for at in np.sort(positions).tolist()}
        own, sent = zip(*map(by_position.__getitem__, positions.tolist()), strict=True)
        with store.writing() as connection:
            known = intern_texts(connection, chain(filter(None, sent), own))
        ids[positions, 0], ids[positions, 1] = [known[text] for text in own], [known.get(text, 0) for text in sent]
    _finish(store)
    return ids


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

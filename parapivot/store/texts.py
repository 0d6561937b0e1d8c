"""Every distinct text is stored once, and known elsewhere by its id.

Texts are found by a key cut from their digest. Keys fall all over their table, so writing them with each commit would
cost a page apiece. So the newest texts wait without keys, known to each writer from memory, and get them in bulk.
"""

import struct
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from sqlalchemy import Connection, bindparam, func, select, update

from parapivot.basics.chunks import chunks
from parapivot.store.bulk import Among, insert_columns
from parapivot.store.database import Store
from parapivot.store.schema import keyed_texts, text_keys, texts

_MOST_WITHOUT_KEYS = 250_000
_PER_COMMIT = 50_000
_BY_ID = Among(select(texts.c.id, texts.c.text), texts.c.id)
_BY_KEY = Among(select(texts.c.text, texts.c.id).join_from(text_keys, texts), text_keys.c.key)
_FROM = select(texts).where(texts.c.id >= bindparam("first")).order_by(texts.c.id).limit(_PER_COMMIT)
_LAST_ID = select(func.max(texts.c.id))
_ENDS = select(
    keyed_texts.c.last_id,
    _LAST_ID.scalar_subquery(),
    select(texts.c.text).filter_by(id=bindparam("known")).scalar_subquery(),
)


def _digests(some: Iterable[str]) -> list[bytes]:
    return [blake2b(text.encode(), digest_size=16).digest() for text in some]


class _Newest:
    """The texts that have no keys yet, as one connection last saw them."""

    def __init__(self) -> None:
        self.ids: dict[bytes, int] = {}
        self.keyed_id = self.last_id = 0
        self._last_text: str | None = None

    def catch_up(self, connection: Connection) -> None:
        keyed_id, last_id, last_text = connection.execute(_ENDS, {"known": self.last_id}).one()
        # Another writer has given them keys, or the transaction that added them was undone.
        if keyed_id != self.keyed_id or (self.ids and last_text != self._last_text):
            self.ids, self.keyed_id, self.last_id = {}, keyed_id, keyed_id
        while self.last_id < (last_id or 0):
            ids, unseen = zip(*connection.execute(_FROM, {"first": self.last_id + 1}).all(), strict=True)
            self.add(connection, ids, _digests(unseen), unseen[-1])

    def add(self, connection: Connection, ids: Sequence[int], digests: list[bytes], last_text: str) -> None:
        self.ids.update(zip(digests, ids, strict=True))
        self.last_id, self._last_text = ids[-1], last_text
        if len(self.ids) >= _MOST_WITHOUT_KEYS:
            self.give_keys(connection)

    def give_keys(self, connection: Connection) -> None:
        import numpy as np

        keys, ids = np.frombuffer(b"".join(self.ids), "<i8")[::2], np.fromiter(self.ids.values(), np.int64)
        for order in np.array_split(np.argsort(keys), 1 + len(keys) // _PER_COMMIT):
            insert_columns(connection, text_keys, ("key", "text_id"), (keys[order].tolist(), ids[order].tolist()))
        connection.execute(update(keyed_texts).values(last_id=self.last_id))
        self.ids, self.keyed_id = {}, self.last_id


def _newest(connection: Connection) -> _Newest:
    newest: _Newest = connection.info.setdefault("newest texts", _Newest())
    newest.catch_up(connection)
    return newest


def _look_up(connection: Connection, newest: _Newest, distinct: list[str], digests: list[bytes]) -> list[int]:
    """0 for a text that is not stored."""
    # Matched by the text itself, so two texts that share a key are never taken for one.
    keys = struct.unpack(f"<{2 * len(digests)}q", b"".join(digests))[::2]
    keyed = dict(zip(*_BY_KEY.read(connection, keys), strict=True))
    return [newest.ids.get(digest) or keyed.get(text, 0) for text, digest in zip(distinct, digests, strict=True)]


def find_texts(connection: Connection, wanted: Iterable[str]) -> dict[str, int]:
    """Those that are stored. It needs a write transaction, in which the newest texts may get their keys."""
    distinct = list(dict.fromkeys(wanted))
    known = _look_up(connection, _newest(connection), distinct, _digests(distinct))
    return {text: text_id for text, text_id in zip(distinct, known, strict=True) if text_id}


def intern_texts(connection: Connection, wanted: Iterable[str]) -> dict[str, int]:
    distinct = list(dict.fromkeys(wanted))
    if not distinct:
        return {}
    newest, digests = _newest(connection), _digests(distinct)
    known = _look_up(connection, newest, distinct, digests)
    ids = dict(zip(distinct, known, strict=True))
    if missing := [place for place, text_id in enumerate(known) if not text_id]:
        new, new_ids = (
            [distinct[place] for place in missing],
            range(newest.last_id + 1, newest.last_id + 1 + len(missing)),
        )
        insert_columns(connection, texts, ("id", "text"), (new_ids, new))
        ids.update(zip(new, new_ids, strict=True))
        newest.add(connection, new_ids, [digests[place] for place in missing], new[-1])
    return ids


def give_keys(connection: Connection) -> None:
    """Spares the next writer from reading the newest texts."""
    _newest(connection).give_keys(connection)


def intern_in_bulk(store: Store, wanted: Iterable[str]) -> dict[str, int]:
    """Commits as it goes, so that a crawl is not kept waiting. A text shows nowhere until a row names it."""
    ids: dict[str, int] = {}
    for chunk in chunks(dict.fromkeys(wanted), _PER_COMMIT):
        with store.writing() as connection:
            ids |= intern_texts(connection, chunk)
            if len(chunk) < _PER_COMMIT:
                give_keys(connection)
    return ids


def fetch_texts(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    return dict(zip(*_BY_ID.read(connection, ids), strict=True))


def last_text_id(connection: Connection) -> int:
    return connection.scalar(_LAST_ID) or 0

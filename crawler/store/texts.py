"""Every distinct text is stored once, and known elsewhere by its id."""

from collections.abc import Iterable
from hashlib import blake2b

from sqlalchemy import Connection, bindparam, func, select

from crawler.chunks import chunks
from crawler.store.database import Store, insert_new
from crawler.store.schema import texts

_PER_QUERY = 5_000
_PER_COMMIT = 50_000
_BY_DIGEST = select(texts.c.digest, texts.c.id).where(texts.c.digest.in_(bindparam("digests")))
_BY_ID = select(texts.c.id, texts.c.text).where(texts.c.id.in_(bindparam("ids")))
_LAST_ID = select(func.max(texts.c.id))


def intern_texts(connection: Connection, wanted: Iterable[str]) -> dict[str, int]:
    ids = {}
    for chunk in chunks(dict.fromkeys(wanted), _PER_QUERY):
        by_digest = {blake2b(text.encode(), digest_size=16).digest(): text for text in chunk}
        insert_new(connection, texts, ("digest", "text"), list(by_digest.items()))
        for digest, text_id in connection.execute(_BY_DIGEST, {"digests": list(by_digest)}).all():
            ids[by_digest[digest]] = text_id
    return ids


def intern_in_bulk(store: Store, wanted: Iterable[str]) -> dict[str, int]:
    """Commits as it goes, so that a crawl is not kept waiting. A text shows nowhere until a row names it."""
    ids: dict[str, int] = {}
    for chunk in chunks(dict.fromkeys(wanted), _PER_COMMIT):
        with store.writing() as connection:
            ids |= intern_texts(connection, chunk)
    return ids


def fetch_texts(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    found: dict[int, str] = {}
    for chunk in chunks(ids, _PER_QUERY):
        found.update(connection.execute(_BY_ID, {"ids": chunk}).all())
    return found


def last_text_id(connection: Connection) -> int:
    return connection.scalar(_LAST_ID) or 0

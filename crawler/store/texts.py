"""Every distinct text is stored once, and known elsewhere by its id."""

import json
from collections.abc import Iterable
from hashlib import blake2b

from sqlalchemy import JSON, BigInteger, Connection, Text, bindparam, cast, func, select

from crawler.chunks import chunks
from crawler.store.database import Store, insert_columns, read_columns
from crawler.store.schema import texts

_PER_QUERY = 5_000
_PER_READ = 20_000
_PER_COMMIT = 50_000
_BY_DIGEST = select(texts.c.digest, texts.c.id).where(texts.c.digest.in_(bindparam("digests")))
_NEWER = select(texts.c.digest, texts.c.id).where(texts.c.id > bindparam("last"))
# The ids go as one JSON list, since binding each costs more than finding it.
_BY_ID = {
    dialect: select(texts.c.id, texts.c.text).where(texts.c.id.in_(select(cast(listed.c.value, BigInteger))))
    for dialect, listed in (
        ("sqlite", func.json_each(bindparam("ids")).table_valued("value")),
        ("postgresql", func.json_array_elements_text(cast(bindparam("ids", type_=Text), JSON)).table_valued("value")),
    )
}
_LAST_ID = select(func.max(texts.c.id))


def intern_texts(connection: Connection, wanted: Iterable[str]) -> dict[str, int]:
    distinct = list(dict.fromkeys(wanted))
    if not distinct:
        return {}
    digests = [blake2b(text.encode(), digest_size=16).digest() for text in distinct]
    last_id = last_text_id(connection)
    insert_columns(connection, texts, ("digest", "text"), (digests, distinct))
    # New rows are read in order. Only the texts that were there before take a search each.
    ids = dict(connection.execute(_NEWER, {"last": last_id}).all())
    for chunk in chunks([digest for digest in digests if digest not in ids], _PER_QUERY):
        ids.update(connection.execute(_BY_DIGEST, {"digests": chunk}).all())
    return dict(zip(distinct, map(ids.__getitem__, digests), strict=True))


def intern_in_bulk(store: Store, wanted: Iterable[str]) -> dict[str, int]:
    """Commits as it goes, so that a crawl is not kept waiting. A text shows nowhere until a row names it."""
    ids: dict[str, int] = {}
    for chunk in chunks(dict.fromkeys(wanted), _PER_COMMIT):
        with store.writing() as connection:
            ids |= intern_texts(connection, chunk)
    return ids


def fetch_texts(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    found: dict[int, str] = {}
    for chunk in chunks(ids, _PER_READ):
        found.update(
            zip(*read_columns(connection, _BY_ID[connection.dialect.name], {"ids": json.dumps(chunk)}), strict=True)
        )
    return found


def last_text_id(connection: Connection) -> int:
    return connection.scalar(_LAST_ID) or 0

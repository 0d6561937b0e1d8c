"""The messages of some of a corpus's files."""

from collections.abc import Collection

from sqlalchemy import select

from parapivot.store.bulk import read_columns
from parapivot.store.database import Store
from parapivot.store.schema import messages


def message_ids_in(store: Store, file_ids: Collection[int]) -> list[int]:
    with store.reading() as connection:
        return read_columns(connection, select(messages.c.text_id).where(messages.c.file_id.in_(file_ids)))[0]

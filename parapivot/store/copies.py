"""Each imported file's bytes, so that an export can give it back even if it has changed or gone since."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from sqlalchemy import Connection, delete, func, select

from parapivot.store.database import Store
from parapivot.store.schema import file_copies


def file_digest(path: Path) -> str | None:
    """None if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_copy(connection: Connection, file_id: int, compressed_parts: Iterable[bytes]) -> None:
    connection.execute(delete(file_copies).filter_by(file_id=file_id))
    for part, content in enumerate(compressed_parts):
        connection.execute(file_copies.insert().values(file_id=file_id, part=part, content=content))


def read_copy(store: Store, file_id: int) -> Iterator[bytes]:
    with store.reading() as connection:
        for part in range(
            connection.execute(select(func.count()).where(file_copies.c.file_id == file_id)).scalar_one()
        ):
            query = select(file_copies.c.content).filter_by(file_id=file_id, part=part)
            yield zlib.decompress(connection.execute(query).scalar_one())

"""A corpus's unlabelled texts."""

from collections import Counter
from typing import TYPE_CHECKING

from sqlalchemy import Connection, delete, func, select

from parapivot.basics.chunks import chunks
from parapivot.store.bulk import insert_columns, read_columns
from parapivot.store.corpora import Corpus
from parapivot.store.schema import files, messages

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def replace_messages(connection: Connection, file_id: int, text_ids: "NDArray[np.int64]") -> Counter[str]:
    """Makes these the file's messages, and counts the changes. A text that is repeated counts once."""
    import numpy as np

    of_file = messages.c.file_id == file_id
    before = np.array(read_columns(connection, select(messages.c.text_id).where(of_file))[0], np.int64)
    added, gone = np.setdiff1d(text_ids, before), np.setdiff1d(before, text_ids)
    for chunk in chunks(map(int, gone), 5_000):
        connection.execute(delete(messages).where(of_file, messages.c.text_id.in_(chunk)))
    for chunk in chunks(map(int, added), 50_000):
        insert_columns(connection, messages, ("file_id", "text_id"), ([file_id] * len(chunk), chunk))
    return +Counter(added=len(added), unchanged=len(before) - len(gone), retired=len(gone))


def message_ids(connection: Connection, corpus: Corpus) -> list[int]:
    """The ids of their texts, in no order, and once for each file that has it."""
    return read_columns(connection, select(messages.c.text_id).join(files).where(files.c.corpus_id == corpus.id))[0]


def count_messages(connection: Connection, corpus: Corpus) -> int:
    query = select(func.count()).select_from(messages.join(files)).where(files.c.corpus_id == corpus.id)
    return connection.execute(query).scalar_one()

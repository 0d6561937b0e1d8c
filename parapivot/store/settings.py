"""What a corpus keeps from one command to the next."""

from typing import Any, Literal

from sqlalchemy import Connection, delete, select

from parapivot.store.corpora import Corpus
from parapivot.store.schema import corpus_settings

# The user's entity values by type, their label for what is out of scope, and the free sources in use.
Setting = Literal["values", "out_of_scope", "free_sources"]


def save_setting(connection: Connection, corpus: Corpus, name: Setting, value: Any) -> None:
    """An empty value removes the setting."""
    connection.execute(delete(corpus_settings).filter_by(corpus_id=corpus.id, name=name))
    if value:
        connection.execute(corpus_settings.insert().values(corpus_id=corpus.id, name=name, value=value))


def read_setting(connection: Connection, corpus: Corpus, name: Setting) -> Any:
    return connection.scalar(select(corpus_settings.c.value).filter_by(corpus_id=corpus.id, name=name))

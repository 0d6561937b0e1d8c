"""What a corpus keeps from one command to the next."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from sqlalchemy import Connection, delete, select

from parapivot.basics.records import FREE
from parapivot.store.corpora import Corpus
from parapivot.store.schema import corpus_settings

# The user's entity values by type, their label for what is out of scope, the free sources in use, the
# utterances that are not paraphrased because their labels are in doubt, and what `run` has decided not to buy.
Setting = Literal["values", "out_of_scope", "free_sources", "doubted", "thrift"]


def save_setting(connection: Connection, corpus: Corpus, name: Setting, value: Any) -> None:
    """An empty value removes the setting."""
    connection.execute(delete(corpus_settings).filter_by(corpus_id=corpus.id, name=name))
    if value:
        connection.execute(corpus_settings.insert().values(corpus_id=corpus.id, name=name, value=value))


def read_setting(connection: Connection, corpus: Corpus, name: Setting) -> Any:
    return connection.scalar(select(corpus_settings.c.value).filter_by(corpus_id=corpus.id, name=name))


def idle_sources(connection: Connection, corpus: Corpus, named: Collection[str] = ()) -> set[str]:
    """The free sources that the corpus has not turned on, and that the command has not `named`."""
    return set(FREE).difference(read_setting(connection, corpus, "free_sources") or (), named)


def save_doubted(connection: Connection, corpus: Corpus, labels_by_id: Mapping[int, Sequence[str]]) -> None:
    save_setting(connection, corpus, "doubted", [[key, list(labels)] for key, labels in labels_by_id.items()])


def read_doubted(connection: Connection, corpus: Corpus) -> dict[int, tuple[str, ...]]:
    """By utterance id, the labels that were doubted."""
    return {key: tuple(labels) for key, labels in read_setting(connection, corpus, "doubted") or ()}

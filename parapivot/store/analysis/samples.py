"""Each corpus's latest blind sample."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.schema import samples


def read_sample(store: Store, corpus: Corpus, drawn_with: str) -> list[tuple[int, int]]:
    """The ids of each row's utterance text and paraphrase. There are none if it was drawn with other settings."""
    query = select(*samples.c["source_id", "paraphrase_id"]).filter_by(corpus_id=corpus.id, drawn_with=drawn_with)
    with store.reading() as connection:
        return [(source, result) for source, result in connection.execute(query.order_by(samples.c.place))]


def save_sample(store: Store, corpus: Corpus, drawn_with: str, pairs: Sequence[tuple[int, int]]) -> None:
    shared = {"corpus_id": corpus.id, "drawn_with": drawn_with}
    rows = [shared | {"place": at, "source_id": ids[0], "paraphrase_id": ids[1]} for at, ids in enumerate(pairs)]
    with store.writing() as connection:
        connection.execute(delete(samples).filter_by(corpus_id=corpus.id))
        connection.execute(samples.insert(), rows)

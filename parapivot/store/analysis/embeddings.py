"""Texts' vectors, by the model that made them."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select

from parapivot.basics.chunks import chunks
from parapivot.store.bulk import insert_new
from parapivot.store.database import Store, find_or_add
from parapivot.store.schema import embedders, embeddings


def read_vectors(store: Store, model: str, text_ids: Sequence[int]) -> dict[int, bytes]:
    embedder_id = select(embedders.c.id).filter_by(name=model).scalar_subquery()
    query = select(embeddings.c.text_id, embeddings.c.vector).where(embeddings.c.embedder_id == embedder_id)
    found: dict[int, bytes] = {}
    for chunk in chunks(text_ids, 5000):
        with store.reading() as connection:
            found.update(connection.execute(query.where(embeddings.c.text_id.in_(chunk))).all())
    return found


def save_vectors(store: Store, model: str, vectors: Mapping[int, bytes]) -> None:
    with store.writing() as connection:
        embedder_id = find_or_add(connection, embedders, name=model)
        insert_new(connection, embeddings, embeddings.c.keys(), [(embedder_id, *each) for each in vectors.items()])

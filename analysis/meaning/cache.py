"""Embeddings of stored texts, computed once."""

from collections.abc import Callable, Sequence

import numpy as np
from sqlalchemy import select

from analysis.meaning.encoder import Encoder, Vectors
from crawler.chunks import chunks
from crawler.store.bulk import insert_new
from crawler.store.database import Store, find_or_add
from crawler.store.schema import embedders, embeddings
from crawler.store.texts import fetch_texts, intern_in_bulk

# Takes a job's name, and how much of it is done out of how much.
OnProgress = Callable[[str, int, int], None]
_PER_COMMIT = 4096


class Embedder:
    def __init__(self, store: Store, model: str, on_progress: OnProgress = lambda *_: None) -> None:
        self.encoder = Encoder(model)
        # Even where every vector is stored, the model may be one that must be refused.
        self.encoder.fetch()
        self._store, self._on_progress = store, on_progress

    def embed(self, texts: Sequence[str]) -> Vectors:
        ids = intern_in_bulk(self._store, texts)
        return self.embed_ids([ids[text] for text in texts])

    def embed_ids(self, text_ids: Sequence[int]) -> Vectors:
        if not text_ids:
            return np.zeros((0, 0), np.float32)
        with self._store.writing() as connection:
            embedder_id = find_or_add(connection, embedders, name=self.encoder.identity)
        found: dict[int, bytes] = {}
        distinct = sorted(set(text_ids))
        query = select(embeddings.c.text_id, embeddings.c.vector).where(embeddings.c.embedder_id == embedder_id)
        for chunk in chunks(distinct, _PER_COMMIT):
            with self._store.reading() as connection:
                found.update(connection.execute(query.where(embeddings.c.text_id.in_(chunk))).all())
        missing = [text_id for text_id in distinct if text_id not in found]
        for index, chunk in enumerate(chunks(missing, _PER_COMMIT)):
            self._on_progress("embedding", index * _PER_COMMIT, len(missing))
            with self._store.reading() as connection:
                texts = fetch_texts(connection, chunk)
            # Half precision moves a cosine by less than 0.001, and halves the store.
            vectors = self.encoder.encode([texts[text_id] for text_id in chunk]).astype("<f2")
            found.update(zip(chunk, map(bytes, vectors), strict=True))
            with self._store.writing() as connection:
                rows = [(embedder_id, text_id, found[text_id]) for text_id in chunk]
                insert_new(connection, embeddings, embeddings.c.keys(), rows)
        stored = np.frombuffer(b"".join(map(found.__getitem__, text_ids)), "<f2")
        return stored.reshape(len(text_ids), -1).astype(np.float32)

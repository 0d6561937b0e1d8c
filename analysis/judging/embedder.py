"""Embeddings of stored texts, computed once."""

from collections.abc import Sequence

import numpy as np

from parapivot.basics.chunks import chunks
from parapivot.basics.records import OnProgress
from parapivot.models.onnx.encoder import Encoder, Vectors
from parapivot.store.analysis.embeddings import read_vectors, save_vectors
from parapivot.store.database import Store
from parapivot.store.texts import fetch_texts, intern_in_bulk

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
        distinct = sorted(set(text_ids))
        found = read_vectors(self._store, self.encoder.identity, distinct)
        missing = [text_id for text_id in distinct if text_id not in found]
        for index, chunk in enumerate(chunks(missing, _PER_COMMIT)):
            self._on_progress("embedding", index * _PER_COMMIT, len(missing))
            with self._store.reading() as connection:
                texts = fetch_texts(connection, chunk)
            # Half precision moves a cosine by less than 0.001, and halves the store.
            vectors = self.encoder.encode([texts[text_id] for text_id in chunk]).astype("<f2")
            new = dict(zip(chunk, map(bytes, vectors), strict=True))
            save_vectors(self._store, self.encoder.identity, new)
            found |= new
        stored = np.frombuffer(b"".join(map(found.__getitem__, text_ids)), "<f2")
        return stored.reshape(len(text_ids), -1).astype(np.float32)

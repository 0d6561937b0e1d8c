"""A corpus's unlabelled texts as vectors. However many there are, only a shortlist is ever in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from parapivot.analysis.finding.labelling import MessageGraph, scope_threshold, usual_nearness
from parapivot.analysis.judging.embedder import Embedder
from parapivot.basics.arrays import Indices, in_parts
from parapivot.basics.records import OnProgress
from parapivot.models.onnx.encoder import ENGLISH, LARGE_ENGLISH, Vectors
from parapivot.store.database import Store
from parapivot.store.texts import fetch_texts

MOST_IN_A_SHORTLIST = 20_000
_MOST_EXAMPLES_COMPARED = 3000


@dataclass(frozen=True)
class Shortlist:
    ids: Indices
    texts: list[str]
    graph: MessageGraph


class Logs:
    """The first model reads every message. In English, a larger one reads the shortlist too."""

    def __init__(self, store: Store, text_ids: Indices, model: str, on_progress: OnProgress) -> None:
        self.ids, self._store, self._on_progress = text_ids, store, on_progress
        self.embedders = [Embedder(store, model)] + [Embedder(store, LARGE_ENGLISH) for _ in range(model == ENGLISH)]
        self._latest: Shortlist | None = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._joined([each.embed(texts) for each in self.embedders])

    def search(self, examples: Sequence[str], classes: Indices) -> tuple[Shortlist, Vectors, float]:
        """The messages worth labelling, each one's cosine with its nearest example, and the cosine that is enough."""
        compared = slice(None, None, 1 + len(examples) // _MOST_EXAMPLES_COMPARED)
        vectors, nearness, nearest = self.embedders[0].embed(examples[compared]), list[Vectors](), []
        for part in in_parts(self.ids, 4096):
            self._on_progress("reading the unlabelled texts", 4096 * len(nearness), len(self.ids))
            cosines = self.embedders[0].embed_ids(part.tolist()) @ vectors.T
            nearness.append(cosines.max(axis=1))
            nearest.append(classes[compared][cosines.argmax(axis=1)])
        near = np.concatenate(nearness)
        threshold, rows = scope_threshold(near, usual_nearness(vectors)), np.arange(len(near))
        if len(rows) > MOST_IN_A_SHORTLIST:
            rows = self._draw(rows[near > threshold - 0.03], np.concatenate(nearest))
        return self._shortlist(self.ids[rows]), near[rows], threshold

    def _draw(self, rows: Indices, classes: Indices) -> Indices:
        """Draws from each class in turn, by a hash of the id, so that folds draw much the same messages."""
        lots = self.ids[rows] * 0x9E3779B1 % 2**32
        rows = rows[np.lexsort((lots, classes[rows]))]
        turns = np.arange(len(rows)) - classes[rows].searchsorted(classes[rows])
        return np.sort(rows[np.argsort(turns, kind="stable")[:MOST_IN_A_SHORTLIST]])

    def _shortlist(self, ids: Indices) -> Shortlist:
        if self._latest is None or not np.array_equal(self._latest.ids, ids):
            parts: list[Vectors] = []
            for part in in_parts(ids, 512):
                self._on_progress("comparing the unlabelled texts", 512 * len(parts), len(ids))
                parts.append(self._joined([each.embed_ids(part.tolist()) for each in self.embedders]))
            with self._store.reading() as connection:
                texts = fetch_texts(connection, ids.tolist())
            graph = MessageGraph.of(np.vstack(parts or [np.zeros((0, 0), np.float32)]))
            self._latest = Shortlist(ids, [texts[key] for key in ids.tolist()], graph)
        return self._latest

    @staticmethod
    def _joined(vectors: Sequence[Vectors]) -> Vectors:
        return np.hstack(vectors) / np.float32(len(vectors) ** 0.5)

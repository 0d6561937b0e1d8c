"""A corpus and its paraphrases in memory, read in short transactions so that a crawl can go on."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Table, delete, func, select

from analysis.bleu import Indices
from crawler.chunks import chunks
from crawler.records import Route, Utterance
from crawler.store.corpora import Corpus
from crawler.store.database import Store, insert_new
from crawler.store.progress import measure_progress
from crawler.store.requests import list_requests
from crawler.store.schema import round_trips, routes, utterances
from crawler.store.texts import fetch_texts
from crawler.store.utterances import read_utterances

# The engines' names in the routes of rewrites: with phrases from other text, and from the corpus itself.
PHRASES, OWN_PHRASES = "phrases", "own-phrases"
_ROWS_PER_TRANSACTION = 100_000
RouteFilter = Callable[[Route], bool]


@dataclass(frozen=True)
class Dataset:
    """The arrays have an entry per paraphrase, in the order of utterances and then of routes' names."""

    store: Store
    corpus: Corpus
    utterances: list[Utterance]
    utterance_ids: list[int]
    routes: list[Route]
    ids: Indices
    # Positions in `utterances` and `routes`.
    utterance: Indices
    route: Indices
    # Ids in the store's `texts`; 0 where there is no pivot text.
    source_id: Indices
    paraphrase_id: Indices
    pivot_text_id: Indices

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def paraphrases(self) -> list[str]:
        texts = self.fetch(self.paraphrase_id)
        return [texts[text_id] for text_id in self.paraphrase_id.tolist()]

    def only(self, positions: Sequence[int]) -> "Dataset":
        """Every utterance, but only these ones' paraphrases."""
        rows = np.isin(self.utterance, positions)
        arrays = ("ids", "utterance", "route", "source_id", "paraphrase_id", "pivot_text_id")
        return replace(self, **{name: getattr(self, name)[rows] for name in arrays})

    def fetch(self, text_ids: Indices) -> dict[int, str]:
        with self.store.reading() as connection:
            return fetch_texts(connection, np.unique(text_ids).tolist())

    def stored(self, table: Table) -> dict[int, Sequence[Any]]:
        """The rows that a table of scores has for these paraphrases, by their id."""
        found: dict[int, Sequence[Any]] = {}
        for ids in chunks(np.sort(self.ids).tolist(), _ROWS_PER_TRANSACTION):
            with self.store.reading() as connection:
                rows = connection.execute(select(table).where(table.c.round_trip_id.between(ids[0], ids[-1])))
                found.update((row[0], row) for row in rows.all())
        return found

    def save(self, table: Table, rows: Iterable[tuple[Any, ...]], replace: bool = False) -> None:
        """Rows start with a paraphrase's id. One that a crawl has deleted meanwhile is passed over."""
        for chunk in chunks(sorted(rows), 20_000):
            with self.store.writing() as connection:
                in_range = round_trips.c.id.between(chunk[0][0], chunk[-1][0])
                alive = set(connection.scalars(select(round_trips.c.id).where(in_range)).all())
                if replace:
                    connection.execute(delete(table).where(table.c.round_trip_id.in_([row[0] for row in chunk])))
                insert_new(connection, table, table.c.keys(), [row for row in chunk if row[0] in alive])

    def still_to_crawl(self, wanted: RouteFilter | None = None) -> int:
        with self.store.reading() as connection:
            asked = [each for each in list_requests(connection, self.corpus) if not wanted or wanted(each.route)]
            return sum(each.left for each in measure_progress(connection, asked))


def load_dataset(
    store: Store, corpus: Corpus, wanted: RouteFilter | None = None, utterance_ids: Collection[int] | None = None
) -> Dataset:
    with store.reading() as connection:
        last_id = connection.scalar(select(func.max(round_trips.c.id))) or 0
        originals = read_utterances(connection, corpus, utterance_ids)
        named = sorted((Route(*row[1:]), row[0]) for row in connection.execute(select(routes)))
    query = select(
        *round_trips.c["id", "utterance_id", "route_id"],
        utterances.c.text_id,
        round_trips.c.paraphrase_id,
        func.coalesce(round_trips.c.pivot_text_id, 0),
    ).join(utterances)
    # "+ 0" keeps the planner on the range of ids, instead of walking the whole corpus for each range.
    query = query.where(utterances.c.corpus_id + 0 == corpus.id)
    pages: list[ColumnElement[bool]]
    if utterance_ids is None:
        ranges = range(0, last_id, _ROWS_PER_TRANSACTION)
        pages = [round_trips.c.id.between(start + 1, min(start + _ROWS_PER_TRANSACTION, last_id)) for start in ranges]
    else:
        pages = [round_trips.c.utterance_id.in_(utterance_ids) & (round_trips.c.id <= last_id)]
    parts = [np.zeros(0, np.int64)]
    for page in pages:
        with store.reading() as connection:
            parts.append(np.fromiter(chain.from_iterable(connection.execute(query.where(page)).all()), np.int64))
    table = np.concatenate(parts).reshape(-1, 6)
    present = set(np.unique(table[:, 2]).tolist())
    named = [(route, route_id) for route, route_id in named if route_id in present and (not wanted or wanted(route))]
    table[:, 1] = _positions(table[:, 1], list(originals))
    table[:, 2] = _positions(table[:, 2], [route_id for _, route_id in named])
    table = table[(table[:, 1] >= 0) & (table[:, 2] >= 0)]
    table = table[np.lexsort((table[:, 0], table[:, 2], table[:, 1]))]
    columns = np.ascontiguousarray(table.T)
    return Dataset(store, corpus, list(originals.values()), list(originals), [route for route, _ in named], *columns)


def _positions(ids: Indices, known: list[int]) -> Indices:
    """-1 for an id that is not known."""
    lookup = np.full(max(int(ids.max(initial=0)), *known, 0) + 1, -1)
    lookup[known] = np.arange(len(known))
    return lookup[ids]

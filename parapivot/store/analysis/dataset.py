"""A corpus, and its paraphrases as arrays of ids, read in short transactions so that a crawl can go on."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, func, select

from parapivot.basics.arrays import Indices, in_parts
from parapivot.basics.records import Route, Utterance
from parapivot.store.analysis.decisions import settled_originals
from parapivot.store.bulk import read_columns
from parapivot.store.corpora import Corpus, read_glossary
from parapivot.store.database import Store
from parapivot.store.progress import measure_progress
from parapivot.store.requests import leaves_some_out, list_requests, sampled_for_all
from parapivot.store.schema import CRAWLED, round_trips, routes, utterances
from parapivot.store.settings import idle_sources, read_doubted, read_setting
from parapivot.store.texts import fetch_texts
from parapivot.store.utterances import read_utterances
from parapivot.text.scope import is_out_of_scope
from parapivot.text.wording import plain_form, text_key

ROWS_PER_TRANSACTION = 100_000
_ARRAYS = ("ids", "utterance", "route", "source_id", "paraphrase_id", "pivot_text_id", "is_first")
RouteFilter = Callable[[Route], bool]


class AddedRow(NamedTuple):
    """A paraphrase that joins a dataset in memory only."""

    position: int
    route: Route
    text_id: int
    text: str
    source_id: int = 0
    basis_id: int | None = None


@dataclass(frozen=True)
class Dataset:
    """The arrays have an entry per paraphrase, in the order of utterances and then of routes' names."""

    store: Store
    corpus: Corpus
    utterances: list[Utterance]
    utterance_ids: list[int]
    # The filter that its routes passed.
    wanted: RouteFilter | None
    routes: list[Route]
    ids: Indices
    # Positions in `utterances` and `routes`.
    utterance: Indices
    route: Indices
    # Ids in the store's `texts`; 0 where there is no pivot text. A row made from a paraphrase has that instead.
    source_id: Indices
    paraphrase_id: Indices
    pivot_text_id: Indices
    # False for an engine's second candidate and on.
    is_first: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def paraphrases(self) -> list[str]:
        """All in memory. What must work at any size reads them through `read`."""
        return self.read(np.arange(len(self)))

    def read(self, rows: Indices) -> list[str]:
        """These rows' paraphrases."""
        return list(map(self.fetch(self.paraphrase_id[rows]).__getitem__, self.paraphrase_id[rows].tolist()))

    @cached_property
    def forms(self) -> Indices:
        """`form_key` of each paraphrase."""
        keys = (form_key(text) for rows in in_parts(np.arange(len(self))) for text in self.read(rows))
        return np.fromiter(keys, np.int64, len(self))

    @cached_property
    def utterance_forms(self) -> Indices:
        return np.fromiter((form_key(each.text) for each in self.utterances), np.int64, len(self.utterances))

    @cached_property
    def sample(self) -> set[int] | None:
        """If `run` took some of the routes only where it needed them: the ids of the utterances that took them all."""
        with self.store.reading() as connection:
            asked = list_requests(connection, self.corpus, forgotten=True)
            partial = [each for each in asked if each.route in self.routes and leaves_some_out(connection, each)]
            if not partial:
                return None
            training = (
                key for key, each in zip(self.utterance_ids, self.utterances, strict=True) if each.split == "train"
            )
            return sampled_for_all(connection, partial).intersection(training)

    @cached_property
    def comparable(self) -> Indices:
        """The rows by which routes can be compared fairly."""
        if self.sample is None:
            return np.flatnonzero(self.is_first)
        return np.flatnonzero(self.is_first & np.isin(self.utterance_ids, list(self.sample))[self.utterance])

    def with_rows(self, rows: Sequence[AddedRow]) -> "Dataset":
        """The new rows stand at the end, and have the id 0."""
        routes = list(dict.fromkeys([*self.routes, *(row.route for row in rows)]))
        columns = {
            "utterance": [row.position for row in rows],
            "route": [routes.index(row.route) for row in rows],
            "source_id": [row.source_id for row in rows],
            "paraphrase_id": [row.text_id for row in rows],
            "pivot_text_id": [row.basis_id or 0 for row in rows],
        }
        arrays: dict[str, Any] = {name: getattr(self, name) for name in _ARRAYS}
        arrays = {
            name: np.append(old, np.array(columns.get(name, [0] * len(rows)), old.dtype))
            for name, old in arrays.items()
        }
        longer = replace(self, routes=routes, **arrays)
        forms = np.append(self.forms, np.array([form_key(row.text) for row in rows], np.int64))
        vars(longer).update(forms=forms, utterance_forms=self.utterance_forms, sample=self.sample, doubted=self.doubted)
        return longer

    def glossary(self) -> list[str]:
        with self.store.reading() as connection:
            return read_glossary(connection, self.corpus)

    @cached_property
    def out_of_scope(self) -> frozenset[str]:
        return out_of_scope_labels(self.store, self.corpus, self.utterances)

    @cached_property
    def doubted(self) -> list[int]:
        """The positions of the utterances whose labels `run` doubted, and that nobody has confirmed or changed."""
        with self.store.reading() as connection:
            doubts = read_doubted(connection, self.corpus)
        settled = settled_originals(self.store, self.corpus) if doubts else set()
        rows = enumerate(zip(self.utterance_ids, self.utterances, strict=True))
        return [at for at, (key, each) in rows if doubts.get(key) == each.labels and each.text not in settled]

    def only(self, positions: Sequence[int]) -> "Dataset":
        """Every utterance, but only these ones' paraphrases."""
        rows = np.isin(self.utterance, positions)
        return replace(self, **{name: getattr(self, name)[rows] for name in _ARRAYS})

    def fetch(self, text_ids: Indices) -> dict[int, str]:
        with self.store.reading() as connection:
            return fetch_texts(connection, np.unique(text_ids).tolist())

    def still_to_crawl(self) -> int:
        wanted = self.wanted
        with self.store.reading() as connection:
            asked = [each for each in list_requests(connection, self.corpus) if not wanted or wanted(each.route)]
            return sum(each.left for each in measure_progress(connection, asked))


def out_of_scope_labels(store: Store, corpus: Corpus, rows: Iterable[Utterance]) -> frozenset[str]:
    """The labels, in either split, that stand for no intent."""
    with store.reading() as connection:
        named = read_setting(connection, corpus, "out_of_scope")
    return frozenset(label for label in {one for each in rows for one in each.labels} if is_out_of_scope(label, named))


def form_key(text: str) -> int:
    """Equal for texts that differ only in case, punctuation and spacing."""
    return text_key(plain_form(text))


def load_dataset(
    store: Store,
    corpus: Corpus,
    wanted: RouteFilter | None = None,
    utterance_ids: Collection[int] | None = None,
    pivots: Collection[str] = (),
) -> Dataset:
    """A free source that the corpus has not turned on is left out, unless it is among `pivots`."""
    with store.reading() as connection:
        idle = idle_sources(connection, corpus, pivots)
        last_id = connection.scalar(select(func.max(round_trips.c.id))) or 0
        originals = read_utterances(connection, corpus, utterance_ids)
        named = sorted((Route(*row[1:]), row[0]) for row in connection.execute(select(routes)) if row.pivot not in idle)
    query = select(
        *round_trips.c["id", "utterance_id", "route_id"],
        utterances.c.text_id,
        round_trips.c.paraphrase_id,
        func.coalesce(round_trips.c.pivot_text_id, 0).label("pivot_text_id"),
        round_trips.c.variant,
    ).join(utterances)
    # "+ 0" keeps the planner on the range of ids, instead of walking the whole corpus for each range.
    query = query.where(utterances.c.corpus_id + 0 == corpus.id)
    pages: list[ColumnElement[bool]]
    if utterance_ids is None:
        ranges = range(0, last_id, ROWS_PER_TRANSACTION)
        pages = [round_trips.c.id.between(start + 1, min(start + ROWS_PER_TRANSACTION, last_id)) for start in ranges]
    else:
        pages = [round_trips.c.utterance_id.in_(utterance_ids) & (round_trips.c.id <= last_id)]
    parts = [np.zeros((7, 0), np.int64)]
    for page in pages:
        with store.reading() as connection:
            parts.append(np.array(read_columns(connection, query.where(page)), np.int64))
    columns = [np.concatenate([part[index] for part in parts]) for index in range(7)]
    del parts
    present = set(np.flatnonzero(np.bincount(columns[2])).tolist())
    named = [(route, route_id) for route, route_id in named if route_id in present and (not wanted or wanted(route))]
    columns[1] = _positions(columns[1], list(originals))
    columns[2] = _positions(columns[2], [route_id for _, route_id in named])
    order = np.lexsort((columns[0], columns[1] * len(named) + columns[2]))
    order = order[((columns[1] >= 0) & (columns[2] >= 0))[order]]
    for index, column in enumerate(columns):
        columns[index] = column[order]
    ids, utterance, route, source_id, paraphrase_id, pivot_text_id, variant = columns
    arrays = ids, utterance, route, source_id, paraphrase_id, pivot_text_id, variant >= CRAWLED
    return Dataset(
        store, corpus, list(originals.values()), list(originals), wanted, [each for each, _ in named], *arrays
    )


def _positions(ids: Indices, known: list[int]) -> Indices:
    """-1 for an id that is not known."""
    lookup = np.full(max(int(ids.max(initial=0)), *known, 0) + 1, -1)
    lookup[known] = np.arange(len(known))
    return lookup[ids]

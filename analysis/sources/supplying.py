"""Keeping the stored rows of the sources that depend on the training set in step with that set."""

import hashlib
from collections.abc import Collection, Mapping

from parapivot.analysis.sources import SOURCES
from parapivot.analysis.sources.base import Scene, Supplier
from parapivot.basics.records import OnProgress, Route
from parapivot.store.analysis.dataset import RouteFilter
from parapivot.store.analysis.findings import read_searches, save_search
from parapivot.store.analysis.labels import as_relabelled
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.settings import idle_sources
from parapivot.store.utterances import read_utterances
from parapivot.text.wording import plain_form


def open_suppliers(scene: Scene, pivots: Collection[str] | None = None) -> Mapping[Route, Supplier]:
    """With `pivots`, only those sources are asked."""
    asked = (source for source in SOURCES if source.depends_on_fold and (pivots is None or source.pivot in pivots))
    return {route: supplier for source in asked for route, supplier in source.suppliers(scene).items()}


def update_findings(
    store: Store,
    corpus: Corpus,
    model: str | None,
    on_progress: OnProgress,
    wanted: RouteFilter | None = None,
    pivots: Collection[str] = (),
) -> None:
    """A free source that the corpus has not turned on is passed over, unless it is among `pivots`."""
    with store.reading() as connection:
        by_id = read_utterances(connection, corpus)
        active = {source.pivot for source in SOURCES if source.depends_on_fold} - idle_sources(
            connection, corpus, pivots
        )
    utterances, stored = as_relabelled(store, corpus, list(by_id.values())), read_searches(store, corpus)
    suppliers = open_suppliers(Scene(store, corpus, utterances, model, on_progress), active)
    for route in stored.keys() - suppliers.keys():
        if route.pivot in active:
            save_search(store, corpus, route, None, [], [])
    if not (routes := list(filter(wanted, suppliers))):
        return
    rows = repr(
        [(key, each.text, each.labels, each.entities, each.split) for key, each in zip(by_id, utterances, strict=True)]
    )
    tested = {plain_form(each.text) for each in utterances if each.split == "test"}
    train = [position for position, each in enumerate(utterances) if plain_form(each.text) not in tested]
    for route in routes:
        digest = hashlib.sha256(f"{suppliers[route].digest} {model} {rows}".encode()).hexdigest()
        if digest != stored.get(route):
            save_search(store, corpus, route, digest, suppliers[route].find(train, tested), list(by_id))

"""Rows that another store generated, and that came to this one in an exported file."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, exists, select

from parapivot.basics.records import FOUND, NO_ENGINE, VALUES, Entity, Route
from parapivot.store.corpora import Corpus
from parapivot.store.round_trips import INHERITED
from parapivot.store.schema import CRAWLED, findings, round_trips, routes, utterances
from parapivot.store.utterances import is_live

# A search replaces every row on its route, so inherited rows of such a source stand on a route beside it.
_EARLIER_EXPORT = "earlier-export"
# Another store's checks have passed these rows, and this one has no doubt to weigh.
_SCORE = 1.0
# Naming the routes lets the query follow their index.
_IS_INHERITED = round_trips.c.route_id.in_(select(routes.alias().c.id)) & (round_trips.c.variant >= INHERITED)


class InheritedRow(NamedTuple):
    id: int
    utterance_id: int
    text_id: int
    pivot: str
    labels: list[str]


def route_in_store(route: Route) -> Route:
    return Route(_EARLIER_EXPORT, route.pivot, _EARLIER_EXPORT) if route.pivot in (FOUND, VALUES) else route


def route_in_file(route: Route) -> Route:
    return Route(NO_ENGINE, route.pivot, NO_ENGINE) if route.forward_engine == _EARLIER_EXPORT else route


def read_inherited(connection: Connection, corpus: Corpus) -> list[InheritedRow]:
    query = select(*round_trips.c["id", "utterance_id", "paraphrase_id"], routes.c.pivot, utterances.c.labels)
    # "+ 0" keeps the planner from walking the whole corpus.
    query = query.select_from(round_trips.join(routes).join(utterances)).where(utterances.c.corpus_id + 0 == corpus.id)
    return list(map(InheritedRow._make, connection.execute(query.where(_IS_INHERITED))))


def pass_unsearched(connection: Connection, entities_by_row: Mapping[int, tuple[Entity, ...]]) -> None:
    """No source will check these rows again, since what they were made from is not in this store."""
    rows = [
        {"round_trip_id": key, "score": _SCORE, "entities": [each.to_json() for each in entities] or None}
        for key, entities in entities_by_row.items()
    ]
    if rows:
        connection.execute(findings.insert(), rows)


def written_for_elsewhere(connection: Connection, corpus: Corpus, route_id: int) -> set[int]:
    """The utterances whose labels another store has paid this route to write for, less those that this one has."""
    own = select(*utterances.c["id", "labels"]).where(utterances.c.corpus_id == corpus.id, is_live())
    has_row = exists().where(round_trips.c.route_id == route_id, round_trips.c.utterance_id == utterances.c.id)
    owners = select(round_trips.c.utterance_id).where(round_trips.c.route_id == route_id, _IS_INHERITED)
    if not (served := {tuple(row.labels) for row in connection.execute(own.where(utterances.c.id.in_(owners)))}):
        return set()
    unsent = own.where(utterances.c.brief_id.is_not(None), ~has_row.where(round_trips.c.variant <= CRAWLED))
    return {row.id for row in connection.execute(unsent) if tuple(row.labels) in served}

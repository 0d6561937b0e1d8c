"""Deleting all that one engine has returned, so that a crawl makes it again."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select

from parapivot.store.removal import refuse_during_a_crawl
from parapivot.store.requests import CANDIDATE_MARK, IdentityOf
from parapivot.store.round_trips import delete_round_trips
from parapivot.store.schema import (
    CRAWLED,
    directions,
    failures,
    hops,
    requests,
    round_trips,
    routes,
    utterances,
)


@dataclass(frozen=True)
class Discard:
    engine: str
    hops: int
    paraphrases: int


def _directions_of(connection: Connection, engine: str, identity_of: IdentityOf) -> list[int]:
    rows = connection.execute(select(directions))
    return [
        key
        for key, identity, source, target in rows
        if identity.partition(CANDIDATE_MARK)[0] == identity_of(engine, (source, target))
    ]


def _follows_from(engine: str, direction_ids: list[int]) -> ColumnElement[bool]:
    """Of a paraphrase. Where an older release has deleted its request, only its route's names can tell."""
    its_request = exists().where(
        utterances.c.id == round_trips.c.utterance_id,
        requests.c.corpus_id == utterances.c.corpus_id,
        requests.c.route_id == round_trips.c.route_id,
    )
    by_request = its_request.where(requests.c.forward_id.in_(direction_ids) | requests.c.back_id.in_(direction_ids))
    named = select(routes.c.id).where((routes.c.forward_engine == engine) | (routes.c.back_engine == engine))
    return (round_trips.c.variant <= CRAWLED) & (by_request | (round_trips.c.route_id.in_(named) & ~its_request))


def plan_discard(connection: Connection, engine: str, identity_of: IdentityOf) -> Discard:
    own = _directions_of(connection, engine, identity_of)
    counts = (
        connection.execute(select(func.count()).select_from(table).where(which)).scalar_one()
        for table, which in ((hops, hops.c.direction_id.in_(own)), (round_trips, _follows_from(engine, own)))
    )
    return Discard(engine, *counts)


def discard_hops(connection: Connection, engine: str, identity_of: IdentityOf) -> None:
    refuse_during_a_crawl(connection)
    own = _directions_of(connection, engine, identity_of)
    delete_round_trips(connection, _follows_from(engine, own))
    for table in (hops, failures):
        connection.execute(delete(table).where(table.c.direction_id.in_(own)))

"""The rows that sources have worked out from a corpus's whole training split, and their scores."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, select

from parapivot.basics.chunks import chunks
from parapivot.basics.records import Entity, Route
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store, find_or_add
from parapivot.store.round_trips import add_round_trips, delete_round_trips
from parapivot.store.schema import findings, round_trips, routes, searches, utterances


class Finding(NamedTuple):
    # Of its source, among the corpus's utterances.
    position: int
    text_id: int
    text: str
    score: float
    # Why it waits for a person, if it does.
    reason: str | None
    entities: tuple[Entity, ...] = ()
    # The id of the paraphrase's text that it was made from, if any. It is chosen only where that paraphrase is.
    basis_id: int | None = None


def read_searches(store: Store, corpus: Corpus) -> dict[Route, str]:
    query = (
        select(searches.c.digest, *routes.c[1:]).join_from(searches, routes).where(searches.c.corpus_id == corpus.id)
    )
    with store.reading() as connection:
        return {Route(*route): digest for digest, *route in connection.execute(query)}


def save_search(
    store: Store,
    corpus: Corpus,
    route: Route,
    digest: str | None,
    found: Sequence[Finding],
    utterance_ids: Sequence[int],
) -> None:
    """This replaces the route's earlier findings. The pairs that stay keep their rows and their other scores."""
    wanted = {(utterance_ids[each.position], each.text_id): each for each in found}
    with store.writing() as connection:
        route_id = find_or_add(connection, routes, **route._asdict())
        stored = (
            select(*round_trips.c["id", "utterance_id", "paraphrase_id", "variant"])
            .join(utterances)
            .where(utterances.c.corpus_id == corpus.id, round_trips.c.route_id == route_id)
        )
        before, last_variant = connection.execute(stored).all(), defaultdict[int, int](int)
        for chunk in chunks((row.id for row in before if row[1:3] not in wanted), 5000):
            delete_round_trips(connection, round_trips.c.id.in_(chunk))
        for _, key, _, variant in before:
            last_variant[key] = max(variant, last_variant[key])
        had, new = {row[1:3] for row in before}, []
        for key, text_id in (pair for pair in wanted if pair not in had):
            last_variant[key] += 1
            new.append((key, route_id, last_variant[key], None, text_id))
        add_round_trips(connection, *zip(*new, strict=True))
        own = stored.with_only_columns(round_trips.c.id)
        connection.execute(delete(findings).where(findings.c.round_trip_id.in_(own)))
        rows = [
            {"round_trip_id": row_id, "score": each.score, "reason": each.reason}
            | {"entities": [entity.to_json() for entity in each.entities] or None}
            for row_id, key, text_id, _ in connection.execute(stored)
            for each in [wanted[key, text_id]]
        ]
        if rows:
            connection.execute(findings.insert(), rows)
        search = {"corpus_id": corpus.id, "route_id": route_id}
        connection.execute(delete(searches).filter_by(**search))
        if digest:
            connection.execute(searches.insert().values(**search, digest=digest))

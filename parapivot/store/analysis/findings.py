"""The rows that sources have worked out from a corpus's whole training split, and their scores."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, select

from parapivot.basics.chunks import chunks
from parapivot.basics.records import WRITTEN, Entity, Route
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store, find_or_add
from parapivot.store.round_trips import add_round_trips, delete_round_trips
from parapivot.store.schema import findings, round_trips, routes, searches, texts, utterances
from parapivot.store.texts import fetch_texts
from parapivot.store.utterances import is_live, live_positions
from parapivot.text.briefs import Brief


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


class WrittenText(NamedTuple):
    row_id: int
    # Of the utterance that its prompt showed, among the corpus's utterances.
    position: int
    text_id: int
    text: str
    # None for one that was imported.
    brief: Brief | None


def read_written(store: Store, corpus: Corpus) -> dict[Route, list[WrittenText]]:
    own = round_trips.c
    with store.reading() as connection:
        named = {key: Route(*route) for key, *route in connection.execute(select(routes).filter_by(pivot=WRITTEN))}
        query = select(
            own.route_id, own.id, own.utterance_id, own.paraphrase_id, texts.c.text, utterances.c.brief_id
        ).select_from(round_trips)
        query = query.join(utterances).join(texts, texts.c.id == own.paraphrase_id).order_by(own.id)
        query = query.where(own.route_id.in_(named), utterances.c.corpus_id == corpus.id, is_live())
        rows = connection.execute(query).all() if named else []
        briefs = fetch_texts(connection, {row.brief_id for row in rows} - {None})
        positions = live_positions(connection, corpus) if rows else {}
    written = defaultdict(list)
    for route_id, row_id, key, text_id, text, brief_id in rows:
        brief = Brief.parse(briefs[brief_id]) if brief_id else None
        written[named[route_id]].append(WrittenText(row_id, positions[key], text_id, text, brief))
    return written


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
    wanted: dict[tuple[Any, ...], Finding] = {
        (utterance_ids[each.position], each.text_id, each.basis_id): each for each in found
    }
    with store.writing() as connection:
        route_id = find_or_add(connection, routes, **route._asdict())
        stored = (
            select(*round_trips.c["id", "utterance_id", "paraphrase_id", "pivot_text_id", "variant"])
            .join(utterances)
            .where(utterances.c.corpus_id == corpus.id, round_trips.c.route_id == route_id)
        )
        if not route.is_crawled:
            _replace_rows(connection, route_id, connection.execute(stored).all(), wanted.keys())
        own = stored.with_only_columns(round_trips.c.id)
        connection.execute(delete(findings).where(findings.c.round_trip_id.in_(own)))
        rows = [
            {"round_trip_id": row_id, "score": each.score, "reason": each.reason}
            | {"entities": [entity.to_json() for entity in each.entities] or None}
            for row_id, *key, _ in connection.execute(stored)
            if (each := wanted.get(tuple(key)))
        ]
        if rows:
            connection.execute(findings.insert(), rows)
        search = {"corpus_id": corpus.id, "route_id": route_id}
        connection.execute(delete(searches).filter_by(**search))
        if digest:
            connection.execute(searches.insert().values(**search, digest=digest))


def _replace_rows(
    connection: Connection, route_id: int, before: Sequence[Row[Any]], wanted: Collection[tuple[Any, ...]]
) -> None:
    for chunk in chunks((row.id for row in before if row[1:4] not in wanted), 5000):
        delete_round_trips(connection, round_trips.c.id.in_(chunk))
    last_variant = defaultdict[int, int](int)
    for row in before:
        last_variant[row.utterance_id] = max(row.variant, last_variant[row.utterance_id])
    had, new = {row[1:4] for row in before}, []
    for key, text_id, basis_id in (each for each in wanted if each not in had):
        last_variant[key] += 1
        new.append((key, route_id, last_variant[key], basis_id, text_id))
    add_round_trips(connection, *zip(*new, strict=True))

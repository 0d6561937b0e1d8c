"""Writing and removing paraphrases."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select

from parapivot.basics.records import RoundTrip, Route
from parapivot.store.bulk import Among, insert_columns
from parapivot.store.database import find_or_add
from parapivot.store.schema import CRAWLED, DERIVED, round_trips, routes, texts, utterances

_COLUMNS = ("utterance_id", "route_id", "variant", "pivot_text_id", "paraphrase_id")
# The variants of rows that came in another store's export start here, far above those of imported paraphrases.
INHERITED = 1_000_000


def add_round_trips(connection: Connection, *columns: Sequence[Any]) -> None:
    """Columns of utterance id, route id, variant, pivot text id and paraphrase id."""
    insert_columns(connection, round_trips, _COLUMNS, columns)


def forget_scores(connection: Connection, which: ColumnElement[bool]) -> None:
    for table in DERIVED:
        connection.execute(delete(table).where(table.c.round_trip_id.in_(select(round_trips.c.id).where(which))))


def delete_round_trips(connection: Connection, which: ColumnElement[bool]) -> None:
    forget_scores(connection, which)
    connection.execute(delete(round_trips).where(which))


def delete_rows(connection: Connection, ids: Sequence[int]) -> None:
    delete_round_trips(connection, round_trips.c.id.in_(ids))


def add_made_elsewhere(
    connection: Connection,
    trips: Sequence[tuple[int, RoundTrip]],
    text_ids: dict[str, int],
    first_variant: int = CRAWLED + 1,
) -> int:
    """Store each (utterance id, round trip) that is not there yet, and return how many those were."""
    route_ids = {
        route: find_or_add(connection, routes, **route._asdict())
        for route in dict.fromkeys(trip.route for _, trip in trips)
    }
    stored: Counter[tuple[int, int, int]] = Counter()
    last_variant: dict[tuple[int, int], int] = defaultdict(lambda: first_variant - 1)
    for utterance_id, route_id, variant, paraphrase_id in connection.execute(
        select(*round_trips.c["utterance_id", "route_id", "variant", "paraphrase_id"]).where(
            round_trips.c.route_id.in_(route_ids.values())
        )
    ):
        stored[utterance_id, route_id, paraphrase_id] += 1
        if (variant >= INHERITED) == (first_variant >= INHERITED):
            last_variant[utterance_id, route_id] = max(variant, last_variant[utterance_id, route_id])
    rows = []
    for utterance_id, trip in trips:
        key, paraphrase_id = (utterance_id, route_ids[trip.route]), text_ids[trip.paraphrase]
        stored[*key, paraphrase_id] -= 1
        if stored[*key, paraphrase_id] < 0:
            last_variant[key] += 1
            pivot_text_id = None if trip.pivot_text is None else text_ids[trip.pivot_text]
            rows.append((*key, last_variant[key], pivot_text_id, paraphrase_id))
    add_round_trips(connection, *zip(*rows, strict=True))
    return len(rows)


def texts_made_from(connection: Connection, utterance_ids: Iterable[int]) -> Iterable[tuple[int, str]]:
    """Each of these utterances with the text of each row that stands under it."""
    query = select(round_trips.c.utterance_id, texts.c.text).join(texts, texts.c.id == round_trips.c.paraphrase_id)
    return zip(*Among(query, round_trips.c.utterance_id).read(connection, utterance_ids), strict=True)


def stored_routes(connection: Connection, corpus_id: int) -> set[Route]:
    """Those along which the corpus has a row."""
    own = select(round_trips.c.id).join(utterances).where(utterances.c.corpus_id == corpus_id)
    query = select(*routes.c[1:]).where(own.where(round_trips.c.route_id == routes.c.id).exists())
    return {Route(*row) for row in connection.execute(query)}


def routes_taken(connection: Connection, text_ids: Iterable[int]) -> set[tuple[int, str]]:
    """Each of these utterance texts with each route along which it has a paraphrase, in any corpus."""
    query = select(utterances.c.text_id, *routes.c[1:]).select_from(round_trips.join(utterances).join(routes))
    columns = Among(query, utterances.c.text_id).read(connection, text_ids)
    return {(text_id, str(Route(*route))) for text_id, *route in zip(*columns, strict=True)}

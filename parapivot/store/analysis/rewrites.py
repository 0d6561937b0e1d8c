"""Storing the paraphrases that analysis makes itself."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select

from parapivot.basics.chunks import chunks
from parapivot.basics.records import Route
from parapivot.store.database import Store, find_or_add
from parapivot.store.round_trips import add_round_trips, delete_round_trips
from parapivot.store.schema import round_trips, routes
from parapivot.store.texts import intern_texts


def replace_rewrites(store: Store, route: Route, by_utterance: Mapping[int, Sequence[str]]) -> None:
    """In place of these utterances' earlier ones on the route. Those that stay keep their scores."""
    with store.writing() as connection:
        route_id = find_or_add(connection, routes, **route._asdict())
        text_ids = intern_texts(connection, (text for own in by_utterance.values() for text in own))
        rows = [
            (key, route_id, variant, None, text_ids[text])
            for key, own in by_utterance.items()
            for variant, text in enumerate(own, start=1)
        ]
        stored = select(round_trips).where(
            round_trips.c.route_id == route_id, round_trips.c.utterance_id.in_(by_utterance)
        )
        wanted = set(rows)
        for outdated in chunks([row.id for row in connection.execute(stored) if row[1:] not in wanted], 5000):
            delete_round_trips(connection, round_trips.c.id.in_(outdated))
        add_round_trips(connection, *zip(*rows, strict=True))

"""The paraphrases found for a corpus's whole training split, and their scores."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, select

from parapivot.crawler.chunks import chunks
from parapivot.crawler.records import FOUND_ROUTE
from parapivot.crawler.store.bulk import insert_new
from parapivot.crawler.store.corpora import Corpus
from parapivot.crawler.store.database import Store, find_or_add
from parapivot.crawler.store.round_trips import add_round_trips, delete_round_trips
from parapivot.crawler.store.schema import findings, round_trips, routes, searches, utterances


class Finding(NamedTuple):
    # Of its source, among the corpus's utterances.
    position: int
    text_id: int
    text: str
    score: float
    # Why it waits for a person, if it does.
    reason: str | None


def latest_search(store: Store, corpus: Corpus) -> str | None:
    with store.reading() as connection:
        digest: str | None = connection.scalar(select(searches.c.digest).filter_by(corpus_id=corpus.id))
    return digest


def save_search(
    store: Store, corpus: Corpus, digest: str | None, found: Sequence[Finding], utterance_ids: Sequence[int]
) -> None:
    """In place of the earlier one. The pairs that stay keep their rows, and with them their other scores."""
    wanted = {(utterance_ids[each.position], each.text_id): each for each in found}
    with store.writing() as connection:
        route_id = find_or_add(connection, routes, **FOUND_ROUTE._asdict())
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
        scores = [(row_id, *wanted[key, text_id][-2:]) for row_id, key, text_id, _ in connection.execute(stored)]
        insert_new(connection, findings, findings.c.keys(), scores)
        connection.execute(delete(searches).filter_by(corpus_id=corpus.id))
        if digest:
            connection.execute(searches.insert().values(corpus_id=corpus.id, digest=digest))

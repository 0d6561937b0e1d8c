"""The utterances that `run` picked for each route, and those that it is done with."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, delete, select

from parapivot.basics.chunks import chunks
from parapivot.basics.records import Route
from parapivot.store.bulk import insert_new
from parapivot.store.corpora import Corpus
from parapivot.store.database import find_or_add
from parapivot.store.schema import picks, round_trips, routes, utterances
from parapivot.store.settings import read_doubted, read_setting, save_setting
from parapivot.store.utterances import is_live


@dataclass(frozen=True)
class Standing:
    """What `run` remembers, so that a change to one utterance never has it buy more for the others."""

    # Digests of the routes and options: those of the last run that began to buy, and of the last that finished.
    begun: str = ""
    finished: str = ""
    # For each utterance that the finished run was done with: its id, the id of the text that engines get for it,
    # and how many of its paraphrases people had turned down.
    settled: list[list[int]] = field(default_factory=list)


def read_standing(connection: Connection, corpus: Corpus) -> Standing:
    return Standing(**read_setting(connection, corpus, "thrift") or {})


def save_standing(connection: Connection, corpus: Corpus, standing: Standing) -> None:
    save_setting(connection, corpus, "thrift", vars(standing))


def sendable(connection: Connection, corpus: Corpus) -> dict[int, int]:
    """Returns the training utterances that a crawl may send: by each one's id, that of the text that engines get."""
    query = select(*utterances.c["id", "sent_id"]).filter_by(corpus_id=corpus.id, split="train")
    doubted = read_doubted(connection, corpus)
    rows = connection.execute(query.where(is_live(), utterances.c.sent_id.is_not(None)))
    return {key: sent_id for key, sent_id in rows if key not in doubted}


def _of_corpus(corpus: Corpus) -> ColumnElement[bool]:
    return picks.c.utterance_id.in_(select(utterances.c.id).filter_by(corpus_id=corpus.id))


def read_picks(connection: Connection, corpus: Corpus) -> dict[Route, dict[int, bool]]:
    """Returns, for each route and by utterance id, whether the utterance was picked as one of the sample."""
    named = {row[0]: Route(*row[1:]) for row in connection.execute(select(routes))}
    found = defaultdict[Route, dict[int, bool]](dict)
    for route_id, key, in_sample in connection.execute(select(picks).where(_of_corpus(corpus))):
        found[named[route_id]][key] = in_sample
    return found


def add_picks(connection: Connection, route: Route, utterance_ids: Sequence[int], in_sample: bool) -> None:
    route_id = find_or_add(connection, routes, **route._asdict())
    if in_sample:
        for chunk in chunks(utterance_ids, 5000):
            connection.execute(delete(picks).where(picks.c.route_id == route_id, picks.c.utterance_id.in_(chunk)))
    insert_new(connection, picks, picks.c.keys(), [(route_id, key, in_sample) for key in utterance_ids])


def restore_picks(connection: Connection, corpus: Corpus, earlier: dict[Route, dict[int, bool]]) -> None:
    """`earlier` is what `read_picks` gave."""
    connection.execute(delete(picks).where(_of_corpus(corpus)))
    for route, own in earlier.items():
        route_id = find_or_add(connection, routes, **route._asdict())
        insert_new(connection, picks, picks.c.keys(), [(route_id, *each) for each in own.items()])


def drop_unbought_picks(connection: Connection, corpus: Corpus, among: Iterable[Route]) -> None:
    """What an earlier run wanted and did not get, a run with other options may not need."""
    bought = select(round_trips.c.id).filter_by(route_id=picks.c.route_id, utterance_id=picks.c.utterance_id).exists()
    for route in among:
        route_id = select(routes.c.id).filter_by(**route._asdict()).scalar_subquery()
        connection.execute(delete(picks).where(picks.c.route_id == route_id, _of_corpus(corpus), ~bought))

"""Rewrites of a whole corpus, stored as one more route."""

from dataclasses import dataclass

from sqlalchemy import select

from analysis.dataset import OWN_PHRASES, PHRASES
from analysis.meaning.cache import OnProgress
from analysis.phrases.corpora import was_mined_from
from analysis.phrases.rewriting import Rewriter
from crawler.chunks import chunks
from crawler.errors import InputError
from crawler.protection import protect
from crawler.records import Route, Utterance
from crawler.store.corpora import Corpus
from crawler.store.database import find_or_add
from crawler.store.round_trips import add_round_trips, delete_round_trips
from crawler.store.schema import round_trips, routes
from crawler.store.texts import intern_texts
from crawler.store.utterances import read_utterances

# ISO 639's code for several languages.
_SEVERAL = "mul"
_PER_COMMIT = 500


@dataclass(frozen=True)
class Augmented:
    route: Route
    utterances: int
    rewrites: int
    bare: int


def rewrite_corpus(rewriter: Rewriter, corpus: Corpus, top: int, on_progress: OnProgress) -> Augmented:
    """Replaces the route's earlier rewrites of each training utterance. Those that stay keep their scores."""
    store = rewriter.table.store
    with store.reading() as connection:
        everything = read_utterances(connection, corpus)
    route = _choose_route(rewriter, list(everything.values()))
    train = {key: each for key, each in everything.items() if each.split == "train"}
    made = bare = 0
    for index, keys in enumerate(chunks(train, _PER_COMMIT)):
        on_progress("utterances", index * _PER_COMMIT, len(train))
        rewrites = rewriter.rewrite([train[key] for key in keys], top)
        with store.writing() as connection:
            route_id = find_or_add(connection, routes, **route._asdict())
            text_ids = intern_texts(connection, (each.text for own in rewrites for each in own))
            rows = [
                (key, route_id, variant, None, text_ids[each.text])
                for key, own in zip(keys, rewrites, strict=True)
                for variant, each in enumerate(own, start=1)
            ]
            stored = select(round_trips).where(round_trips.c.route_id == route_id, round_trips.c.utterance_id.in_(keys))
            wanted = set(rows)
            for outdated in chunks([row.id for row in connection.execute(stored) if row[1:] not in wanted], 5000):
                delete_round_trips(connection, round_trips.c.id.in_(outdated))
            add_round_trips(connection, *zip(*rows, strict=True))
        made, bare = made + len(rows), bare + sum(not own for own in rewrites)
    return Augmented(route, len(train), made, bare)


def _choose_route(rewriter: Rewriter, utterances: list[Utterance]) -> Route:
    table = rewriter.table

    def mined_from(split: str) -> list[str]:
        own = [each for each in utterances if each.split == split]
        sent = [protected.text for protected in map(protect, own) if protected]
        sentences = set(map(table.tokeniser, {*sent, *(each.text for each in own)}))
        if split == "test":
            sentences -= {table.tokeniser(each.text) for each in utterances if each.split == "train"}
        return [corpus.name for corpus in table.corpora if was_mined_from(table.store, corpus, sentences)]

    if leaking := mined_from("test"):
        raise InputError(f"{leaking[0]} holds this corpus's test utterances. Choose other phrases with --from.")
    pivots = {corpus.pivot for corpus in table.corpora}
    engine = OWN_PHRASES if mined_from("train") else PHRASES
    return Route(engine, pivots.pop() if len(pivots) == 1 else _SEVERAL, engine)

"""What was asked for: (corpus, route) pairs, and the engines' identities behind them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from typing import NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Table, delete, func, select, true, update

from parapivot.basics.records import WRITTEN, Route
from parapivot.store.corpora import IS_LISTED, Corpus
from parapivot.store.database import find_or_add, insert
from parapivot.store.leases import release_directions
from parapivot.store.round_trips import delete_round_trips
from parapivot.store.schema import (
    CRAWLED,
    corpora,
    directions,
    engines,
    picks,
    requests,
    round_trips,
    routes,
    utterances,
)
from parapivot.store.settings import read_doubted

# From an engine's name and a language pair (None: all of them) to its identity.
IdentityOf = Callable[[str, tuple[str, str] | None], str]
_ASKED = select(*requests.c["corpus_id", "route_id", "forward_id", "back_id"]).where(~requests.c.forgotten)
# Each further candidate is a hop in a direction of its own, whose identity is the engine's with this and a number.
CANDIDATE_MARK = " candidate="


class Audience(NamedTuple):
    """The utterances that a request is for."""

    corpus_id: int
    with_test: bool
    # Only those that were picked for this route.
    picked_for: int | None = None
    is_briefed: bool = False
    left_out: tuple[int, ...] = ()

    @property
    def sent(self) -> Column[int]:
        """The column that holds what the first engine gets."""
        return utterances.c.brief_id if self.is_briefed else utterances.c.sent_id


@dataclass(frozen=True)
class Order:
    """One route wanted for one corpus."""

    corpus: Corpus
    route: Route
    with_test: bool = False
    candidates: int = 1
    only_picked: bool = False

    @property
    def legs(self) -> tuple[tuple[str, tuple[str, str]], ...]:
        """The engine and language pair of the forward hop, then of the return hop if there is one."""
        language, route = self.corpus.language, self.route
        there, back = (route.forward_engine, (language, route.pivot)), (route.back_engine, (route.pivot, language))
        return (there,) if route.is_one_hop else (there, back)


@dataclass(frozen=True)
class Request(Order):
    """An order as the store keeps it. A direct route's one direction is both its forward and its back."""

    route_id: int = 0
    forward_id: int = 0
    back_id: int = 0
    # The last hop's directions for the second candidate and on.
    more_ids: tuple[int, ...] = ()
    # The ids of the utterances whose labels are in doubt.
    left_out: tuple[int, ...] = ()
    # In a preview: the paraphrases that it has will be made again, so they do not count as done.
    is_remade: bool = False

    @property
    def audience(self) -> Audience:
        picked_for = self.route_id if self.only_picked else None
        return Audience(self.corpus.id, self.with_test, picked_for, self.route.pivot == WRITTEN, self.left_out)

    @property
    def variants(self) -> list[tuple[int, int]]:
        """For each candidate, its paraphrases' variant and its last hop's direction."""
        return [(CRAWLED - index, direction_id) for index, direction_id in enumerate((self.back_id, *self.more_ids))]


def _further_identities(identity: str, candidates: int) -> list[str]:
    return [f"{identity}{CANDIDATE_MARK}{number}" for number in range(2, candidates + 1)]


def _doubted(connection: Connection, corpus: Corpus) -> tuple[int, ...]:
    return tuple(read_doubted(connection, corpus))


def list_requests(connection: Connection, corpus: Corpus | None = None, forgotten: bool = False) -> list[Request]:
    """With `forgotten`, also those that are no longer crawled."""
    query = (
        select(corpora.c.name, corpora.c.language, *routes.c[1:], requests)
        .select_from(requests.join(corpora).join(routes))
        .where(corpora.c.id == corpus.id if corpus else IS_LISTED, true() if forgotten else ~requests.c.forgotten)
        .order_by(corpora.c.name, routes.c.id)
    )
    by_id = {key: tuple(rest) for key, *rest in connection.execute(select(directions))}
    id_of, found = {direction: key for key, direction in by_id.items()}, []
    doubted = cache(partial(_doubted, connection))
    for row in connection.execute(query).all():
        identity, *pair = by_id[row.back_id]
        more_ids = tuple(id_of[each, *pair] for each in _further_identities(identity, row.candidates))
        own = Corpus(row.corpus_id, row.name, row.language), Route(row.forward_engine, row.pivot, row.back_engine)
        found.append(
            Request(
                *own,
                row.with_test,
                row.candidates,
                row.only_picked,
                row.route_id,
                row.forward_id,
                row.back_id,
                more_ids,
                doubted(own[0]),
            )
        )
    return found


def _resolve(
    connection: Connection, orders: Sequence[Order], identity_of: IdentityOf, id_of: Callable[..., int]
) -> list[tuple[Request, Request | None]]:
    """Each order with the engines as they are now, and as the store has it from before."""
    known = {
        (corpus, request.route): request
        for corpus in {order.corpus for order in orders}
        for request in list_requests(connection, corpus, forgotten=True)
    }

    def direction(identity: str, pair: tuple[str, str]) -> int:
        return id_of(directions, identity=identity, source_language=pair[0], target_language=pair[1])

    resolved, doubted = [], cache(partial(_doubted, connection))
    for order in orders:
        legs = [(identity_of(engine, pair), pair) for engine, pair in order.legs]
        ids = id_of(routes, **order.route._asdict()), direction(*legs[0]), direction(*legs[-1])
        more_ids = tuple(direction(each, legs[-1][1]) for each in _further_identities(legs[-1][0], order.candidates))
        request = Request(
            order.corpus,
            order.route,
            order.with_test,
            order.candidates,
            order.only_picked,
            *ids,
            more_ids,
            doubted(order.corpus),
        )
        resolved.append((request, known.get((order.corpus, order.route))))
    return resolved


def _is_same_work(request: Request, earlier: Request | None) -> bool:
    return earlier is not None and (earlier.forward_id, earlier.back_id) == (request.forward_id, request.back_id)


def preview_orders(
    connection: Connection, orders: Sequence[Order], identity_of: IdentityOf
) -> tuple[list[Request], list[str]]:
    """What `keep_orders` would give, found by reading only, and a notice for each engine that has changed."""
    unused_ids = count(-1, -1)

    @cache
    def id_of(table: Table, **key: str) -> int:
        return connection.scalar(select(table.c.id).filter_by(**key)) or next(unused_ids)

    resolved = _resolve(connection, orders, identity_of, id_of)
    names = {name for order in orders for name, _ in order.legs}
    before = {name: was for name, was in connection.execute(select(engines)) if name in names}
    changes = {name: (was, identity_of(name, None)) for name, was in before.items() if was != identity_of(name, None)}
    for new, old in resolved:
        for (name, pair), direction_id in zip(new.legs, (old.forward_id, old.back_id) if old else (), strict=False):
            was = connection.execute(select(directions.c.identity).filter_by(id=direction_id)).scalar_one()
            if was != identity_of(name, pair):
                changes.setdefault(name, (was, identity_of(name, pair)))
    notices = [
        f"The engine {name} has changed from [{was}] to [{now}], so the paraphrases asked for now are made again. "
        "All others stay, and so do the old translations: changing back costs nothing."
        for name, (was, now) in changes.items()
    ]
    return [replace(new, is_remade=not _is_same_work(new, old)) for new, old in resolved], notices


def keep_orders(connection: Connection, orders: Sequence[Order], identity_of: IdentityOf) -> list[Request]:
    """An order whose engine has changed loses its own paraphrases. No other order does, and no hop is lost."""
    for name in {name for order in orders for name, _ in order.legs}:
        identity = {"identity": identity_of(name, None)}
        added = insert(connection, engines).values(name=name, **identity)
        connection.execute(added.on_conflict_do_update(index_elements=["name"], set_=identity))
    resolved = _resolve(connection, orders, identity_of, cache(partial(find_or_add, connection)))
    for request, earlier in resolved:
        if not _is_same_work(request, earlier):
            delete_round_trips(connection, crawled_for(request))
        # Asking for less than before takes nothing away.
        both = [request, *filter(None, [earlier])]
        values = {
            "forward_id": request.forward_id,
            "back_id": request.back_id,
            "with_test": any(each.with_test for each in both),
            "candidates": max(each.candidates for each in both)
            if _is_same_work(request, earlier)
            else request.candidates,
            "only_picked": all(each.only_picked for each in both),
            "forgotten": False,
        }
        if not values["only_picked"] and (earlier is None or earlier.only_picked):
            own = select(utterances.c.id).filter_by(corpus_id=request.corpus.id)
            connection.execute(delete(picks).where(picks.c.route_id == request.route_id, picks.c.utterance_id.in_(own)))
        connection.execute(
            insert(connection, requests)
            .values(corpus_id=request.corpus.id, route_id=request.route_id, **values)
            .on_conflict_do_update(index_elements=["corpus_id", "route_id"], set_=values)
        )
    return [request for request, _ in resolved]


def crawled_for(request: Request) -> ColumnElement[bool]:
    """The paraphrases that follow from the request's hops."""
    of_corpus = select(utterances.c.id).filter_by(id=round_trips.c.utterance_id, corpus_id=request.corpus.id).exists()
    return (round_trips.c.route_id == request.route_id) & (round_trips.c.variant <= CRAWLED) & of_corpus


def still_asked(connection: Connection, among: Iterable[Request]) -> list[Request]:
    """Another process may have forgotten a request, or changed its engines, since this one started."""
    asked = set(map(tuple, connection.execute(_ASKED)))
    return [each for each in among if (each.corpus.id, each.route_id, each.forward_id, each.back_id) in asked]


def forget_requests(connection: Connection, unwanted: Sequence[Request]) -> None:
    for request in unwanted:
        own = {"corpus_id": request.corpus.id, "route_id": request.route_id}
        connection.execute(
            update(requests).filter_by(**own).values(forgotten=True, with_test=False, candidates=1, only_picked=True)
        )
    needed = {direction for row in connection.execute(_ASKED) for direction in (row.forward_id, row.back_id)}
    release_directions(connection, {each for one in unwanted for each in (one.forward_id, one.back_id)} - needed)


def sampled_for_all(connection: Connection, among: Sequence[Request]) -> set[int]:
    """Returns the utterances that were drawn at random to take every one of these routes."""
    query = select(picks.c.utterance_id).where(
        picks.c.in_sample, picks.c.route_id.in_([each.route_id for each in among])
    )
    return set(connection.scalars(query.group_by(picks.c.utterance_id).having(func.count() == len(among))))


def leaves_some_out(connection: Connection, request: Request) -> bool:
    """Tells whether `run` picked some of the corpus's training utterances for the route, and not all."""
    if not request.only_picked:
        return False
    own = select(utterances.c.id).filter_by(corpus_id=request.corpus.id, retired=False, split="train")
    own = own.where(utterances.c.sent_id.is_not(None), utterances.c.id.not_in(request.left_out))
    is_picked = utterances.c.id.in_(select(picks.c.utterance_id).filter_by(route_id=request.route_id))
    return all(connection.scalar(own.where(which).limit(1)) for which in (is_picked, ~is_picked))

"""What was asked for: (corpus, route) pairs, and the engines' identities behind them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, delete, or_, select, update

from crawler.records import Route
from crawler.store.corpora import IS_LISTED, Corpus
from crawler.store.database import find_or_add, insert
from crawler.store.round_trips import delete_round_trips
from crawler.store.schema import CRAWLED, corpora, directions, engines, requests, round_trips, routes

# From an engine's name and a language pair (None: all of them) to its identity.
IdentityOf = Callable[[str, tuple[str, str] | None], str]


@dataclass(frozen=True)
class Order:
    """One route wanted for one corpus."""

    corpus: Corpus
    route: Route
    with_test: bool = False

    @property
    def legs(self) -> tuple[tuple[str, tuple[str, str]], ...]:
        """The engine and language pair of the forward hop, then of the return hop."""
        language, route = self.corpus.language, self.route
        return (route.forward_engine, (language, route.pivot)), (route.back_engine, (route.pivot, language))


@dataclass(frozen=True)
class Request(Order):
    """An order as the store keeps it."""

    route_id: int = 0
    forward_id: int = 0
    back_id: int = 0


def list_requests(connection: Connection, corpus: Corpus | None = None) -> list[Request]:
    query = (
        select(corpora.c.name, corpora.c.language, *routes.c[1:], requests)
        .select_from(requests.join(corpora).join(routes))
        .order_by(corpora.c.name, routes.c.id)
    )
    query = query.where(corpora.c.id == corpus.id if corpus else IS_LISTED)
    return [
        Request(
            Corpus(row.corpus_id, row.name, row.language),
            Route(row.forward_engine, row.pivot, row.back_engine),
            row.with_test,
            row.route_id,
            row.forward_id,
            row.back_id,
        )
        for row in connection.execute(query)
    ]


def adopt_identities(connection: Connection, names: Iterable[str], identity_of: IdentityOf) -> list[str]:
    """Record who each name is now. A changed name loses its paraphrases, never its hops; returns notices."""
    notices = []
    for name in names:
        identity = identity_of(name, None)
        before = connection.scalar(select(engines.c.identity).where(engines.c.name == name))
        if before is None:
            connection.execute(engines.insert().values(name=name, identity=identity))
        elif before != identity:
            connection.execute(update(engines).where(engines.c.name == name).values(identity=identity))
            _redirect(connection, name, identity_of)
            notices.append(
                f"The engine {name} has changed from [{before}] to [{identity}], so its paraphrases are "
                "made again. The old translations stay stored: changing back costs nothing."
            )
    return notices


def _redirect(connection: Connection, name: str, identity_of: IdentityOf) -> None:
    its_routes = select(routes.c.id).where(or_(routes.c.forward_engine == name, routes.c.back_engine == name))
    delete_round_trips(connection, round_trips.c.route_id.in_(its_routes) & (round_trips.c.variant == CRAWLED))
    for request in list_requests(connection):
        for column, (engine, pair) in zip(("forward_id", "back_id"), request.legs, strict=True):
            if engine == name:
                connection.execute(
                    update(requests)
                    .filter_by(corpus_id=request.corpus.id, route_id=request.route_id)
                    .values({column: _direction_id(connection, identity_of(name, pair), pair)})
                )


def _direction_id(connection: Connection, identity: str, pair: tuple[str, str]) -> int:
    return find_or_add(connection, directions, identity=identity, source_language=pair[0], target_language=pair[1])


def keep_orders(connection: Connection, orders: Iterable[Order], identity_of: IdentityOf) -> list[Request]:
    known = {(request.corpus, request.route): request for request in list_requests(connection)}
    kept = []
    for order in orders:
        earlier = known.get((order.corpus, order.route))
        route_id = earlier.route_id if earlier else find_or_add(connection, routes, **order.route._asdict())
        forward_id, back_id = (
            _direction_id(connection, identity_of(engine, pair), pair) for engine, pair in order.legs
        )
        request = Request(order.corpus, order.route, order.with_test, route_id, forward_id, back_id)
        if request != earlier:
            with_test = order.with_test or bool(earlier and earlier.with_test)
            values = {"forward_id": forward_id, "back_id": back_id, "with_test": with_test}
            connection.execute(
                insert(connection, requests)
                .values(corpus_id=order.corpus.id, route_id=route_id, **values)
                .on_conflict_do_update(index_elements=["corpus_id", "route_id"], set_=values)
            )
        kept.append(request)
    return kept


def forget_requests(connection: Connection, unwanted: Iterable[Request]) -> None:
    for request in unwanted:
        connection.execute(delete(requests).filter_by(corpus_id=request.corpus.id, route_id=request.route_id))

"""From engines and pivots on a command line to the routes that can be taken."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from parapivot.basics.errors import InputError, ParapivotError
from parapivot.basics.records import DIRECT, FOUND, NO_ENGINE, OWN, Route
from parapivot.crawler.engines.base import Engine, EngineError, Fault, Pair
from parapivot.crawler.engines.lists import USUAL_CANDIDATES
from parapivot.crawler.engines.registry import DEFAULT_ENGINE, DEFAULT_REWORDER, Registry
from parapivot.crawler.scheduling.pacing import backoff
from parapivot.store.corpora import Corpus
from parapivot.store.requests import Order
from parapivot.text.languages import parse_pivot

log = logging.getLogger("parapivot")
_LOCAL_PIVOTS = ("de", "fr", "es")
_CONNECT_ATTEMPTS = 6


def parse_route(text: str) -> Route:
    parts = [part.strip() for part in text.split(":")]
    if len(parts) != 3 or not all(parts):
        raise InputError(f'"{text}" is not a route. Write ENGINE:PIVOT:ENGINE, such as google:de:yandex.')
    route = Route(parts[0], parse_pivot(parts[1]), parts[2])
    if route.pivot == DIRECT and route.forward_engine != route.back_engine:
        raise InputError(f'"{text}" is not a route. A direct one has one engine, as in smollm:direct:smollm.')
    return route


@dataclass(frozen=True)
class Choice:
    """Routes as a user names them."""

    engines: Sequence[str] = ()
    pivots: Sequence[str] = ()
    routes: Sequence[str] = ()
    same_engine: bool = False
    with_test: bool = False
    candidates: int | None = None
    # How many to ask of a translator that costs nothing, if nobody has said.
    free_candidates: int = 1

    def __bool__(self) -> bool:
        return bool(self.engines or self.pivots or self.routes)

    def orders(self, registry: Registry, corpus: Corpus) -> list[Order]:
        routes = [parse_route(route) for route in self.routes]
        if NO_ENGINE in self.engines or {FOUND, OWN} & {*map(parse_pivot, self.pivots), *(r.pivot for r in routes)}:
            raise InputError(
                "Found paraphrases, and your own, are not crawled. To find some, give --unlabelled to `run`, with "
                "--engine none alone or with the engines and pivots to use besides."
            )
        if self.engines or self.pivots or not routes:
            routes += self._crossed(registry, corpus.language)
        if any(route.pivot == corpus.language for route in routes):
            raise InputError(
                f"The texts are in {corpus.language}, so {corpus.language} cannot be a pivot. See --language."
            )
        return [
            Order(corpus, route, self.with_test, self.candidates_for(registry, route))
            for route in dict.fromkeys(routes)
        ]

    def _crossed(self, registry: Registry, language: str) -> list[Route]:
        pivots = [parse_pivot(pivot) for pivot in self.pivots]
        languages = [pivot for pivot in pivots if pivot != DIRECT]
        names = self.engines or [DEFAULT_ENGINE] * bool(languages or not pivots) + [DEFAULT_REWORDER] * (
            DIRECT in pivots
        )
        if any([registry[name].hosted for name in names]) and not pivots:  # noqa: C419 (checks every name)
            raise InputError("Hosted engines need their pivots named, as in --pivot de,fr.")
        translators = [name for name in names if registry[name].translates]
        rewording = [name for name in names if registry[name].rewords and (DIRECT in pivots or name not in translators)]
        if not pivots and translators:
            languages = list(_LOCAL_PIVOTS) if language == "en" else ["en"]
        # Where no engine can take a pivot, all get a route through it, so that the error says what each can do.
        return [
            Route(forward, pivot, back)
            for pivot, forward, back in product(languages, translators or names, translators or names)
            if forward == back or not self.same_engine
        ] + [Route(name, DIRECT, name) for name in rewording or (names if DIRECT in pivots else ())]

    def candidates_for(self, registry: Registry, route: Route) -> int:
        engine = registry[route.back_engine]
        usual = USUAL_CANDIDATES if route.pivot == DIRECT else 1 if engine.hosted else self.free_candidates
        return (self.candidates or engine.candidates or usual) if engine.has_candidates else 1

    def covers(self, route: Route) -> bool:
        """Whether a stored route passes every filter that was given. It may use no engine but those named."""
        return (
            (not self.routes or route in map(parse_route, self.routes))
            and (not self.pivots or route.pivot in map(parse_pivot, self.pivots))
            and (not self.engines or {route.forward_engine, route.back_engine} <= set(self.engines))
            and (not self.same_engine or route.forward_engine == route.back_engine)
        )


def possible_orders(registry: Registry, orders: Sequence[Order]) -> tuple[list[Order], dict[Route, str]]:
    """The orders that can be carried out, and why each other route cannot. A pivot with none is an error."""
    kept, skipped = [], {}
    for order in orders:
        lacking = [(name, pair) for name, pair in order.legs if not registry[name].supports(pair)]
        if lacking:
            skipped[order.route] = f"{lacking[0][0]} has no {' to '.join(lacking[0][1])}"
        else:
            kept.append(order)
    for pivot in {route.pivot for route in skipped} - {order.route.pivot for order in kept}:
        routes = [route for route in skipped if route.pivot == pivot]
        names = dict.fromkeys(name for route in routes for name in (route.forward_engine, route.back_engine))
        offers = "; ".join(f"{name} has {registry[name].describe_languages()}" for name in names)
        raise InputError(f"No route can go through {pivot}: {skipped[routes[0]]}. {offers}.")
    return kept, skipped


async def connect_engines(registry: Registry, orders: Iterable[Order], only: Collection[str] | None = None) -> None:
    pairs: dict[str, dict[Pair, None]] = defaultdict(dict)
    for order in orders:
        for name, pair in order.legs:
            if only is None or name in only:
                pairs[name][pair] = None
    # A missing key should be reported before a long download starts.
    for name in sorted(pairs, key=lambda name: not registry[name].hosted):
        if not registry.connected.issuperset((name, pair) for pair in pairs[name]):
            await connect_engine(registry[name], list(pairs[name]))
            registry.connected.update((name, pair) for pair in pairs[name])


async def connect_engine(engine: Engine, pairs: list[Pair], try_key: bool = False) -> bool:
    """True if the key was to be tried, and is known to work."""
    for attempt in range(_CONNECT_ATTEMPTS):
        try:
            await engine.connect(pairs)
            return try_key and await engine.key_works()
        except EngineError as error:
            if error.fault is Fault.QUOTA:
                return True  # The key is good. The lane will wait for the quota.
            if error.fault in (Fault.FATAL, Fault.BAD_BATCH) or attempt == _CONNECT_ATTEMPTS - 1:
                raise ParapivotError(
                    f"The engine {engine.name} cannot be used: {error}. Nothing was sent for translation. "
                    "Check its key and url, then run the same command again."
                ) from error
            await asyncio.sleep(min(error.wait_seconds or backoff(attempt), 60))
        finally:
            await engine.close()
    return False

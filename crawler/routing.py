"""From engines and pivots on a command line to the routes that can be taken."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from parapivot.basics.errors import InputError, ParapivotError
from parapivot.basics.records import DIRECT, FOUND, FREE, NO_ENGINE, ONE_HOP, OWN, UNCRAWLED, WRITTEN, Route
from parapivot.crawler.engines.base import Engine, EngineError, Fault, Pair
from parapivot.crawler.engines.lists import USUAL_CANDIDATES
from parapivot.crawler.engines.registry import DEFAULT_ENGINE, Registry, default_chat_engine
from parapivot.crawler.scheduling.pacing import backoff
from parapivot.store.corpora import Corpus
from parapivot.store.requests import Order
from parapivot.text.briefs import MOST_PER_BRIEF
from parapivot.text.languages import english_name, parse_pivot

log = logging.getLogger("parapivot")
_LOCAL_PIVOTS = ("de", "fr", "es")
_CONNECT_ATTEMPTS = 6


def parse_route(text: str) -> Route:
    parts = [part.strip() for part in text.split(":")]
    if len(parts) != 3 or not all(parts):
        raise InputError(f'"{text}" is not a route. Write ENGINE:PIVOT:ENGINE, such as google:de:yandex.')
    route = Route(parts[0], parse_pivot(parts[1]), parts[2])
    if route.is_one_hop and route.forward_engine != route.back_engine:
        raise InputError(f'"{text}" is not a route. It takes one engine, as in smollm:{route.pivot}:smollm.')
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
    # The pivots that are turned off.
    without: Collection[str] = ()

    def __bool__(self) -> bool:
        return bool(self.engines or self.pivots or self.routes)

    @property
    def named_pivots(self) -> set[str]:
        return {*map(parse_pivot, self.pivots), *(parse_route(route).pivot for route in self.routes)}

    @property
    def is_free(self) -> bool:
        """Whether it asks for no engine."""
        if self.named_pivots:
            return self.named_pivots <= set(FREE)
        return list(self.engines) == [NO_ENGINE]

    def orders(self, registry: Registry, corpus: Corpus) -> list[Order]:
        if self.is_free:
            return []
        if NO_ENGINE in self.engines or {FOUND, OWN} & self.named_pivots:
            raise InputError(
                "Found paraphrases, and your own, are not crawled. To find some, give --unlabelled to `run`, with "
                "--engine none alone or with the engines and pivots to use besides."
            )
        routes = [route for route in map(parse_route, self.routes) if route.is_crawled]
        if self.engines or self.pivots or not self.routes:
            routes += self._crossed(registry, corpus.language)
        if any(route.pivot == corpus.language for route in routes):
            raise InputError(
                f"The texts are in {corpus.language}, so {corpus.language} cannot be a pivot. See --language."
            )
        return [
            Order(corpus, route, self.with_test, self.candidates_for(registry, route))
            for route in dict.fromkeys(routes)
            if route.pivot not in self.without
        ]

    def _crossed(self, registry: Registry, language: str) -> list[Route]:
        pivots = [pivot for pivot in map(parse_pivot, self.pivots) if pivot not in UNCRAWLED]
        languages, one_hop = (
            [each for each in pivots if each not in ONE_HOP],
            [each for each in pivots if each in ONE_HOP],
        )
        names = list(self.engines)
        if not names:
            names = [DEFAULT_ENGINE] * bool(languages or not pivots) + [default_chat_engine(language)] * bool(one_hop)
        engines = [registry[name] for name in names]
        if not pivots and any(each.hosted and not each.rewords for each in engines):
            raise InputError("Hosted translators need their pivots named, as in --pivot de,fr.")
        # A chat engine that could translate does so only through pivots that were named.
        translators = [each.name for each in engines if each.translates and (pivots or not each.rewords)]
        chatting = [each.name for each in engines if each.rewords and (one_hop or each.name not in translators)]
        if not pivots and translators:
            languages = list(_LOCAL_PIVOTS) if language == "en" else ["en"]
        # Where no engine can take a pivot, all get a route through it, so that the error says what each can do.
        trips = product(languages, translators or names, translators or names)
        hops = product(one_hop or ONE_HOP, chatting or (names if one_hop else ()))
        return [
            *(Route(forward, pivot, back) for pivot, forward, back in trips if forward == back or not self.same_engine),
            *(Route(name, pivot, name) for pivot, name in hops),
        ]

    def candidates_for(self, registry: Registry, route: Route) -> int:
        engine = registry[route.back_engine]
        if route.pivot == WRITTEN:
            return MOST_PER_BRIEF  # Each brief says how many its label needs.
        usual = USUAL_CANDIDATES if route.pivot == DIRECT else 1 if engine.hosted else self.free_candidates
        return (self.candidates or engine.candidates or usual) if engine.has_candidates else 1

    def covers(self, route: Route) -> bool:
        """Whether a stored route passes every filter that was given. It may use no engine but those named."""
        return (
            (not self.routes or route in map(parse_route, self.routes))
            and (not self.pivots or route.pivot in map(parse_pivot, self.pivots))
            and (not self.engines or {route.forward_engine, route.back_engine} <= set(self.engines))
            and route.pivot not in self.without
            and (not self.same_engine or route.forward_engine == route.back_engine)
        )


def possible_orders(registry: Registry, orders: Sequence[Order]) -> tuple[list[Order], dict[Route, str]]:
    """The orders that can be carried out, and why each other route cannot. A pivot with none is an error."""
    kept, skipped = [], {}
    for order in orders:
        lacking = [(name, pair) for name, pair in order.legs if not registry[name].supports(pair)]
        language, writer = order.corpus.language, order.route.back_engine
        if not lacking and not registry[writer].can_write(language):
            skipped[order.route] = f"{writer} cannot write {english_name(language)}"
        elif lacking:
            skipped[order.route] = f"{lacking[0][0]} has no {' to '.join(lacking[0][1])}"
        else:
            kept.append(order)
    for pivot in {route.pivot for route in skipped} - {order.route.pivot for order in kept}:
        routes = [route for route in skipped if route.pivot == pivot]
        names = dict.fromkeys(name for route in routes for name in (route.forward_engine, route.back_engine))
        offers = "; ".join(f"{name} has {registry[name].describe_languages()}" for name in names)
        language = orders[0].corpus.language
        is_served = language != "en" and registry[default_chat_engine(language)].supports((language, DIRECT))
        advice = f" For {english_name(language)}, try --engine {default_chat_engine(language)}." * is_served
        raise InputError(f"No route can go through {pivot}: {skipped[routes[0]]}. {offers}.{advice}")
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

"""A crawl from start to end: plan it by reading only, then carry it out."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from crawler.engines.registry import Registry
from crawler.estimates import Estimate, estimate
from crawler.limits import NANODOLLARS
from crawler.pool import LaneReport, Pool
from crawler.records import Route
from crawler.routing import connect_engines, possible_orders
from crawler.store import hops, ledger
from crawler.store.database import Store
from crawler.store.progress import FailureCount, Progress, count_failures, measure_progress
from crawler.store.requests import Order, Request, keep_orders, preview_orders, still_asked
from crawler.store.writer import Writer

Result = TypeVar("Result")
# Called a few times a second with the lanes' counts, and each engine's expected number of hops.
Watcher = Callable[[list[LaneReport], dict[str, int]], None]


@dataclass(frozen=True)
class Plan:
    orders: list[Order]
    skipped: dict[Route, str]
    retry_failed: bool
    notices: list[str]
    progress: list[Progress]
    estimates: list[Estimate]
    spent: int

    @property
    def nanodollars(self) -> int:
        return sum(each.nanodollars for each in self.estimates)

    @property
    def suggested_ceiling(self) -> int:
        """Return hops are only estimated, so it allows half as much again, and a cent."""
        return self.spent + round(1.5 * self.nanodollars) + NANODOLLARS // 100


@dataclass(frozen=True)
class Summary:
    lanes: list[LaneReport]
    progress: list[Progress]
    failures: list[FailureCount]
    spent: int

    @property
    def left(self) -> int:
        return sum(each.left for each in self.progress)


def plan_crawl(store: Store, registry: Registry, orders: Sequence[Order], retry_failed: bool = False) -> Plan:
    """Sends nothing, and only reads."""
    possible, skipped = possible_orders(registry, orders)
    with store.reading() as connection:
        requests, notices = preview_orders(connection, possible, registry.identity_of)
        progress = [
            replace(each, failed=0) if retry_failed else each for each in measure_progress(connection, requests)
        ]
        estimates = estimate(connection, registry, [each.request for each in progress if each.left], retry_failed)
        spent = ledger.total_spend(connection)
    return Plan(possible, skipped, retry_failed, notices, progress, estimates, spent)


def check_engines(store: Store, registry: Registry, plan: Plan) -> Plan:
    """Try the keys and fetch the models that the plan needs, and drop routes that turn out impossible."""
    if not any(each.hops for each in plan.estimates):
        return plan
    run_async(connect_engines(registry, plan.orders, _engines_needed(registry, plan)))
    if not possible_orders(registry, plan.orders)[1]:
        return plan
    again = plan_crawl(store, registry, plan.orders, plan.retry_failed)
    return replace(again, skipped=plan.skipped | again.skipped)


class Crawl:
    """Making one records its orders in the store. `ceiling` caps the store's total recorded spend, in nanodollars."""

    def __init__(self, store: Store, registry: Registry, plan: Plan, ceiling: int) -> None:
        self._store, self._registry, self._plan, self._ceiling = store, registry, plan, ceiling
        self._stopping = False
        with store.writing() as connection:
            self._requests = keep_orders(connection, plan.orders, registry.identity_of)
            for feed in {feed for each in self._requests for feed in hops.feeds_of(each)} if plan.retry_failed else ():
                hops.clear_failures(connection, feed)

    def stop(self) -> None:
        """Safe to call from a signal handler or another thread."""
        self._stopping = True

    def run(self, watch: Watcher = lambda *_: None) -> Summary:
        requests = self._requests
        progress = self._settle(requests) if any(each.left for each in self._plan.progress) else self._plan.progress
        lanes = []
        if any(each.left for each in progress) and any(each.hops for each in self._plan.estimates):
            lanes = run_async(self._translate([each.request for each in progress if each.left], watch))
            with self._store.reading() as connection:
                requests = still_asked(connection, requests)
            # Another process, with other routes, may have stored hops that ours needed.
            progress = self._settle(requests)
        with self._store.reading() as connection:
            return Summary(lanes, progress, count_failures(connection, requests), ledger.total_spend(connection))

    def _settle(self, requests: Sequence[Request]) -> list[Progress]:
        """Write the paraphrases whose hops are already stored."""
        with self._store.reading() as connection:
            progress = measure_progress(connection, requests)
            unfinished = [each.request for each in progress if each.left]
            ranges = {request: hops.text_ranges(connection, request, 20_000) for request in unfinished}
        for request in unfinished:
            for among in ranges[request]:
                with self._store.writing() as connection:
                    hops.complete(connection, request, among)
        with self._store.reading() as connection:
            updated = {each.request: each for each in measure_progress(connection, unfinished)}
        return [updated.get(each.request, each) for each in progress]

    async def _translate(self, requests: list[Request], watch: Watcher) -> list[LaneReport]:
        engines = {name: self._registry[name] for name in _engines_needed(self._registry, self._plan)}
        totals = {each.engine: each.hops for each in self._plan.estimates}
        async with Writer(self._store) as writer:
            pool = Pool(writer, engines, requests, self._ceiling, self._plan.retry_failed)
            running = asyncio.create_task(pool.run())
            recounting = asyncio.create_task(self._recount(pool, requests, totals))
            try:
                while not running.done():
                    if self._stopping:
                        pool.stop()
                    await asyncio.wait([running], timeout=0.1)
                    watch(pool.reports(), totals)
                await running
            finally:
                recounting.cancel()
                for engine in engines.values():
                    await engine.close()
        return pool.reports()

    async def _recount(self, pool: Pool, requests: list[Request], totals: dict[str, int]) -> None:
        """Shared hops and other processes shrink what is left."""

        def count() -> list[Estimate]:
            with self._store.reading() as connection:
                return estimate(connection, self._registry, requests)

        pause = 30.0
        while True:
            await asyncio.sleep(pause)
            started = time.monotonic()
            done = {lane.engine: lane.translated + lane.failed for lane in pool.reports()}
            for each in await asyncio.to_thread(count):
                totals[each.engine] = done.get(each.engine, 0) + each.hops
            pause = max(pause, 50 * (time.monotonic() - started))


def _engines_needed(registry: Registry, plan: Plan) -> set[str]:
    """Names that share an identity share the work, though the estimate counts it once."""
    busy = {registry[each.engine].identity() for each in plan.estimates if each.hops}
    return {each.engine for each in plan.estimates if registry[each.engine].identity() in busy}


def run_async(work: Coroutine[Any, Any, Result]) -> Result:
    """On a selector loop, which psycopg needs on Windows. Ctrl-C raises at once, even in a blocking download."""
    loop = asyncio.SelectorEventLoop()
    try:
        return loop.run_until_complete(work)
    finally:
        loop.run_until_complete(loop.shutdown_default_executor())
        loop.close()

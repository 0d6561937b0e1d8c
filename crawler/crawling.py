"""A crawl from start to end: plan it by reading only, then carry it out."""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from parapivot.basics.errors import Abandoned
from parapivot.basics.limits import NANODOLLARS
from parapivot.basics.records import WRITTEN, OnProgress, Route
from parapivot.crawler.background import run_async
from parapivot.crawler.engines.registry import Registry
from parapivot.crawler.estimates import Estimate, estimate
from parapivot.crawler.routing import connect_engines, possible_orders
from parapivot.crawler.scheduling.pool import LaneReport, Pool
from parapivot.store import hops, ledger
from parapivot.store.briefs import update_briefs
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.progress import FailureCount, Progress, count_failures, measure_progress
from parapivot.store.requests import Order, Request, keep_orders, preview_orders, still_asked
from parapivot.store.writer import Writer
from parapivot.text.amounts import plural
from parapivot.text.listing import in_words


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
    def cost(self) -> float:
        """In US dollars."""
        return self.nanodollars / NANODOLLARS

    @property
    def suggested_ceiling(self) -> int:
        """Return hops are only estimated, so it allows half as much again, and a cent."""
        reserve = sum(each.reserve for each in self.estimates)
        return self.spent + round(1.5 * self.nanodollars) + reserve + NANODOLLARS // 100


@dataclass(frozen=True)
class Summary:
    """How a crawl ended. Counts are in paraphrases, and `spent` is the store's total in billionths of a dollar."""

    lanes: list[LaneReport]
    progress: list[Progress]
    failures: list[FailureCount]
    spent: int

    @property
    def left(self) -> int:
        return sum(each.left for each in self.progress)

    @property
    def done(self) -> int:
        return sum(each.done for each in self.progress)

    @property
    def failed(self) -> int:
        return sum(each.failed for each in self.progress)

    @property
    def what_stopped_it(self) -> str:
        """For a caller who has not heard the crawl's messages."""
        reasons = [f"{lane.engine} has stopped: {lane.stop_reason}" for lane in self.lanes if lane.stop_reason]
        causes = {f"{each.engine}: {each.cause} ({each.example})." for each in self.failures}
        lacking = Counter[str]()
        for each in self.progress:
            lacking["written example" if each.request.route.pivot == WRITTEN else "paraphrase"] += (
                each.left + each.failed
            )
        missing = (
            f"{in_words(plural(count, noun) for noun, count in (+lacking).items()) or 'Some rows'} could not be made."
        )
        return " ".join([missing, *(reasons or [*sorted(causes), "Run the same command again to go on."])])

    @property
    def unfinished(self) -> str | None:
        """What is left to do, if a rerun could do anything. A few texts that cannot be translated do not count."""
        if self.left:
            return f"{self.left:,} are left. Run the same command again to go on."
        has_stopped = self.failed and any(lane.stop_reason for lane in self.lanes)
        if any(each.temporary for each in self.failures) or self.failed > max(self.done, 9) or has_stopped:
            return f"{self.failed:,} failed. Try them again with: parapivot crawl --retry-failed"
        return None


def _to_brief(orders: Sequence[Order]) -> set[Corpus]:
    return {order.corpus for order in orders if order.route.pivot == WRITTEN}


@contextmanager
def _with_trial_briefs(store: Store, orders: Sequence[Order]) -> Iterator[Connection]:
    corpora = set() if store.is_read_only else _to_brief(orders)
    with store.writing() if corpora else store.reading() as connection:
        for corpus in corpora:
            update_briefs(connection, corpus)
        yield connection
        if corpora:
            connection.rollback()


def plan_crawl(store: Store, registry: Registry, orders: Sequence[Order], retry_failed: bool = False) -> Plan:
    """Sends nothing, and stores nothing."""
    possible, skipped = possible_orders(registry, orders)
    with _with_trial_briefs(store, possible) as connection:
        requests, notices = preview_orders(connection, possible, registry.identity_of)
        progress = measure_progress(connection, requests, retry_failed)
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


class Interrupted(KeyboardInterrupt):
    """Raised once what was in flight is stored."""

    def __init__(self, summary: Summary) -> None:
        super().__init__()
        self.summary = summary


class Crawl:
    """Making one records its orders in the store. `ceiling` caps the store's total recorded spend, in nanodollars."""

    def __init__(self, store: Store, registry: Registry, plan: Plan, ceiling: int) -> None:
        self._store, self._registry, self._plan, self._ceiling = store, registry, plan, ceiling
        self._stopping = threading.Event()
        self._pool: Pool | None = None
        self._totals = {each.engine: each.hops for each in plan.estimates}
        with store.writing() as connection:
            for corpus in _to_brief(plan.orders):
                update_briefs(connection, corpus)
            self._requests = keep_orders(connection, plan.orders, registry.identity_of)
            if plan.retry_failed:
                for feed in {feed for each in self._requests for feed in hops.feeds_of(each)}:
                    hops.clear_failures(connection, feed)

    def run(self, on_progress: OnProgress = lambda *_: None) -> Summary:
        """Progress is in hops, by engine."""
        shown = Counter[str]()

        def tick() -> None:
            for lane in self._lanes():
                done = lane.translated + lane.failed + self._registry[lane.engine].done_in_flight
                shown[lane.engine] = max(done, shown[lane.engine])
                on_progress(lane.engine, shown[lane.engine], self._totals[lane.engine])

        if not any(each.left for each in self._plan.progress):
            return self._summarise(self._plan.progress)
        progress = self._settle(self._requests)
        if not (any(each.left for each in progress) and any(self._totals.values())):
            return self._summarise(progress)
        try:
            run_async(self._translate([each.request for each in progress if each.left]), tick, self._stopping.set)
        except Abandoned:
            raise
        except KeyboardInterrupt:
            raise Interrupted(self._conclude()) from None
        tick()
        return self._conclude()

    def _lanes(self) -> list[LaneReport]:
        return self._pool.reports() if self._pool else []

    def _conclude(self) -> Summary:
        with self._store.reading() as connection:
            self._requests = still_asked(connection, self._requests)
        # Another process, with other routes, may have stored hops that ours needed.
        return self._summarise(self._settle(self._requests))

    def _summarise(self, progress: list[Progress]) -> Summary:
        with self._store.reading() as connection:
            failures = count_failures(connection, self._requests)
            return Summary(self._lanes(), progress, failures, ledger.total_spend(connection))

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

    async def _translate(self, requests: list[Request]) -> None:
        engines = {name: self._registry[name] for name in _engines_needed(self._registry, self._plan)}
        async with Writer(self._store) as writer:
            self._pool = pool = Pool(writer, engines, requests, self._ceiling, self._plan.retry_failed)
            running, recounting = asyncio.create_task(pool.run()), asyncio.create_task(self._recount(requests))
            try:
                while not running.done():
                    if self._stopping.is_set():
                        pool.stop()
                    await asyncio.wait([running], timeout=0.05)
                await running
            finally:
                recounting.cancel()
                for engine in engines.values():
                    await engine.close()

    async def _recount(self, requests: list[Request]) -> None:
        """Shared hops and other processes shrink what is left."""

        def count() -> list[Estimate]:
            with self._store.reading() as connection:
                return estimate(connection, self._registry, requests)

        pause = 30.0
        while True:
            await asyncio.sleep(pause)
            started = time.monotonic()
            done = {lane.engine: lane.translated + lane.failed for lane in self._lanes()}
            for each in await asyncio.to_thread(count):
                self._totals[each.engine] = done.get(each.engine, 0) + each.hops
            pause = max(pause, 50 * (time.monotonic() - started))


def _engines_needed(registry: Registry, plan: Plan) -> set[str]:
    """Names that share an identity share the work, though the estimate counts it once."""
    busy = {registry[each.engine].identity() for each in plan.estimates if each.hops}
    return {each.engine for each in plan.estimates if registry[each.engine].identity() in busy}

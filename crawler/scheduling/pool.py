"""The worker pool: a lane per engine, run side by side until nothing is missing."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from parapivot.basics.records import Outcome
from parapivot.crawler.engines.base import Ask, Engine
from parapivot.crawler.scheduling.backlog import Backlog
from parapivot.crawler.scheduling.courier import Courier
from parapivot.crawler.scheduling.gate import Gate
from parapivot.crawler.scheduling.lane import Lane
from parapivot.crawler.scheduling.lead import Leads
from parapivot.crawler.scheduling.purse import Purse
from parapivot.store import hops, ledger
from parapivot.store.hops import Feed, feeds_of
from parapivot.store.leases import Leaseholder
from parapivot.store.requests import Request, still_asked
from parapivot.store.texts import give_keys
from parapivot.store.writer import Writer

_HEARTBEAT_SECONDS = 2
_KEY_TRIAL_SECONDS = 3


@dataclass(frozen=True)
class LaneReport:
    engine: str
    translated: int
    failed: int
    retries: Counter[str]
    stop_reason: str | None


def feeds_by_engine(requests: Sequence[Request]) -> dict[str, dict[Ask, set[Feed]]]:
    feeds: dict[str, dict[Ask, set[Feed]]] = defaultdict(lambda: defaultdict(set))
    for request in requests:
        for feed, (engine, pair) in zip(feeds_of(request), request.legs, strict=True):
            feeds[engine][Ask(pair, len(feed.direction_ids))].add(feed)
    return feeds


class Pool:
    def __init__(
        self, writer: Writer, engines: Mapping[str, Engine], requests: Sequence[Request], ceiling: int, retrying: bool
    ) -> None:
        """Only `engines` get a lane: the others have nothing missing."""
        self._writer, self._requests = writer, requests
        self._holder = Leaseholder()
        self._finished: set[Feed] = set()
        self._lanes: list[Lane] = []
        purse = Purse(ceiling)
        for name, by_ask in feeds_by_engine(requests).items():
            if name not in engines:
                self._finished.update(*by_ask.values())
                continue
            engine = engines[name]
            backlogs = [Backlog(engine, ask, feeds, self._finished) for ask, feeds in by_ask.items()]
            gate = Gate(engine, writer, purse)
            self._lanes.append(
                Lane(engine, backlogs, gate, Courier(engine, gate, retrying), writer, self._holder, self)
            )
        self._backlogs = [backlog for lane in self._lanes for backlog in lane.backlogs]
        self.leads = Leads(self._backlogs, ceiling)

    def stop(self) -> None:
        """Send nothing more. What is in flight is still stored."""
        for lane in self._lanes:
            lane.gate.close()
            lane.engine.cut_short()
        self.wake_all()

    def reports(self) -> list[LaneReport]:
        return [
            LaneReport(lane.engine.name, lane.translated, lane.failed, lane.courier.retries, lane.gate.stop_reason)
            for lane in self._lanes
        ]

    async def run(self) -> None:
        await self._writer.run(ledger.prune_bookings)
        await self._writer.run(self._holder.renew)
        try:
            async with asyncio.TaskGroup() as group:
                helpers = [group.create_task(self._keep_leases()), group.create_task(self._try_keys())]
                await asyncio.wait([group.create_task(self._run_lane(lane)) for lane in self._lanes])
                for helper in helpers:
                    helper.cancel()
        except ExceptionGroup as errors:
            raise _first_cause(errors) from None
        finally:
            self._holder.end()
        await self._writer.run(self._holder.release_all)
        await self._writer.run(give_keys)

    async def _run_lane(self, lane: Lane) -> None:
        await lane.run()
        self._stop_if_a_key_never_worked()
        # Return hops must not wait for a lane that has stopped, unless another does the same work.
        others = [other for other in self._lanes if other is not lane and not other.gate.closed.is_set()]
        still_served = {feed for other in others for backlog in other.backlogs for feed in backlog.feeds}
        for backlog in lane.backlogs:
            self._finished |= backlog.feeds - still_served
        lane.gate.close()
        lane.courier.answered.set()
        self.wake_all()

    async def _try_keys(self) -> None:
        """Some keys can be tested only by translating. Paid engines hold their bulk until each has had a try."""
        # A back engine cannot be tried until a forward engine has answered.
        while not any(lane.courier.answered.is_set() for lane in self._lanes):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        with suppress(TimeoutError):
            async with asyncio.timeout(_KEY_TRIAL_SECONDS):
                for lane in self._lanes:
                    if lane.engine.hosted:
                        await lane.courier.answered.wait()
        self._stop_if_a_key_never_worked()
        for lane in self._lanes:
            lane.is_cleared = True
            lane.wake.set()

    def _stop_if_a_key_never_worked(self) -> None:
        if any(lane.gate.key_refused and not lane.gate.pace.has_worked for lane in self._lanes):
            self.stop()

    async def _keep_leases(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            await self._writer.run(self._holder.renew)

    async def save(self, direction_ids: tuple[int, ...], outcomes: dict[int, Outcome]) -> None:
        await self._writer.run_together(self._save_and_tell, (direction_ids, outcomes))

    def _save_and_tell(
        self, connection: Connection, replies: list[tuple[tuple[int, ...], dict[int, Outcome]]]
    ) -> list[None]:
        by_direction: dict[tuple[int, ...], dict[int, Outcome]] = defaultdict(dict)
        for direction_ids, outcomes in replies:
            by_direction[direction_ids] |= outcomes
        for direction_ids, outcomes in by_direction.items():
            hops.save_outcomes(connection, direction_ids, outcomes, self._requests)
            # Told inside the transaction, so that no claim counts the same arrivals twice.
            arrived = [outcome for outcome in outcomes.values() if isinstance(outcome, str)]
            for lane in self._lanes:
                for backlog in lane.backlogs:
                    if backlog.follows(direction_ids[0]):
                        backlog.note_arrivals(arrived)
                        lane.wake.set()
        return [None] * len(replies)

    def drop_unwanted(self, connection: Connection) -> None:
        asked = still_asked(connection, self._requests)
        if len(asked) < len(self._requests):
            self._requests, wanted = asked, {feed for request in asked for feed in feeds_of(request)}
            self._finished.update(*(backlog.feeds - wanted for backlog in self._backlogs))
        self._finished.update(*(backlog.feeds for backlog in self._backlogs if self.leads.is_dead_end(backlog)))

    def nudge(self) -> None:
        for lane in self._lanes:
            lane.wake.set()

    def wake_all(self) -> None:
        for backlog in self._backlogs:
            backlog.look_again()
        self.nudge()


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error

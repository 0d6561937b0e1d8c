"""Deciding when an engine's next request may go: its pace, its windows and the money."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, nullcontext, suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection

from parapivot.crawler.engines.base import Engine
from parapivot.crawler.scheduling.pacing import Pace
from parapivot.crawler.scheduling.purse import Purse
from parapivot.store import leases, ledger
from parapivot.store.ledger import Booking, NotYet, OverBudget, Usage
from parapivot.store.writer import Writer

log = logging.getLogger("parapivot")
_WAIT_WORTH_SAYING_SECONDS = 10


class Withdrawn(Exception):
    """The request is not to be sent: its lane has stopped, or its lease has passed to another process."""


class Gate:
    def __init__(self, engine: Engine, writer: Writer, purse: Purse) -> None:
        self._engine, self._writer, self._purse = engine, writer, purse
        limits = engine.limits
        rates = [window.amount / window.seconds for window in limits.windows if window.unit == "requests"]
        self.pace = Pace(assumed_rate=min([*rates, 20 * limits.concurrency]))
        self.closed = asyncio.Event()
        self.stop_reason: str | None = None
        self.key_refused = False
        self._slots = asyncio.Semaphore(limits.concurrency)
        self._probe = asyncio.Lock()
        self._said_until = 0.0

    def close(self, reason: str | None = None) -> None:
        if reason and not self.stop_reason:
            self.stop_reason = reason
            log.warning("%s has stopped: %s", self._engine.name, reason)
        self.closed.set()

    async def sleep(self, seconds: float) -> None:
        if seconds > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.closed.wait(), seconds)

    def say_waiting(self, why: str, seconds: float) -> None:
        if seconds >= _WAIT_WORTH_SAYING_SECONDS and time.monotonic() > self._said_until:
            self._said_until = time.monotonic() + seconds
            until = datetime.now() + timedelta(seconds=seconds)
            log.warning(
                "%s: %s. Waiting until %s at the latest, then going on.",
                self._engine.name,
                why,
                f"{until:%Y-%m-%d %H:%M:%S}",
            )

    @asynccontextmanager
    async def admit(self, texts: Sequence[str], candidates: int, lease_id: int) -> AsyncIterator[Booking | OverBudget]:
        """Holds one of the engine's slots. A service that is untried or in trouble gets one request at a time."""
        async with self._slots:
            while True:
                probe = self._is_probing()
                async with self._probe if probe else nullcontext():
                    if probe and not self._is_probing():
                        continue
                    with ExitStack() as until_settled:
                        if booking := await self._book(texts, candidates, lease_id, probe, until_settled):
                            yield booking
                            return

    async def refund(self, booking: Booking) -> None:
        if any(booking.usage):
            await self._writer.run(ledger.refund, self._engine.name, booking)

    async def correct_cost(self, booking: Booking, nanodollars: int) -> None:
        change = Usage(nanodollars=nanodollars - booking.usage.nanodollars)
        await self._writer.run(ledger.charge, self._engine.name, change)

    def _is_probing(self) -> bool:
        return self._engine.hosted and bool(self.pace.strikes or not self.pace.has_worked)

    async def _book(
        self, texts: Sequence[str], candidates: int, lease_id: int, probe: bool, until_settled: ExitStack
    ) -> Booking | OverBudget | None:
        """None means that things have changed while waiting, and the caller must ask again."""

        def held_back() -> bool:
            return self.pace.paused_until > time.monotonic() or (self._is_probing() and not probe)

        await self.sleep(self.pace.paused_until - time.monotonic())
        while not self.closed.is_set() and (wait := self.pace.take_turn(time.monotonic())):
            await self.sleep(wait)
        if self.closed.is_set():
            raise Withdrawn
        engine = self._engine
        if held_back():
            return None
        if not (engine.paid or engine.limits.windows):
            await self._writer.catch_up()
            return None if self.closed.is_set() or held_back() else Booking(None, Usage(), 0)
        usage = Usage(engine.requests(len(texts)), engine.characters(texts), engine.cost(texts, candidates))
        settlement = self._purse.next_settlement
        answer = await self._writer.run_together(self._book_if_leased, (usage, lease_id))
        if answer is None:
            raise Withdrawn
        if isinstance(answer, NotYet):
            self.say_waiting("its rate limit is used up", answer.seconds)
            await self.sleep(answer.seconds)
            return None
        if isinstance(answer, OverBudget) and (self._purse.unsettled or settlement.is_set()):
            # Requests in flight were booked at their worst case, so there may be room once they are settled.
            await settlement.wait()
            return None
        if isinstance(answer, Booking):
            until_settled.enter_context(self._purse.holding(usage.nanodollars))
            await self.sleep(answer.send_at - time.monotonic())
            if self.closed.is_set() or held_back():
                await self.refund(answer)
                return None
        return answer

    def _book_if_leased(self, connection: Connection, asked: list[tuple[Usage, int]]) -> list[ledger.Answer | None]:
        held, engine = leases.still_held(connection, {lease_id for _, lease_id in asked}), self._engine
        usages = [usage for usage, lease_id in asked if lease_id in held]
        answers = iter(ledger.book_each(connection, engine.name, usages, engine.limits.windows, self._purse.ceiling))
        return [next(answers) if lease_id in held else None for _, lease_id in asked]

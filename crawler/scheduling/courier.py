"""Getting one batch translated, whatever the engine answers: retrying, halving and giving up."""

import asyncio
import logging
import math
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from parapivot.basics.records import Failure, Outcome
from parapivot.crawler.engines.base import KEY_REFUSED, Ask, Engine, EngineError, Fault
from parapivot.crawler.scheduling.gate import Gate, Withdrawn
from parapivot.crawler.scheduling.pacing import backoff
from parapivot.crawler.scheduling.packing import Batch, halves
from parapivot.crawler.scheduling.replies import Streaks, checked
from parapivot.store.ledger import Booking, OverBudget

log = logging.getLogger("parapivot")
Save = Callable[[dict[int, Outcome]], Awaitable[None]]

# A fault earns a batch 3 points if the engine has served others since its last one, and 1 if not:
# then the engine is more likely at fault than the batch.
_BLAME_TO_HALVE, _BLAME_TO_FAIL = 6, 12
# How long an engine may answer nothing but errors before its lane stops.
PATIENCE_AT_START_SECONDS, PATIENCE_SECONDS = 90.0, 12 * 3600.0
_WRONG_COUNT = "wrong number of translations"


@dataclass(frozen=True)
class Errand:
    """What some batches are sent for, and where their outcomes go."""

    ask: Ask
    lease_id: int
    save: Save
    # The candidates that texts have already, by id.
    known: Mapping[int, Sequence[str]]


@dataclass
class _Attempt:
    batch: Batch
    errand: Errand
    blame: int = 0
    failed_at: float = math.inf
    count: int = 0


class Courier:
    def __init__(self, engine: Engine, gate: Gate, expects_failures: bool) -> None:
        self._engine, self._gate, self._pace = engine, gate, gate.pace
        self.retries: Counter[str] = Counter()
        self.answered = asyncio.Event()
        self._streaks = Streaks(engine.name, expects_failures)

    async def deliver(self, batch: Batch, errand: Errand) -> None:
        """Returns when every text's outcome is saved, or the rest is left for another run."""
        await self._deliver(_Attempt(batch, errand))

    async def _deliver(self, attempt: _Attempt) -> None:
        while True:
            try:
                error = await self._send(attempt)
            except Withdrawn:
                return None
            if error is None:
                return None
            if isinstance(error, OverBudget):
                return await self._spend_the_rest(attempt)
            if error.fault is Fault.FATAL:
                return
            self.retries[error.cause] += 1
            attempt.count += 1
            self._blame(attempt, error)
            if len(attempt.batch) > 1 and attempt.blame >= _BLAME_TO_HALVE:
                async with asyncio.TaskGroup() as group:
                    for half in halves(attempt.batch):
                        part = _Attempt(half, attempt.errand, 3, attempt.failed_at)
                        group.create_task(self._deliver(part))
                return None
            if attempt.blame >= _BLAME_TO_FAIL:
                return await self._save(
                    attempt, [Failure(error.cause, error.detail, error.fault is not Fault.BAD_BATCH)]
                )
            if error.billed and self._pace.strikes and len(attempt.batch) > 1:
                # In an outage whose attempts may be charged for, one text finds out when it is over.
                first, *rest = attempt.batch.items()
                await self.deliver(dict([first]), attempt.errand)
                attempt.batch = dict(rest)
            elif error.fault is Fault.TRANSIENT:
                await self._gate.sleep(backoff(attempt.count - 1, longest=4) * random.uniform(0.5, 1.5))

    async def _send(self, attempt: _Attempt) -> EngineError | OverBudget | None:
        texts, errand = list(attempt.batch.values()), attempt.errand
        async with self._gate.admit(texts, errand.ask.candidates, errand.lease_id) as booking:
            if isinstance(booking, OverBudget):
                return booking
            sent_at = time.monotonic()
            try:
                if errand.ask.is_plain:
                    reply = await self._engine.translate(texts, errand.ask.pair)
                else:
                    reply = await self._engine.propose(
                        texts, errand.ask, [errand.known.get(key, ()) for key in attempt.batch]
                    )
            except EngineError as error:
                await self._note(error, sent_at, booking)
                return error
            self._pace.accepted(time.monotonic(), sent_at)
            self.answered.set()
            if len(reply.outcomes) != len(texts):
                fault = Fault.BAD_BATCH if len(texts) > 1 else Fault.TRANSIENT
                return EngineError(fault, _WRONG_COUNT, f"{len(reply.outcomes)} for {len(texts)} texts")
            reached = {key: each for key, each in zip(attempt.batch, reply.outcomes, strict=True) if each is not None}
            attempt.batch = {key: attempt.batch[key] for key in reached}
            outcomes = list(map(checked, attempt.batch.values(), reached.values()))
            if reply.nanodollars is not None:
                # Within the slot, so that the next request is not refused for money that this one only reserved.
                await self._save(attempt, outcomes)
                await self._gate.correct_cost(booking, reply.nanodollars)
                return None
        # Queued before the slot's next request is booked, so that one is sent only after this commit.
        # A crash then loses no more than the requests in flight.
        await self._save(attempt, outcomes)
        return None

    async def _note(self, error: EngineError, sent_at: float, booking: Booking) -> None:
        """What an error means for the engine as a whole."""
        now, pace, strikes = time.monotonic(), self._pace, self._pace.strikes
        if error.fault is Fault.FATAL:
            self._gate.key_refused = error.cause == KEY_REFUSED
            self._gate.close(f"{error}. Put that right, then run the same command again.")
        elif error.fault is Fault.QUOTA:
            pace.out_of_quota(now, sent_at, error.resets_in, error.wait_seconds)
            self._gate.say_waiting(error.cause, error.wait_seconds or error.resets_in)
        elif error.fault is Fault.THROTTLED:
            pace.throttled(now, sent_at, error.wait_seconds)
            self._gate.say_waiting("throttled", pace.paused_until - now)
        elif error.fault is Fault.TRANSIENT:
            pace.faulted(now, sent_at, error.wait_seconds)
            if pace.strikes == 3 != strikes:
                log.warning("%s: %s. Pausing, and trying again until it is back.", self._engine.name, error)
        patience = PATIENCE_SECONDS if pace.has_worked else PATIENCE_AT_START_SECONDS
        waits_by_design = error.fault is Fault.QUOTA or (error.wait_seconds or 0) > PATIENCE_AT_START_SECONDS
        if waits_by_design:
            pace.troubled_since = None
        elif pace.troubled_since is not None and now - pace.troubled_since > patience:
            minutes = (now - pace.troubled_since) / 60
            self._gate.close(f"nothing but {error} for {minutes:.1f} minutes. Run the same command again later.")
        self.answered.set()
        if not error.billed:
            await self._gate.refund(booking)

    def _blame(self, attempt: _Attempt, error: EngineError) -> None:
        if error.fault is Fault.BAD_BATCH:
            attempt.blame = _BLAME_TO_FAIL
        elif error.fault is Fault.TRANSIENT and error.cause != "no connection":
            attempt.blame += 3 if self._pace.last_good_sent_at > attempt.failed_at else 1
        elif error.fault is Fault.THROTTLED and len(attempt.batch) > 1:
            # A request can be larger than the service's whole window.
            attempt.blame += 2 if self._pace.strikes > 1 else 0
        attempt.failed_at = time.monotonic()

    async def _save(self, attempt: _Attempt, outcomes: list[Outcome]) -> None:
        outcomes, reason_to_stop = self._streaks.add(attempt.errand.ask.pair, list(attempt.batch.values()), outcomes)
        if reason_to_stop:
            self._gate.close(reason_to_stop)
        await attempt.errand.save(dict(zip(attempt.batch, outcomes, strict=True)))

    async def _spend_the_rest(self, attempt: _Attempt) -> None:
        if len(attempt.batch) == 1:
            return self._gate.close("the cost ceiling is reached. To go on, raise --max-cost.")
        for half in halves(attempt.batch):
            await self.deliver(half, attempt.errand)

"""One engine's share of a crawl: it claims work, has it translated, and stores it."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from sqlalchemy import Connection

from parapivot.basics.records import ONE_HOP, Candidates, Failure, Outcome
from parapivot.crawler.engines.base import Ask, Engine
from parapivot.crawler.scheduling.backlog import Backlog, Claim
from parapivot.crawler.scheduling.courier import Courier, Errand, Save
from parapivot.crawler.scheduling.gate import Gate
from parapivot.crawler.scheduling.lead import Leads
from parapivot.crawler.scheduling.packing import Batch, longest_text, pack
from parapivot.store import hops, leases
from parapivot.store.texts import intern_texts
from parapivot.store.writer import Writer
from parapivot.text.sentences import has_letters, rejoin, split_into_pieces

_POLL_SECONDS = 0.25


class Crew(Protocol):
    """What a lane needs from the pool that it works in."""

    leads: Leads

    async def save(self, direction_ids: tuple[int, ...], outcomes: dict[int, Outcome]) -> None:
        """Returns once the outcomes, by text id, are committed."""

    def drop_unwanted(self, connection: Connection) -> None:
        """Gives up the work that no paraphrase would come of."""

    def nudge(self) -> None:
        """Has every lane see whether it may claim more."""

    def wake_all(self) -> None:
        """The same, after a feed has ended, so that none waits for more texts from it."""


class Lane:
    def __init__(
        self,
        engine: Engine,
        backlogs: Sequence[Backlog],
        gate: Gate,
        courier: Courier,
        writer: Writer,
        holder: leases.Leaseholder,
        crew: Crew,
    ) -> None:
        self.engine, self.backlogs, self.gate = engine, backlogs, gate
        self.courier = courier
        self.translated = self.failed = 0
        self.wake = asyncio.Event()
        # Until the other engines' keys have been tried, a paid engine takes one lease only.
        self.is_cleared = False
        self._writer, self._holder, self._crew = writer, holder, crew
        self._batches_out = 0

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            while not self.gate.closed.is_set() and not all(backlog.is_finished for backlog in self.backlogs):
                self.wake.clear()
                if self._has_room(self._batches_out) and self._candidates():
                    unfinished = self._unfinished_feeds()
                    claimed = await self._writer.run(self._claim)
                    if self._unfinished_feeds() != unfinished:
                        self._crew.wake_all()
                    for backlog, claim in claimed:
                        self._batches_out += len(claim.batches)
                        group.create_task(self._work(backlog, claim))
                    continue
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.wake.wait(), _POLL_SECONDS)
                self._crew.leads.note_change()

    def _has_room(self, batches: int) -> bool:
        """A little more than can be sent at once, so that a free slot never waits for a claim."""
        if self.engine.paid and not self.is_cleared:
            return batches == 0 and not self.courier.answered.is_set()
        return batches <= 1.5 * self.engine.limits.concurrency

    def _unfinished_feeds(self) -> int:
        return sum(backlog.unfinished_feeds for backlog in self.backlogs)

    def _candidates(self) -> list[Backlog]:
        """Return hops first, so that paraphrases are completed as the crawl goes; part-filled requests last."""
        due = [each for each in self.backlogs if not each.is_finished and (each.is_ripe or each.is_due)]
        due = [each for each in due if not self._crew.leads.is_held_back(each)]
        return sorted(due, key=lambda backlog: (not backlog.is_ripe, not backlog.is_return))

    def _claim(self, connection: Connection) -> list[tuple[Backlog, Claim]]:
        self._crew.drop_unwanted(connection)
        claimed, batches = [], self._batches_out
        deadline = time.monotonic() + _POLL_SECONDS
        while self._has_room(batches) and (candidates := self._candidates()):
            backlog, leads = candidates[0], self._crew.leads
            if claim := backlog.claim(
                connection, self._holder, leads.room(backlog), leads.allowance(connection, backlog)
            ):
                claimed.append((backlog, claim))
                batches += len(claim.batches)
            elif time.monotonic() > deadline:
                break
        return claimed

    async def _work(self, backlog: Backlog, claim: Claim) -> None:
        async with asyncio.TaskGroup() as group:
            for batch in claim.batches:
                group.create_task(self._translate(backlog, claim, batch))
        await self._writer.run(leases.release, claim.lease_id)
        backlog.look_again()
        self.wake.set()

    async def _translate(self, backlog: Backlog, claim: Claim, batch: Batch) -> None:
        save = partial(self._save, backlog.direction_ids)
        text_id, text = next(iter(batch.items()))
        if len(text) <= longest_text(self.engine):
            await self.courier.deliver(batch, Errand(backlog.ask, claim.lease_id, save, claim.known))
        elif backlog.ask.pair[1] in ONE_HOP:
            await save(
                {text_id: Failure("too long", f"over {longest_text(self.engine):,} characters, to reword at once")}
            )
        elif text_id in claim.known:
            await save({text_id: Candidates(tuple(claim.known[text_id]))})
        else:
            await self._translate_in_pieces(backlog, claim, text_id, text, save)
        self._batches_out -= 1
        # Texts that a stopped lane drops have not come back, and must not make room for more forward hops.
        backlog.texts_out -= len(batch) if backlog.is_forward or not self.gate.closed.is_set() else 0
        self._crew.leads.hurry_returns(backlog)
        self._crew.nudge()

    async def _save(self, direction_ids: tuple[int, ...], outcomes: dict[int, Outcome]) -> None:
        await self._crew.save(direction_ids, outcomes)
        failed = sum(isinstance(outcome, Failure) for outcome in outcomes.values())
        self.translated += len(outcomes) - failed
        self.failed += failed

    async def _translate_in_pieces(self, backlog: Backlog, claim: Claim, text_id: int, text: str, save: Save) -> None:
        """Each piece is stored as a hop of its own, so a long text that is interrupted is not paid for twice.

        It gets no further candidates.
        """
        pair = backlog.ask.pair
        pieces = split_into_pieces(text, pair[0], longest_text(self.engine))
        ids = await self._writer.run(intern_texts, [piece.strip() for piece in pieces if has_letters(piece)])
        known = await self._writer.run(hops.known_translations, backlog.direction_id, list(ids.values()))

        async def save_pieces(outcomes: dict[int, Outcome]) -> None:
            translated = {key: outcome for key, outcome in outcomes.items() if isinstance(outcome, str)}
            await self._writer.run(hops.save_outcomes, [backlog.direction_id], translated, ())
            known.update(translated)
            failures.extend(outcome for outcome in outcomes.values() if isinstance(outcome, Failure))

        failures: list[Failure] = []
        for batch in pack(self.engine, [(key, piece) for piece, key in ids.items() if key not in known]):
            await self.courier.deliver(batch, Errand(Ask(pair), claim.lease_id, save_pieces, {}))
        if failures:
            await save({text_id: failures[0]})
        elif len(known) == len(ids):
            translations = {piece: known[key] for piece, key in ids.items()}
            whole = rejoin(pieces, translations, pair[1])
            await save({text_id: whole if backlog.ask.is_plain else Candidates((whole,))})

"""How far forward hops may run ahead of their return hops.

A forward hop alone is worth nothing. So whatever stops a crawl, few of them should be left without a way back.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from parapivot.crawler.scheduling.backlog import Backlog
from parapivot.store import ledger

# The lead may be this share of the texts that have come back, or one request if that is more.
_SHARE_OF_RETURNED = 0.5
# A pivot text may be longer than its source.
_GROWTH = 1.5


@dataclass
class _Leader:
    returns: list[Backlog]
    # What the latest texts cost on average, there and back.
    trip_nanodollars: float = 0


class Leads:
    def __init__(self, backlogs: Sequence[Backlog], ceiling: int) -> None:
        """Local engines cost nothing, so only a hosted engine's forward hops are held back."""
        self._ceiling = ceiling
        self._leaders = {
            backlog: _Leader([other for other in backlogs if other.follows(backlog.direction_id)])
            for backlog in backlogs
            if backlog.engine.hosted and backlog.is_forward
        }

    def is_held_back(self, backlog: Backlog) -> bool:
        return backlog in self._leaders and (backlog.was_refused or self.room(backlog) < backlog.request_texts)

    def is_dead_end(self, backlog: Backlog) -> bool:
        """Every engine that would bring its texts back has stopped."""
        returns = self._leaders[backlog].returns if backlog in self._leaders else []
        return bool(returns) and all(each.is_finished for each in returns)

    def note_change(self) -> None:
        for backlog in self._leaders:
            backlog.was_refused = False

    def hurry_returns(self, backlog: Backlog) -> None:
        """A part-filled request must not wait for texts that are held back until it has gone."""
        if backlog in self._leaders and not backlog.texts_out:
            for each in self._leaders[backlog].returns:
                each.hurry()

    def allowance(self, connection: Connection, backlog: Backlog) -> Callable[[list[str]], float]:
        """From the texts that are next, to how many of them may be claimed now."""

        def count(texts: list[str]) -> float:
            if backlog not in self._leaders or not texts:
                return math.inf
            leader, room = self._leaders[backlog], self.room(backlog)
            # Two names for one identity do the work once.
            ways_back = {each.direction_id: each for each in leader.returns if not each.is_finished}.values()
            cost = backlog.engine.cost(texts) + _GROWTH * sum(
                each.engine.cost(texts, each.ask.candidates) for each in ways_back
            )
            leader.trip_nanodollars = cost / len(texts)
            if not cost:
                return room
            promised = sum(self._lead(each) * own.trip_nanodollars for each, own in self._leaders.items())
            affordable = (self._ceiling - ledger.total_spend(connection) - promised) // leader.trip_nanodollars
            # With nothing under way, one text goes to the gate, which knows the exact price and stops the lane.
            return min(room, max(affordable, 0 if promised else 1))

        return count

    def _lead(self, backlog: Backlog) -> int:
        """The texts that have been claimed, and have not yet come back by any engine."""
        behind = [
            each.texts_waiting + each.texts_out for each in self._leaders[backlog].returns if not each.is_finished
        ]
        return backlog.texts_out + min(behind, default=0)

    def room(self, backlog: Backlog) -> float:
        """How many more texts may be claimed, going by those that have come back."""
        if backlog not in self._leaders:
            return math.inf
        lead = self._lead(backlog)
        return max(backlog.request_texts, _SHARE_OF_RETURNED * (backlog.texts_claimed - lead)) - lead

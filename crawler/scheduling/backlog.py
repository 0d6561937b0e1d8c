"""One direction's missing hops, handed out a lease at a time."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from sqlalchemy import Connection

from parapivot.basics.records import ONE_HOP
from parapivot.crawler.engines.base import Ask, Engine
from parapivot.crawler.scheduling.packing import Batch, pack, texts_per_request
from parapivot.store.hops import Feed, find_missing, known_candidates
from parapivot.store.leases import Leaseholder, leased_ranges
from parapivot.store.texts import fetch_texts, last_text_id

_LOOK_AGAIN_SECONDS = 0.5
# A model's batches are sorted by length within a lease, so its leases are long.
_BATCHES_PER_LOCAL_LEASE = 12


@dataclass(frozen=True)
class Claim:
    lease_id: int
    batches: list[Batch]
    # The candidates that some of its texts have already.
    known: Mapping[int, Sequence[str]]


class Backlog:
    """Walks each feed in order of text id. The cursors are only a shortcut: a feed is finished when a
    search that ignores them, and all leases, finds nothing missing."""

    def __init__(self, engine: Engine, ask: Ask, feeds: set[Feed], finished: set[Feed]) -> None:
        self.ask, self.feeds = ask, feeds
        self.direction_ids = next(iter(feeds)).direction_ids
        self.direction_id = self.direction_ids[0]
        self.engine, self._finished = engine, finished
        self._cursors = dict.fromkeys(feeds, 0)
        self._done_up_to = dict.fromkeys(feeds, 0)
        self._per_request = texts_per_request(engine)
        self._lease_batches = (
            max(1, engine.limits.concurrency // 2, 16 // self._per_request)
            if engine.hosted
            else _BATCHES_PER_LOCAL_LEASE
        )
        self._worth_claiming = 1 if engine.hosted else self._lease_batches
        # About how many requests' worth of texts are waiting.
        self._waiting = math.inf
        self._look_at = 0.0
        # The texts claimed so far, those of them that are not yet stored, and those known to wait for a claim.
        self.texts_claimed = self.texts_out = self.texts_waiting = 0
        # Its last claim was allowed nothing, so another is pointless until its lane has been woken.
        self.was_refused = False
        # How many texts it takes to fill a request, as last seen.
        self.request_texts = self._per_request

    @property
    def is_return(self) -> bool:
        return all(feed.upstream for feed in self.feeds)

    @property
    def is_forward(self) -> bool:
        return self.ask.pair[1] not in ONE_HOP and not any(feed.upstream for feed in self.feeds)

    @property
    def unfinished_feeds(self) -> int:
        return len(self.feeds - self._finished)

    @property
    def is_finished(self) -> bool:
        return not self.unfinished_feeds

    @property
    def is_ripe(self) -> bool:
        """Full requests are waiting, or no more texts will come."""
        return self._waiting >= self._worth_claiming or (self.is_due and not self._is_growing())

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._look_at

    def follows(self, direction_id: int) -> bool:
        return any(feed.after_direction_id == direction_id for feed in self.feeds)

    def hurry(self) -> None:
        if self.texts_waiting:
            self._look_at = 0

    def note_arrivals(self, texts: list[str]) -> None:
        self.texts_waiting += len(texts)
        self._waiting += self._fullness(texts)

    def look_again(self) -> None:
        if not self._is_growing():
            self._look_at = 0

    def claim(
        self, connection: Connection, holder: Leaseholder, room: float, allowance: Callable[[list[str]], float]
    ) -> Claim | None:
        """`allowance` says how many of the next texts may be taken. That is at most `room`, so few more are read."""
        most_batches = max(1, math.ceil(min(self._lease_batches, room / self.request_texts)))
        most = self._per_request * most_batches + 1
        taken = leased_ranges(connection, self.direction_id)
        found = {
            feed: find_missing(connection, feed, self._cursors[feed], most, taken)
            for feed in self.feeds - self._finished
        }
        ids = sorted(set().union(*found.values()))[:most]
        texts = fetch_texts(connection, ids)
        batches = list(islice(pack(self.engine, ((i, texts[i]) for i in ids)), most_batches + 1))
        if len(batches) > 1:
            self.request_texts = len(batches[0])
        has_more = len(batches) > most_batches
        # A last, part-filled request waits for more texts, unless the lane has nothing better to do.
        can_wait = self._is_growing() and (len(batches) > 1 or self.is_ripe) and self._per_request > 1
        spare = batches.pop() if batches and (has_more or can_wait) else {}
        allowed = _within(batches, allowance([text for batch in batches for text in batch.values()]))
        if batches and not allowed:
            self.was_refused = True
            return None
        has_more, batches = has_more or allowed != batches, allowed
        claimed_count = sum(map(len, batches))
        self.texts_claimed += claimed_count
        self.texts_out += claimed_count
        self.texts_waiting = max(len(ids), self.texts_waiting if has_more else 0) - claimed_count
        self._waiting = math.inf if has_more else min(self._fullness(list(spare.values())), 0.999)
        self._look_at = 0 if has_more else time.monotonic() + _LOOK_AGAIN_SECONDS
        last = max(batches[-1]) if batches else 0
        newest = last_text_id(connection)
        for feed, its_ids in found.items():
            later = next((text_id for text_id in its_ids if text_id > last), None)
            end = its_ids[-1] if len(its_ids) == most else newest
            self._cursors[feed] = end if later is None else later - 1
        if not batches:
            self._check_for_the_end(connection)
            return None
        if not self.engine.hosted:
            claimed = [item for batch in batches for item in batch.items()]
            batches = list(pack(self.engine, sorted(claimed, key=lambda item: -len(item[1]))))
        known = known_candidates(connection, self.direction_ids[:-1], [key for batch in batches for key in batch])
        return Claim(holder.take(connection, self.direction_id, ids[0], last), batches, known)

    def _check_for_the_end(self, connection: Connection) -> None:
        for feed in self.feeds - self._finished:
            if feed.upstream is None or feed.upstream in self._finished:
                first = find_missing(connection, feed, self._done_up_to[feed], most=1)
                if first:
                    self._cursors[feed] = self._done_up_to[feed] = first[0] - 1
                else:
                    self._finished.add(feed)

    def _is_growing(self) -> bool:
        return any(feed.upstream and feed.upstream not in self._finished for feed in self.feeds)

    def _fullness(self, texts: list[str]) -> float:
        by_size = sum(map(len, texts)) / self.engine.limits.size_per_request
        return max(len(texts) / self._per_request, by_size)


def _within(batches: list[Batch], most_texts: float) -> list[Batch]:
    """The whole batches that fit, or else a part of the first."""
    whole = [batch for batch, total in zip(batches, accumulate(map(len, batches)), strict=True) if total <= most_texts]
    return whole or [dict(islice(batch.items(), int(most_texts))) for batch in batches[:1] if most_texts >= 1]

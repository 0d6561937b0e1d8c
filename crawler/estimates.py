"""What is left to translate, and what it will take."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from parapivot.crawler.engines.base import Engine
from parapivot.crawler.engines.registry import Registry
from parapivot.crawler.scheduling.packing import texts_per_request
from parapivot.crawler.scheduling.pool import feeds_by_engine
from parapivot.store.briefs import unanswered_briefs, without_paid_briefs
from parapivot.store.hops import Feed, feeds_of, measure_missing
from parapivot.store.requests import Request
from parapivot.text.briefs import MOST_PER_BRIEF, Brief

_ASSUMED_LATENCY_SECONDS = 0.3


@dataclass(frozen=True)
class Estimate:
    engine: str
    hops: int
    # Return hops whose pivot text does not exist yet: taken to be distinct, and as long as their source.
    estimated_hops: int
    characters: int
    nanodollars: int
    # None for a local model, whose speed depends on the machine.
    seconds: float | None
    # What a ceiling must allow beyond `nanodollars`, so that every prompt for written examples can be sent.
    reserve: int = 0


def estimate(
    connection: Connection, registry: Registry, requests: Sequence[Request], retrying: bool = False
) -> list[Estimate]:
    """When `retrying`, failed hops count as missing."""
    requests, estimates = [without_paid_briefs(connection, each) for each in requests], []
    writing = {feeds_of(each)[0]: each for each in requests if each.audience.is_briefed}
    counted: set[Feed] = set()
    measured: dict[frozenset[Feed], tuple[int, int]] = {}

    def measure(feeds: set[Feed]) -> tuple[int, int]:
        key = frozenset(feeds)
        if key not in measured:
            measured[key] = measure_missing(connection, feeds, retrying)
        return measured[key]

    for name, by_ask in feeds_by_engine(requests).items():
        engine = registry[name]
        hops = estimated = characters = calls = cost = reserve = 0
        for ask, all_feeds in by_ask.items():
            # Two names for one identity share their hops.
            feeds = all_feeds - counted
            counted |= feeds
            known = measure(feeds)
            coming = [
                measure({feed.upstream for feed in feeds if feed.upstream and feed.after_direction_id == source})
                for source in {feed.after_direction_id for feed in feeds}
            ]
            its_hops, its_characters = map(sum, zip(known, *coming, strict=True))
            hops, characters = hops + its_hops, characters + its_characters
            if asked := [writing[feed] for feed in feeds if feed in writing]:
                briefs = {brief for each in asked for brief in unanswered_briefs(connection, each, retrying)}
                expected, most = _costs_of_writing(engine, briefs)
                cost, reserve = cost + expected, reserve + max(most - expected, 0)
            elif its_hops:
                cost += engine.expected_cost(its_hops, its_characters, ask.candidates)
            estimated += its_hops - known[0]
            calls += math.ceil(
                max(its_hops / texts_per_request(engine), its_characters / engine.limits.size_per_request)
            )
        seconds = _seconds(engine, hops, calls, characters)
        estimates.append(Estimate(name, hops, estimated, characters, cost, seconds, reserve))
    return estimates


def _costs_of_writing(engine: Engine, briefs: Collection[Brief]) -> tuple[int, int]:
    """The likely cost, and the most. A prompt is booked as if it asked for a full list, until its reply has come."""
    expected = sum(engine.expected_cost(1, len(str(each)), each.wanted) for each in briefs)
    most = {each: engine.cost([str(each)], each.wanted) for each in briefs}
    last_booking = max((engine.cost([str(each)], MOST_PER_BRIEF) - most[each] for each in briefs), default=0)
    return expected, sum(most.values()) + last_booking


def _seconds(engine: Engine, hops: int, calls: int, characters: int) -> float | None:
    if not engine.hosted:
        return None
    totals = {"requests": hops if engine.requests(2) > 1 else calls, "characters": characters}
    # A window's first filling needs no wait.
    waits = [(math.ceil(totals[each.unit] / each.amount) - 1) * each.seconds for each in engine.limits.windows]
    return max([*waits, math.ceil(calls / engine.limits.concurrency) * _ASSUMED_LATENCY_SECONDS])

"""How far each request has come, counted from the rows themselves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, func, or_, select, true

from parapivot.store.briefs import unanswered_briefs, without_paid_briefs
from parapivot.store.corpora import Corpus
from parapivot.store.hops import Feed, feeds_of, is_fault, is_wanted, needed, out
from parapivot.store.messages import count_messages
from parapivot.store.requests import Audience, Request
from parapivot.store.schema import directions, failures, round_trips, utterances
from parapivot.store.utterances import is_live


@dataclass(frozen=True)
class Progress:
    """In paraphrases. Further candidates that could not be had are no part of the total."""

    request: Request
    total: int
    done: int
    failed: int

    @property
    def left(self) -> int:
        return max(0, self.total - self.done - self.failed)


@dataclass(frozen=True)
class FailureCount:
    engine: str
    source: str
    target: str
    cause: str
    hops: int
    temporary: bool
    example: str


class _Members:
    """Some utterances. Their paraphrases are counted as a range of an index, less those of strangers in the range."""

    def __init__(self, connection: Connection, condition: ColumnElement[bool]) -> None:
        self._connection, self._condition, key = connection, condition, utterances.c.id
        count, first, last = connection.execute(
            select(func.count(), func.min(key), func.max(key)).where(condition)
        ).one()
        self.count, self._ends = int(count), (first or 1, last or 0)

    def count_paraphrases(self, *conditions: ColumnElement[bool]) -> int:
        owner, key = round_trips.c.utterance_id, utterances.c.id
        counted = [owner.between(*self._ends)]
        if self.count <= self._ends[1] - self._ends[0]:
            counted.append(owner.in_(select(key).where(key.between(*self._ends), ~self._condition)))
        # In one statement, so that a crawl adds nothing between the two.
        counts = (select(func.count()).where(*conditions, each).scalar_subquery() for each in counted)
        in_range, *strangers = map(int, self._connection.execute(select(*counts)).one())
        return in_range - sum(strangers)


def _failing_directions(connection: Connection) -> set[int]:
    has_failures = exists().where(failures.c.direction_id == directions.c.id)
    return set(connection.scalars(select(directions.c.id).where(has_failures)))


def measure_progress(connection: Connection, requests: Sequence[Request], retrying: bool = False) -> list[Progress]:
    """When `retrying`, what has failed counts as left."""
    failing = _failing_directions(connection)

    def count(*conditions: Any) -> int:
        return connection.execute(select(func.count()).select_from(utterances).where(*conditions)).scalar_one()

    @cache
    def members(audience: Audience) -> _Members:
        return _Members(connection, is_wanted(audience) & audience.sent.is_not(None))

    def count_lost(request: Request, last_id: int) -> int:
        """The utterances that a failure keeps from the candidate in this direction."""
        wanted, first_ids = is_wanted(request.audience), failing & {request.forward_id}
        last_ids = failing & {request.back_id, last_id}
        if request.route.is_one_hop:
            first_ids, last_ids = last_ids, set()
        lost = 0
        if first_ids:
            lost += count(wanted, request.audience.sent.in_(_failed_texts(first_ids, retrying)))
        if last_ids:
            stranded = (
                out.c.direction_id == request.forward_id,
                out.c.returned_id.in_(_failed_texts(last_ids, retrying)),
            )
            lost += count(wanted, utterances.c.sent_id.in_(select(out.c.sent_id).where(*stranded)))
        return lost

    measured = []
    for request in (without_paid_briefs(connection, each) for each in requests):
        own, along = members(request.audience), round_trips.c.route_id == request.route_id
        done = (
            0
            if request.is_remade
            else sum(own.count_paraphrases(along, round_trips.c.variant == variant) for variant, _ in request.variants)
        )
        failed, *lacking = (count_lost(request, last_id) for _, last_id in request.variants)
        if request.audience.is_briefed:
            briefs = unanswered_briefs(connection, request, retrying)
            lacking += (max(request.candidates - each.wanted, 0) for each in briefs)
        measured.append(Progress(request, own.count * request.candidates - sum(lacking), done, failed))
    return measured


def _failed_texts(direction_ids: set[int], retrying: bool) -> Select[int]:
    return select(failures.c.sent_id).where(
        failures.c.direction_id.in_(direction_ids), ~is_fault() if retrying else true()
    )


def count_failures(connection: Connection, requests: Sequence[Request]) -> list[FailureCount]:
    """Failed hops that the requests still need, by engine, direction and cause."""
    failing = _failing_directions(connection)
    feeds: dict[tuple[int, str, tuple[str, str]], set[Feed]] = defaultdict(set)
    first_of: dict[int, int] = {}
    for request in requests:
        for feed, (engine, pair) in zip(feeds_of(request), request.legs, strict=True):
            if feed.direction_id in failing:
                feeds[feed.direction_id, engine, pair].add(feed)
            if feed.more_ids and feed.more_ids[-1] in failing:
                feeds[feed.more_ids[-1], engine, pair].add(feed)
                first_of[feed.more_ids[-1]] = feed.direction_id
    counts = []
    for (direction_id, engine, pair), its_feeds in feeds.items():
        queries = [needed(feed) for feed in its_feeds]
        is_needed = or_(*(query.where(query.selected_columns[0] == failures.c.sent_id).exists() for query in queries))
        if direction_id in first_of:  # A top-up that failed. Those with no first candidate are counted there.
            is_needed &= exists().where(
                out.c.direction_id == first_of[direction_id], out.c.sent_id == failures.c.sent_id
            )
        rows = connection.execute(
            select(failures.c.cause, func.count(), failures.c.temporary, func.min(failures.c.detail))
            .where(failures.c.direction_id == direction_id, is_fault(), is_needed)
            .group_by(failures.c.cause, failures.c.temporary)
            .order_by(failures.c.cause)
        )
        counts += [
            FailureCount(engine, *pair, cause, hops, temporary, example) for cause, hops, temporary, example in rows
        ]
    return counts


def count_contents(connection: Connection, corpus: Corpus) -> dict[str, int]:
    live = (utterances.c.corpus_id == corpus.id) & is_live()
    members = _Members(connection, live)
    test = connection.execute(select(func.count()).where(live, utterances.c.split == "test")).scalar_one()
    return {
        "train": members.count - test,
        "test": test,
        "unlabelled": count_messages(connection, corpus),
        "paraphrases": members.count_paraphrases(),
    }

"""How far each request has come, counted from the rows themselves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, func, or_, select

from parapivot.crawler.store.corpora import Corpus
from parapivot.crawler.store.hops import Feed, feeds_of, is_wanted, needed, out
from parapivot.crawler.store.requests import Request
from parapivot.crawler.store.schema import CRAWLED, directions, failures, round_trips, utterances
from parapivot.crawler.store.utterances import is_live


@dataclass(frozen=True)
class Progress:
    """In paraphrases."""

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


def measure_progress(connection: Connection, requests: Sequence[Request]) -> list[Progress]:
    failing = _failing_directions(connection)

    def count(*conditions: Any) -> int:
        return connection.execute(select(func.count()).select_from(utterances).where(*conditions)).scalar_one()

    @cache
    def members(corpus_id: int, with_test: bool) -> _Members:
        return _Members(connection, is_wanted(corpus_id, with_test) & utterances.c.sent_id.is_not(None))

    measured = []
    for request in requests:
        wanted, own = is_wanted(request.corpus.id, request.with_test), members(request.corpus.id, request.with_test)
        done = own.count_paraphrases(round_trips.c.route_id == request.route_id, round_trips.c.variant == CRAWLED)
        failed = 0
        if request.forward_id in failing:
            lost = select(failures.c.sent_id).filter_by(direction_id=request.forward_id)
            failed += count(wanted, utterances.c.sent_id.in_(lost))
        if request.back_id in failing:
            lost = select(failures.c.sent_id).filter_by(direction_id=request.back_id)
            stranded = select(out.c.sent_id).where(
                out.c.direction_id == request.forward_id, out.c.returned_id.in_(lost)
            )
            failed += count(wanted, utterances.c.sent_id.in_(stranded))
        measured.append(Progress(request, own.count, done, failed))
    return measured


def count_failures(connection: Connection, requests: Sequence[Request]) -> list[FailureCount]:
    """Failed hops that the requests still need, by engine, direction and cause."""
    failing = _failing_directions(connection)
    feeds: dict[tuple[int, str, tuple[str, str]], set[Feed]] = defaultdict(set)
    for request in requests:
        for feed, (engine, pair) in zip(feeds_of(request), request.legs, strict=True):
            if feed.direction_id in failing:
                feeds[feed.direction_id, engine, pair].add(feed)
    counts = []
    for (direction_id, engine, pair), its_feeds in feeds.items():
        queries = [needed(feed) for feed in its_feeds]
        is_needed = or_(*(query.where(query.selected_columns[0] == failures.c.sent_id).exists() for query in queries))
        rows = connection.execute(
            select(failures.c.cause, func.count(), failures.c.temporary, func.min(failures.c.detail))
            .where(failures.c.direction_id == direction_id, is_needed)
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
    return {"train": members.count - test, "test": test, "paraphrases": members.count_paraphrases()}

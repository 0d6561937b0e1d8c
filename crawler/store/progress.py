"""How far each request has come, counted from the rows themselves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection, func, or_, select

from crawler.store.corpora import Corpus
from crawler.store.hops import Feed, feeds_of, is_wanted, needed, out
from crawler.store.requests import Request
from crawler.store.schema import CRAWLED, failures, round_trips, utterances
from crawler.store.utterances import is_live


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


def measure_progress(connection: Connection, requests: Sequence[Request]) -> list[Progress]:
    failing = set(connection.scalars(select(failures.c.direction_id).distinct()))

    def count(*conditions: Any) -> int:
        return connection.execute(select(func.count()).select_from(utterances).where(*conditions)).scalar_one()

    @cache
    def total(corpus_id: int, with_test: bool) -> int:
        return count(is_wanted(corpus_id, with_test), utterances.c.sent_id.is_not(None))

    measured = []
    for request in requests:
        wanted = is_wanted(request.corpus.id, request.with_test)
        written = select(round_trips.c.utterance_id).filter_by(route_id=request.route_id, variant=CRAWLED)
        done = count(wanted, written.where(round_trips.c.utterance_id == utterances.c.id).exists())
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
        measured.append(Progress(request, total(request.corpus.id, request.with_test), done, failed))
    return measured


def count_failures(connection: Connection, requests: Sequence[Request]) -> list[FailureCount]:
    """Failed hops that the requests still need, by engine, direction and cause."""
    failing = set(connection.scalars(select(failures.c.direction_id).distinct()))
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
    live = (utterances.c.corpus_id == corpus.id, is_live())
    by_split = dict(
        connection.execute(select(utterances.c.split, func.count()).where(*live).group_by(utterances.c.split)).all()
    )
    paraphrases = connection.execute(select(func.count()).select_from(utterances.join(round_trips)).where(*live))
    return {
        "train": by_split.get("train", 0),
        "test": by_split.get("test", 0),
        "paraphrases": paraphrases.scalar_one(),
    }

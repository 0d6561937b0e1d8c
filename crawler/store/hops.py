"""Finding the hops that are missing, storing those that land, and completing paraphrases from them."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Text,
    and_,
    bindparam,
    cast,
    delete,
    exists,
    func,
    literal_column,
    select,
    union,
)

from parapivot.crawler.records import Failure, Outcome
from parapivot.crawler.store.bulk import insert_columns, insert_new, read_columns
from parapivot.crawler.store.requests import Request
from parapivot.crawler.store.round_trips import add_round_trips
from parapivot.crawler.store.schema import CRAWLED, failures, hops, requests, round_trips, texts, utterances
from parapivot.crawler.store.texts import fetch_texts, intern_texts
from parapivot.crawler.store.utterances import is_live
from parapivot.crawler.text.protection import restore

TextRange = tuple[int, int]
out, back = hops.alias("outward"), hops.alias("back")


class Feed(NamedTuple):
    """The texts that a corpus needs translated in one direction: its own, or a forward direction's results."""

    corpus_id: int
    with_test: bool
    direction_id: int
    after_direction_id: int | None = None

    @property
    def upstream(self) -> "Feed | None":
        if self.after_direction_id is None:
            return None
        return Feed(self.corpus_id, self.with_test, self.after_direction_id)


def feeds_of(request: Request) -> tuple[Feed, Feed]:
    scope = request.corpus.id, request.with_test
    return Feed(*scope, request.forward_id), Feed(*scope, request.back_id, request.forward_id)


def is_wanted(corpus_id: int, with_test: bool) -> ColumnElement[bool]:
    wanted = and_(utterances.c.corpus_id == corpus_id, is_live())
    return wanted if with_test else wanted & (utterances.c.split == "train")


def _probe(*conditions: ColumnElement[bool]) -> ColumnElement[Any]:
    """Null unless a row meets the conditions. PostgreSQL would turn EXISTS into a join, and plan it on stale counts."""
    return select(literal_column("1")).where(*conditions).limit(literal_column("1")).scalar_subquery()


def needed(feed: Feed) -> Select[Any]:
    """The feed's text ids, with repeats."""
    wanted = is_wanted(feed.corpus_id, feed.with_test)
    if feed.after_direction_id is None:
        return select(utterances.c.sent_id.label("text_id")).where(wanted, utterances.c.sent_id.is_not(None))
    return select(out.c.returned_id.label("text_id")).where(
        out.c.direction_id == feed.after_direction_id,
        _probe(wanted, utterances.c.sent_id == out.c.sent_id).is_not(None),
    )


def _missing(feed: Feed, retrying: bool = False) -> Select[Any]:
    query = needed(feed)
    for table in (hops,) if retrying else (hops, failures):
        query = query.where(
            _probe(table.c.direction_id == feed.direction_id, table.c.sent_id == query.selected_columns[0]).is_(None)
        )
    return query


@lru_cache(maxsize=1024)
def _next_missing(feed: Feed, ranges_left_out: int) -> Select[Any]:
    query = _missing(feed)
    text_id = query.selected_columns[0]
    outside = (~text_id.between(bindparam(f"first{n}"), bindparam(f"last{n}")) for n in range(ranges_left_out))
    return query.where(text_id > bindparam("after"), *outside).distinct().order_by(text_id).limit(bindparam("most"))


def find_missing(
    connection: Connection, feed: Feed, after: int, most: int, outside: Iterable[TextRange] = ()
) -> list[int]:
    ahead = [each for each in outside if each[1] > after]
    ends = {f"{end}{n}": each[side] for n, each in enumerate(ahead) for side, end in enumerate(("first", "last"))}
    return sorted(read_columns(connection, _next_missing(feed, len(ahead)), {"after": after, "most": most} | ends)[0])


def measure_missing(connection: Connection, feeds: Collection[Feed], retrying: bool = False) -> tuple[int, int]:
    """How many distinct texts the feeds of one direction still need, and their characters."""
    if not feeds:
        return 0, 0
    queries = [_missing(feed, retrying) for feed in feeds]
    ids = union(*queries) if len(queries) > 1 else queries[0]
    count, characters = connection.execute(
        select(func.count(), func.sum(func.length(texts.c.text))).where(texts.c.id.in_(ids))
    ).one()
    return count, int(characters or 0)


def clear_failures(connection: Connection, feed: Feed) -> None:
    connection.execute(
        delete(failures).where(failures.c.direction_id == feed.direction_id, failures.c.sent_id.in_(needed(feed)))
    )


def known_translations(connection: Connection, direction_id: int, text_ids: Collection[int]) -> dict[int, str]:
    rows = connection.execute(
        select(hops.c.sent_id, texts.c.text)
        .join(texts, texts.c.id == hops.c.returned_id)
        .where(hops.c.direction_id == direction_id, hops.c.sent_id.in_(text_ids))
    )
    return dict(rows.all())


def save_outcomes(
    connection: Connection, direction_id: int, outcomes: Mapping[int, Outcome], active: Sequence[Request]
) -> None:
    """Store a reply, and with it every paraphrase of the active requests that it completes."""
    translated = {sent: outcome for sent, outcome in outcomes.items() if isinstance(outcome, str)}
    failed = [(direction_id, sent, *why) for sent, why in outcomes.items() if isinstance(why, Failure)]
    insert_new(connection, failures, ("direction_id", "sent_id", "cause", "detail", "temporary"), failed)
    if not translated:
        return
    ids = intern_texts(connection, translated.values())
    columns = [direction_id] * len(translated), list(translated), list(map(ids.__getitem__, translated.values()))
    insert_columns(connection, hops, ("direction_id", "sent_id", "returned_id"), columns)
    landed = min(translated), max(translated)
    for request in active:
        if request.forward_id == direction_id:
            complete(connection, request, landed)
        if request.back_id == direction_id:
            complete(connection, request, landed, by_pivot_text=True)


@lru_cache(maxsize=1024)
def _completable(request: Request, by_pivot_text: bool) -> Select[int, int, int, str]:
    # Another process may have given an engine's name a new identity since this one started.
    still_asked = exists().where(
        requests.c.corpus_id == request.corpus.id,
        requests.c.route_id == request.route_id,
        requests.c.forward_id == request.forward_id,
        requests.c.back_id == request.back_id,
    )
    written = _probe(
        round_trips.c.utterance_id == utterances.c.id,
        round_trips.c.route_id == request.route_id,
        round_trips.c.variant == CRAWLED,
    )
    landed = out.c.returned_id if by_pivot_text else out.c.sent_id
    way_back = (back.c.direction_id == request.back_id) & (back.c.sent_id == out.c.returned_id)
    result = select(back.c.returned_id).where(way_back).scalar_subquery()
    return (
        select(utterances.c.id, out.c.returned_id, result.label("result_id"), cast(utterances.c.stand_ins, Text))
        .select_from(out)
        .join(utterances, utterances.c.sent_id == out.c.sent_id)
        .where(out.c.direction_id == request.forward_id, landed.between(bindparam("first"), bindparam("last")))
        .where(result.is_not(None), is_wanted(request.corpus.id, request.with_test), still_asked, written.is_(None))
    )


def complete(connection: Connection, request: Request, among: TextRange, by_pivot_text: bool = False) -> None:
    """Write the request's paraphrases whose two hops are both stored, for a range of texts."""
    bounds = {"first": among[0], "last": among[1]}
    owners, pivot_texts, results, stand_ins = read_columns(connection, _completable(request, by_pivot_text), bounds)
    protected = [row for row, values in enumerate(stand_ins) if values]
    returned = fetch_texts(connection, {results[row] for row in protected})
    restored = {row: restore(returned[results[row]], json.loads(stand_ins[row])) for row in protected}
    ids = intern_texts(connection, restored.values())
    for row, text in restored.items():
        results[row] = ids[text]
    add_round_trips(connection, owners, [request.route_id] * len(owners), [CRAWLED] * len(owners), pivot_texts, results)


def text_ranges(connection: Connection, request: Request, size: int) -> list[TextRange]:
    """Ranges that cover the corpus's texts, `size` utterances to each."""
    ranges: list[TextRange] = []
    sent = utterances.c.sent_id
    while True:
        after = ranges[-1][1] if ranges else 0
        page = select(sent).where(utterances.c.corpus_id == request.corpus.id, sent > after)
        last = connection.scalar(select(func.max(page.order_by(sent).limit(size).subquery().c.sent_id)))
        if last is None:
            return ranges
        ranges.append((after + 1, last))

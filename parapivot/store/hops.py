"""Finding the hops that are missing, storing those that land, and completing paraphrases from them."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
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
    null,
    select,
    true,
    union,
)

from parapivot.basics.records import Failure, Outcome, texts_in
from parapivot.store.bulk import insert_columns, insert_new, read_columns
from parapivot.store.requests import Audience, Request
from parapivot.store.round_trips import add_round_trips
from parapivot.store.schema import failures, hops, picks, requests, round_trips, texts, utterances
from parapivot.store.texts import fetch_texts, intern_texts
from parapivot.store.utterances import is_live
from parapivot.text.protection import restore

TextRange = tuple[int, int]
out, back = hops.alias("outward"), hops.alias("back")


# The failure that stands for a candidate which an engine did not have. It is no fault, and is never retried.
_NO_MORE = Failure("no more candidates")


class Feed(NamedTuple):
    """The texts that some utterances need translated in one direction: their own, or a forward direction's results."""

    audience: Audience
    direction_id: int
    after_direction_id: int | None = None
    more_ids: tuple[int, ...] = ()

    @property
    def direction_ids(self) -> tuple[int, ...]:
        """One for each candidate."""
        return self.direction_id, *self.more_ids

    @property
    def upstream(self) -> "Feed | None":
        return None if self.after_direction_id is None else Feed(self.audience, self.after_direction_id)


def feeds_of(request: Request) -> tuple[Feed, ...]:
    if request.route.is_one_hop:
        return (Feed(request.audience, request.back_id, None, request.more_ids),)
    return Feed(request.audience, request.forward_id), Feed(
        request.audience, request.back_id, request.forward_id, request.more_ids
    )


def is_wanted(audience: Audience) -> ColumnElement[bool]:
    wanted = and_(utterances.c.corpus_id == audience.corpus_id, is_live())
    if audience.picked_for is not None:
        wanted &= _probe(picks.c.route_id == audience.picked_for, picks.c.utterance_id == utterances.c.id).is_not(None)
    if audience.left_out:
        wanted &= utterances.c.id.not_in(audience.left_out)
    return wanted if audience.with_test else wanted & (utterances.c.split == "train")


def _probe(*conditions: ColumnElement[bool]) -> ColumnElement[Any]:
    """Null unless a row meets the conditions. PostgreSQL would turn EXISTS into a join, and plan it on stale counts."""
    return select(literal_column("1")).where(*conditions).limit(literal_column("1")).scalar_subquery()


def needed(feed: Feed) -> Select[Any]:
    """The feed's text ids, with repeats."""
    wanted, sent = is_wanted(feed.audience), feed.audience.sent
    if feed.after_direction_id is None:
        return select(sent.label("text_id")).where(wanted, sent.is_not(None))
    return select(out.c.returned_id.label("text_id")).where(
        out.c.direction_id == feed.after_direction_id,
        _probe(wanted, sent == out.c.sent_id).is_not(None),
    )


def _missing(feed: Feed, retrying: bool = False) -> Select[Any]:
    query = needed(feed)
    text_id, last = query.selected_columns[0], feed.direction_ids[-1]
    query = query.where(_probe(hops.c.direction_id == last, hops.c.sent_id == text_id).is_(None))
    if retrying and not feed.more_ids:
        return query
    for direction_id in {last} if retrying else {feed.direction_id, last}:
        is_final = failures.c.cause == _NO_MORE.cause if retrying else true()
        query = query.where(
            _probe(failures.c.direction_id == direction_id, failures.c.sent_id == text_id, is_final).is_(None)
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


def is_fault() -> ColumnElement[bool]:
    return failures.c.cause != _NO_MORE.cause


def clear_failures(connection: Connection, feed: Feed) -> None:
    connection.execute(
        delete(failures).where(
            failures.c.direction_id.in_(feed.direction_ids), is_fault(), failures.c.sent_id.in_(needed(feed))
        )
    )


def known_translations(connection: Connection, direction_id: int, text_ids: Collection[int]) -> dict[int, str]:
    rows = connection.execute(
        select(hops.c.sent_id, texts.c.text)
        .join(texts, texts.c.id == hops.c.returned_id)
        .where(hops.c.direction_id == direction_id, hops.c.sent_id.in_(text_ids))
    )
    return dict(rows.all())


def known_candidates(
    connection: Connection, direction_ids: Sequence[int], text_ids: Collection[int]
) -> dict[int, list[str]]:
    known: dict[int, list[str]] = {}
    for direction_id in direction_ids:
        found = known_translations(connection, direction_id, text_ids)
        for text_id, text in found.items():
            known.setdefault(text_id, []).append(text)
        if not (text_ids := found.keys()):
            break
    return known


def save_outcomes(
    connection: Connection, direction_ids: Sequence[int], outcomes: Mapping[int, Outcome], active: Sequence[Request]
) -> None:
    """Store a reply, a direction to each candidate, and every paraphrase of the active requests that it completes."""
    for index, direction_id in enumerate(direction_ids):
        translated, failed = {}, {}
        for sent, outcome in outcomes.items():
            if index < len(own := texts_in(outcome)):
                translated[sent] = own[index]
            elif not isinstance(outcome, str):
                failed[sent] = outcome if isinstance(outcome, Failure) else _NO_MORE
        if len(direction_ids) > 1:
            # A top-up leaves what is there, and fills the places that an earlier reply could not.
            failed = {
                sent: failed[sent] for sent in failed.keys() - known_translations(connection, direction_id, failed)
            }
            connection.execute(
                delete(failures).where(failures.c.direction_id == direction_id, failures.c.sent_id.in_(outcomes))
            )
        insert_new(
            connection, failures, failures.c.keys(), [(direction_id, sent, *why) for sent, why in failed.items()]
        )
        if translated:
            _save_hops(connection, direction_id, translated, active)


def _save_hops(
    connection: Connection, direction_id: int, translated: dict[int, str], active: Sequence[Request]
) -> None:
    ids = intern_texts(connection, translated.values())
    columns = [direction_id] * len(translated), list(translated), list(map(ids.__getitem__, translated.values()))
    insert_columns(connection, hops, ("direction_id", "sent_id", "returned_id"), columns)
    landed = min(translated), max(translated)
    for request in active:
        is_round_trip = not request.route.is_one_hop
        for variant, last_id in request.variants:
            if last_id == direction_id:
                _complete(connection, request, variant, landed, by_pivot_text=is_round_trip)
            elif request.forward_id == direction_id and is_round_trip:
                _complete(connection, request, variant, landed)


@lru_cache(maxsize=1024)
def _completable(request: Request, variant: int, by_pivot_text: bool) -> Select[*tuple[Any, ...]]:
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
        round_trips.c.variant == variant,
    )
    landed, is_direct = out.c.returned_id if by_pivot_text else out.c.sent_id, request.route.is_one_hop
    last_hop = (
        back.c.direction_id == dict(request.variants)[variant],
        back.c.sent_id == (out.c.sent_id if is_direct else out.c.returned_id),
    )
    result = select(back.c.returned_id).where(*last_hop).scalar_subquery()
    pivot_text = cast(null(), BigInteger) if is_direct else out.c.returned_id
    return (
        select(
            utterances.c.id,
            pivot_text.label("pivot_text_id"),
            result.label("result_id"),
            cast(utterances.c.stand_ins, Text),
        )
        .select_from(out)
        .join(utterances, request.audience.sent == out.c.sent_id)
        .where(out.c.direction_id == request.forward_id, landed.between(bindparam("first"), bindparam("last")))
        .where(result.is_not(None), is_wanted(request.audience), still_asked, written.is_(None))
    )


def complete(connection: Connection, request: Request, among: TextRange) -> None:
    """Write the request's paraphrases whose hops are all stored, for a range of texts."""
    for variant, _ in request.variants:
        _complete(connection, request, variant, among)


def _complete(
    connection: Connection, request: Request, variant: int, among: TextRange, by_pivot_text: bool = False
) -> None:
    query, bounds = _completable(request, variant, by_pivot_text), {"first": among[0], "last": among[1]}
    owners, pivot_texts, results, stand_ins = read_columns(connection, query, bounds)
    protected = [row for row, values in enumerate(stand_ins) if values]
    returned = fetch_texts(connection, {results[row] for row in protected})
    restored = {row: restore(returned[results[row]], json.loads(stand_ins[row])) for row in protected}
    ids = intern_texts(connection, restored.values())
    for row, text in restored.items():
        results[row] = ids[text]
    add_round_trips(connection, owners, [request.route_id] * len(owners), [variant] * len(owners), pivot_texts, results)


def text_ranges(connection: Connection, request: Request, size: int) -> list[TextRange]:
    """Ranges that cover the corpus's texts, `size` utterances to each."""
    ranges: list[TextRange] = []
    sent = request.audience.sent
    while True:
        after = ranges[-1][1] if ranges else 0
        page = select(sent).where(utterances.c.corpus_id == request.corpus.id, sent > after)
        last = connection.scalar(select(func.max(page.order_by(sent).limit(size).subquery().c[0])))
        if last is None:
            return ranges
        ranges.append((after + 1, last))

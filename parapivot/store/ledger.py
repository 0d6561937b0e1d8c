"""Money and rate windows, kept in the store so that restarts and other processes share them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, select, update

from parapivot.basics.limits import Window
from parapivot.store.bulk import insert_new
from parapivot.store.database import now
from parapivot.store.schema import bookings, spend

# Further ahead than this, nothing is booked: a wait of an hour must not be charged for.
_HORIZON_SECONDS = 0.5
_AT_ONCE_SECONDS = 0.01
_HISTORY_SECONDS = 2 * 86400


class Usage(NamedTuple):
    requests: int = 0
    characters: int = 0
    nanodollars: int = 0


@dataclass(frozen=True)
class Booking:
    id: int | None
    usage: Usage
    # On this process's monotonic clock.
    send_at: float


@dataclass(frozen=True)
class NotYet:
    seconds: float


@dataclass(frozen=True)
class OverBudget:
    pass


Answer = Booking | NotYet | OverBudget
_own = bookings.c.engine == bindparam("name")
_LATEST = select(bookings).where(_own).order_by(bookings.c.total_requests.desc()).limit(1)
_FIRST_TO_REACH = {
    unit: select(bookings.c.send_at, bookings.c[f"total_{unit}"] - bookings.c[unit])
    .where(_own, bookings.c[f"total_{unit}"] >= bindparam("total"))
    .order_by(bookings.c[f"total_{unit}"])
    .limit(1)
    for unit in ("requests", "characters")
}
_BOOK = bookings.insert().returning(bookings.c.id)
_TOTAL_SPEND = select(func.sum(spend.c.nanodollars))
_CHARGE = (
    update(spend)
    .where(spend.c.engine == bindparam("name"))
    .values({name: spend.c[name] + bindparam(f"more_{name}") for name in Usage._fields})
)


def margin(window: Window) -> float:
    """A service times its window by arrival, and one request may travel faster than another."""
    return min(0.02 * window.seconds + 0.005, 2)


def book_each(
    connection: Connection, engine: str, usages: Sequence[Usage], windows: Sequence[Window], ceiling: int
) -> list[Answer]:
    """Far from every limit, several requests take one place in the windows, for the price of one booking."""
    total = Usage(*map(sum, zip(*usages, strict=True)))
    fits = all(getattr(total, window.unit) <= window.amount for window in windows)
    if len(usages) > 1 and fits and _spacing(windows, total.requests) <= _AT_ONCE_SECONDS:
        together = book(connection, engine, total, windows, ceiling, _AT_ONCE_SECONDS)
        if isinstance(together, Booking):
            return [replace(together, usage=usage) for usage in usages]
    return [book(connection, engine, usage, windows, ceiling) for usage in usages]


def book(
    connection: Connection,
    engine: str,
    usage: Usage,
    windows: Sequence[Window],
    ceiling: int,
    horizon_seconds: float = _HORIZON_SECONDS,
) -> Answer:
    """Record a request's cost, and its place in the engine's windows, before it is sent."""
    if usage.nanodollars and total_spend(connection) + usage.nanodollars > ceiling:
        return OverBudget()
    booking_id, send_at = None, time.monotonic()
    if windows:
        moment, send_at = now(connection), time.monotonic()
        latest = connection.execute(_LATEST, {"name": engine}).mappings().first()
        totals = {
            f"total_{unit}": getattr(usage, unit) + (latest[f"total_{unit}"] if latest else 0)
            for unit in _FIRST_TO_REACH
        }
        slot = max(moment, latest["send_at"] + _spacing(windows, latest["requests"])) if latest else moment
        for window in windows:
            slot = max(slot, _room_at(connection, engine, window, totals[f"total_{window.unit}"]))
        if slot - moment > horizon_seconds:
            return NotYet(slot - moment - horizon_seconds / 2)
        row = {"engine": engine, "send_at": slot, "requests": usage.requests, "characters": usage.characters}
        booking_id = connection.execute(_BOOK, row | totals).scalar_one()
        send_at += slot - moment
    charge(connection, engine, usage)
    return Booking(booking_id, usage, send_at)


def _spacing(windows: Sequence[Window], requests: int) -> float:
    """Short request windows are filled evenly, since services often enforce them more finely than they say."""
    short = [window for window in windows if window.unit == "requests" and window.seconds <= 60]
    return max((requests * (window.seconds + margin(window)) / window.amount for window in short), default=0)


def _room_at(connection: Connection, engine: str, window: Window, total: int) -> float:
    """When enough old requests will have left the window for the running total to reach `total`."""
    must_leave = total - window.amount
    if must_leave <= 0:
        return 0
    last = connection.execute(_FIRST_TO_REACH[window.unit], {"name": engine, "total": must_leave}).first()
    if last is None or last[1] >= must_leave:
        return 0  # They left so long ago that they have been pruned.
    return float(last[0]) + window.seconds + margin(window)


def charge(connection: Connection, engine: str, usage: Usage) -> None:
    values = {"name": engine} | {f"more_{name}": amount for name, amount in usage._asdict().items()}
    if not connection.execute(_CHARGE, values).rowcount:
        insert_new(connection, spend, ("engine", *Usage._fields), [(engine, *usage)])


def refund(connection: Connection, engine: str, booking: Booking) -> None:
    """Give back the money and characters of a request that was refused or never sent."""
    charge(connection, engine, Usage(*(-amount for amount in booking.usage)))
    place = connection.scalar(select(bookings.c.total_requests).filter_by(id=booking.id))
    if place is not None:
        fewer = bookings.c.characters - booking.usage.characters
        connection.execute(update(bookings).filter_by(id=booking.id).values(characters=fewer))
        connection.execute(
            update(bookings)
            .where(bookings.c.engine == engine, bookings.c.total_requests >= place)
            .values(total_characters=bookings.c.total_characters - booking.usage.characters)
        )


def prune_bookings(connection: Connection) -> None:
    first_kept = connection.scalar(
        select(bookings.c.id)
        .where(bookings.c.send_at > now(connection) - _HISTORY_SECONDS)
        .order_by(bookings.c.id)
        .limit(1)
    )
    connection.execute(delete(bookings).where(bookings.c.id < first_kept) if first_kept else delete(bookings))


def total_spend(connection: Connection) -> int:
    return int(connection.scalar(_TOTAL_SPEND) or 0)


def spend_by_engine(connection: Connection) -> dict[str, Usage]:
    return {engine: Usage(*usage) for engine, *usage in connection.execute(select(spend).order_by(spend.c.engine))}

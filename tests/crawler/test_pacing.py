"""Pacing, windows and packing, without sleeping."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parapivot.basics.limits import Window
from parapivot.crawler.engines.registry import Registry
from parapivot.crawler.scheduling.pacing import Pace
from parapivot.crawler.scheduling.packing import longest_text, pack
from parapivot.store import ledger
from parapivot.text.sentences import has_letters, rejoin, split_into_pieces


def working_at(rate):
    pace = Pace(assumed_rate=2 * rate)
    for request in range(3 * rate):
        pace.accepted(request / rate, request / rate)
    return pace


def test_a_refusal_slows_to_just_under_what_was_accepted_and_time_restores_it():
    pace = working_at(20)
    assert pace.rate(3) == math.inf
    pace.throttled(3, sent_at=3, retry_after=2)
    assert pace.paused_until == 5
    assert 18 < pace.rate(5) < 20 < pace.rate(25) < 40 < pace.rate(60)


def test_refusals_in_a_row_halve_the_rate_but_those_already_in_flight_do_not():
    pace = working_at(20)
    for _ in range(10):
        pace.throttled(3, sent_at=2.9, retry_after=None)
    assert pace.strikes == 1
    pace.throttled(4, sent_at=4, retry_after=None)
    assert 9 < pace.rate(pace.paused_until) < 10.5
    for _ in range(8):
        pace.throttled(pace.paused_until, sent_at=pace.paused_until, retry_after=None)
    assert pace.rate(pace.paused_until) < 2 < 18 < pace.rate(pace.paused_until + 5)


def test_an_outage_lengthens_the_pause_up_to_a_limit_and_one_success_ends_it():
    pace, now, pauses = working_at(20), 3.0, []
    for _ in range(14):
        pace.faulted(now, sent_at=now, retry_after=None)
        pauses.append(max(0, pace.paused_until - now))
        now += pauses[-1] + 0.1
    assert pauses == pytest.approx([0, 0, 0.25, 0.5, 1, 2, 4, 8, 16, 30, 30, 30, 30, 30])
    pace.accepted(now, sent_at=now)
    assert pace.strikes == 0


def test_bookings_fill_sliding_windows_and_never_overfill_them(either, monkeypatch):
    either.add_texts(["a"])
    windows, clock, sent = [Window("requests", 20, 1), Window("characters", 5000, 10)], [1000.0], []
    monkeypatch.setattr(ledger, "now", lambda _: clock[0])
    with either.store().writing() as connection:
        for request in range(400):
            size = 10 + request * 37 % 90
            while isinstance(answer := ledger.book(connection, "e", ledger.Usage(1, size), windows, 0), ledger.NotYet):
                clock[0] += answer.seconds
            if request % 7 == 0:
                ledger.refund(connection, "e", answer)
        sent = connection.exec_driver_sql("SELECT send_at, characters FROM bookings ORDER BY id").all()
    fullest = [
        max(sum(weigh(size) for at, size in sent if start <= at < start + window.seconds) for start, _ in sent)
        for window, weigh in zip(windows, (lambda _: 1, int), strict=True)
    ]
    assert fullest[0] == 20 and 4900 < fullest[1] <= 5000


def test_requests_booked_together_keep_within_the_window_and_the_money(either, monkeypatch):
    either.add_texts(["a"])
    monkeypatch.setattr(ledger, "now", lambda _: 1000.0)
    windows, usages = [Window("characters", 1000, 60)], [ledger.Usage(1, 100, 10)] * 4
    with either.store().writing() as connection:

        def book(ceiling):
            return ledger.book_each(connection, "e", usages, windows, ceiling)

        together = book(1000)
        assert len({each.id for each in together}) == 1
        ledger.refund(connection, "e", together[0])
        assert [type(each) for each in book(65)] == [ledger.Booking] * 3 + [ledger.OverBudget]
        assert [type(each) for each in (*book(1000), *book(1000))] == [ledger.Booking] * 4 + [ledger.NotYet] * 4
        assert ledger.spend_by_engine(connection) == {"e": (10, 1000, 100)}


@given(
    st.lists(st.text('aש🙏" ', min_size=1).map(lambda text: text * 150), max_size=60),
    st.sampled_from(["google", "yandex", "microsoft"]),
)
def test_packing_keeps_every_text_in_order_and_within_the_caps(texts, kind):
    engine = Registry()[kind]
    batches = list(pack(engine, enumerate(texts)))
    assert [text for batch in batches for text in batch.values()] == texts
    for batch in batches:
        if len(batch) > 1 or len(*batch.values()) <= longest_text(engine):
            assert sum(map(engine.size, batch.values())) <= engine.limits.size_per_request


@given(st.text('ab A.!?\n\t\r,-1🙏"“。', max_size=300), st.integers(5, 80))
def test_splitting_and_rejoining_loses_nothing(text, longest):
    pieces = split_into_pieces(text, "en", longest)
    assert all(len(piece) <= longest for piece in pieces)
    same = {piece.strip(): piece.strip() for piece in pieces if has_letters(piece)}
    assert "".join(rejoin(pieces, same, "en").split()) == "".join(text.split())

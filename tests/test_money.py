"""Estimates, consent and the ceiling."""

import os
import subprocess

import pytest

from tests.project import sentences


def test_a_dry_run_is_net_of_what_is_stored_and_neither_sends_nor_stores(either):
    google = either.serve("google")
    either.add_texts(sentences(10))
    either.crawl()
    either.add_texts(sentences(30))
    calls, before = google.calls, either.json("status")
    result = either.json("crawl", "--engine", "google", "--pivot", "de,fr", "--dry-run")
    characters = 2 * sum(map(len, [*sentences(20, 10), *sentences(30)]))
    (row,) = result["rows"]
    assert (row["hops"], row["estimated_hops"], row["characters"]) == (100, 50, characters)
    assert row["cost"] == pytest.approx(characters * 20e-6) and row["seconds"] > 0
    assert "Return hops are an estimate" in either("crawl", "--dry-run").stderr
    assert (google.calls, either.json("status")) == (calls, before)


def test_without_a_ceiling_or_a_terminal_nothing_is_spent(project):
    google = project.serve("google")
    project.add_texts(sentences(3))
    assert "--max-cost" in project.refuses("crawl", "--engine", "google", "--pivot", "de")
    assert google.served == [] and project.json("status")["rows"] == []


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "code", "rows"), [(b"y\n", 0, 3), (b"\n", 1, 0)])
def test_at_a_terminal_it_asks_first(project, answer, code, rows):
    project.serve("google")
    project.add_texts(sentences(3))
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    process = project.start("crawl", "--engine", "google", "--pivot", "de", stdin=terminal)
    assert "Spend about $0.00" in process.communicate(timeout=60)[1]
    os.close(keyboard), os.close(terminal)
    assert (process.returncode, len(project.rows())) == (code, rows)


def test_the_ceiling_holds_across_engines_processes_and_restarts(either):
    google, yandex = either.serve("google", latency=0.05), either.serve("yandex", latency=0.05)
    either.add_texts(sentences(800))

    def billed():
        return google.billed * 20e-6 + yandex.billed * 4e-6

    command = ["crawl", "--engine", "google,yandex", "--pivot", "de,fr", "--max-cost", 0.5]
    for process in [either.start(*command, stdout=subprocess.DEVNULL) for _ in range(3)]:
        assert "raise --max-cost" in process.communicate(timeout=90)[1] and process.returncode == 1
    either(*command, code=1)
    assert 0.49 < billed() <= 0.5
    assert either.json("status")["spent"] == pytest.approx(billed())

    either("crawl", "--max-cost", 10)
    assert set(google.hops().values()) == set(yandex.hops().values()) == {1}


def test_a_cost_is_recorded_before_its_request_is_sent_and_a_refusal_is_refunded(project):
    google = project.serve("google")
    project.add_texts(sentences(3))
    store, recorded = project.store(), []

    def look(texts):
        with store.reading() as connection:
            recorded.append(connection.exec_driver_sql("SELECT characters FROM spend").scalar())
        return "throttle" if len(recorded) == 1 else None

    google.script = look
    project.crawl()
    assert recorded == [sum(map(len, sentences(3)))] * 2 + [google.billed]


def test_a_paid_engine_needs_a_known_price(project):
    project.configure("openai", model="some-model")
    project.add_texts(sentences(1))
    assert "price of openai is not known" in project.refuses(
        "crawl", "--engine", "openai", "--pivot", "de", "--dry-run"
    )


def test_token_prices_are_settled_by_reported_usage(project):
    project.serve("openai", price_per_million_input_tokens=1, price_per_million_output_tokens=4)
    project.add_texts(sentences(5))
    project.crawl("openai")
    assert project.json("status")["spent"] == pytest.approx(10 * (60 + 4 * 10) / 1e6)


def test_a_settled_reservation_does_not_block_the_next_request(project):
    prices = {"price_per_million_input_tokens": 1, "price_per_million_output_tokens": 4}
    project.serve("openai", concurrency=1, reasoning_tokens=10_000, **prices)
    project.add_texts(sentences(5))
    project("crawl", "--engine", "openai", "--pivot", "de", "--max-cost", 0.06)
    assert len(project.rows()) == 5


@pytest.mark.parametrize(("fault", "batches_lost"), [("html", 0), ("broken_json", 3)])
def test_an_outage_does_not_use_up_the_ceiling(project, fault, batches_lost):
    google = project.serve("google")
    google.script = lambda texts: fault if google.calls <= 7 else None
    project.add_texts(sentences(100))
    project.crawl()
    batch = sum(map(len, sentences(100)))
    needed = sum(len(text) for _, _, text in google.hops())
    assert 0 <= project.json("status")["spend"][0]["characters"] - needed <= batches_lost * (batch + 100)

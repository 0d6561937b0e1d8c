"""Estimates, consent and the ceiling."""

import os
import subprocess

import pytest

from tests.project import TOKEN_PRICES, sentences, wait_until
from tests.standins.server import Refusal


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
    project.serve("openai", concurrency=1, reasoning_tokens=10_000, **TOKEN_PRICES)
    project.add_texts(sentences(5))
    project("crawl", "--engine", "openai", "--pivot", "de", "--max-cost", 0.06)
    assert len(project.rows()) == 5


@pytest.mark.parametrize(("fault", "batches_lost"), [("server_error", 0), ("html", 3), ("broken_json", 3)])
def test_an_outage_does_not_use_up_the_ceiling(project, brief_pauses, fault, batches_lost):
    google = project.serve("google")
    google.script = lambda texts: fault if google.calls <= 7 else None
    project.add_texts(sentences(100))
    project.crawl()
    batch = sum(map(len, sentences(100)))
    needed = sum(len(text) for _, _, text in google.hops())
    assert 0 <= project.json("status")["spend"][0]["characters"] - needed <= batches_lost * (batch + 100)


@pytest.mark.parametrize(
    ("usage", "written"),
    [
        ({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}, 10),
        ({"prompt_tokens": 1, "completion_tokens": 1}, 10),
        ({"prompt_tokens": 60, "completion_tokens": 10, "total_tokens": 460}, 400),
        ({"prompt_tokens": 60, "completion_tokens": 10, "completion_tokens_details": {"reasoning_tokens": 390}}, 400),
    ],
)
def test_reported_usage_that_is_too_low_does_not_lift_the_ceiling(project, usage, written):
    chat = project.serve("openai", latency=0.02, **TOKEN_PRICES)
    chat.usage = usage
    project.add_texts(sentences(300))
    project("crawl", "--engine", "openai", "--pivot", "de", "--max-cost", 0.02, code=1)
    assert 0 < len(chat.served) * (60 + 4 * written) / 1e6 <= project.json("status")["spent"] <= 0.02


@pytest.mark.parametrize("status", [500, 502, 503, 520, 524])
def test_work_that_may_have_been_done_is_not_refunded(project, status):
    google = project.serve("google")

    def time_out_after_the_work(text, *_):
        if len(google.served) == 1:
            raise Refusal(status)
        return f"{text} too"

    google.translate = time_out_after_the_work
    project.add_texts(sentences(5))
    project.crawl()
    assert project.json("status")["spend"][0]["characters"] == google.billed


def test_worst_cases_in_flight_do_not_close_the_lane(project):
    project.serve("openai", latency=0.01, reasoning_tokens=4000, **TOKEN_PRICES)
    project.add_texts(sentences(40))
    project("crawl", "--engine", "openai", "--pivot", "de", "--max-cost", 0.05)
    assert len(project.rows()) == 40


def sorted_by_label(project, count=3000):
    project("import", project.write_csv("u.csv", [(text, n * 10 // count) for n, text in enumerate(sentences(count))]))


def assert_mostly_whole_and_spread(project, least):
    [(paid,)] = project.sql("SELECT count(*) FROM hops")
    counts = [count for (count,) in project.sql("SELECT count(*) FROM paraphrases GROUP BY labels")]
    assert 2 * sum(counts) > least * paid and len(counts) == 10 and max(counts) < 1.5 * min(counts)


@pytest.mark.parametrize("route", ["google:de:google", "microsoft:de:microsoft", "yandex:de:google"])
def test_a_low_ceiling_buys_whole_round_trips_of_every_label(project, route):
    for kind in ("google", "microsoft", "yandex"):
        project.serve(kind, latency=0.02)
    sorted_by_label(project)
    ceiling = project.json("crawl", "--route", route, "--dry-run")["cost"] / 4
    project("crawl", "--route", route, "--max-cost", ceiling, code=1)
    assert 0.99 * ceiling < project.json("status")["spent"] <= ceiling
    assert_mostly_whole_and_spread(project, 0.95)


@pytest.mark.parametrize("forward", ["deepl", "google"])
def test_so_does_a_crawl_whose_engine_for_the_way_back_stops(project, forward):
    project.serve("google", latency=0.02)
    deepl = project.serve("deepl", latency=0.02)

    def run_out(texts):
        if deepl.billed > 50_000:
            raise deepl.spent()

    deepl.script = run_out
    sorted_by_label(project)
    project("crawl", "--route", f"{forward}:de:deepl", "--max-cost", 100, code=1)
    assert_mostly_whole_and_spread(project, 0.7)


@pytest.mark.parametrize("kind", ["google", "apertium", "openai"])
@pytest.mark.parametrize(("answer", "said"), [(lambda text: text * 200, "all failed"), (str, "untranslated")])
def test_an_engine_that_rambles_or_echoes_is_stopped_early(project, kind, answer, said):
    service = project.serve(kind)
    sound, service.translate = service.translate, lambda text, *_: answer(text)
    project.add_texts(sentences(400))
    assert said in project.crawl(kind, code=1).stderr
    assert sum(service.hops().values()) <= 128 and max(len(text) for _, _, text in service.hops()) < 50
    service.translate = sound
    project("discard", kind, "--yes")
    project.add_texts(sentences(20))
    project.crawl(kind)
    assert all(row[-1].endswith("today") for row in project.rows())


def test_one_overlong_reply_fails_alone_and_no_retry_is_advised(project):
    google = project.serve("google")
    google.translate = lambda text, *_: "word " * 100_000 if "number 1 " in text else f"{text} too"
    project.add_texts(sentences(3))
    project.crawl()
    assert len(project.rows()) == 2 and google.billed < 300
    assert "too long" in (status := project("status")).stdout and "--retry-failed" not in status.stderr


def test_forgetting_a_route_stops_its_spending_in_a_running_crawl(either):
    google = either.serve("google", texts_per_request=10, requests_per_second=20)
    either.add_texts(sentences(400))
    process = either.start("crawl", "--engine", "google", "--pivot", "de,fr", "--max-cost", 10)
    wait_until(lambda: len(google.served) > 8)
    either("crawl", "--forget", "--pivot", "de")
    mark = len(google.served)
    assert process.wait(timeout=60) == 0
    # What was booked for the next half second still goes.
    assert sum("de" in (each.source, each.target) for each in google.served[mark:]) <= 12
    assert sum(row[4] == "fr" for row in either.rows()) == 400

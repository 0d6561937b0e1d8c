"""Signals, kills, several processes, and a store that cannot be written."""

import os
import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest
from sqlalchemy import update

from parapivot.basics.errors import StoreError
from parapivot.crawler.crawling import Crawl, check_engines, plan_crawl
from parapivot.crawler.engines.registry import Registry
from parapivot.store.leases import LEASE_SECONDS, Leaseholder
from parapivot.store.requests import list_requests
from parapivot.store.schema import leases
from tests.project import sentences, wait_until

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
CRAWL = ["crawl", "--engine", "google", "--pivot", "de,fr", "--max-cost", 100]


def repaid(service, only_sound=False):
    return sum(count - 1 for count in service.hops(only_sound).values())


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stores_what_is_in_flight_and_says_how_to_go_on(project, number):
    google = project.serve("google", latency=0.3, texts_per_request=10, concurrency=4)
    project.add_texts(sentences(300))
    process = project.start(*CRAWL)
    wait_until(lambda: len(google.served) > 3)
    process.send_signal(number)
    assert "Run the same command again" in process.communicate(timeout=30)[1] and process.returncode == 1
    assert project.sql("SELECT count(*) FROM hops") == [(len(google.hops()),)]
    google.latency = 0
    project(*CRAWL)
    assert (repaid(google), len(project.rows())) == (0, 600)


def test_after_a_kill_the_same_command_takes_over_the_dead_processs_leases(either):
    google = either.serve("google", latency=0.2, texts_per_request=10, concurrency=4)
    either.add_texts(sentences(200))
    process = either.start(*CRAWL)
    wait_until(lambda: len(google.served) > 6)
    process.kill()
    assert either.sql("SELECT count(*) FROM leases") != [(0,)]
    google.latency = 0
    assert either.start(*CRAWL).wait(timeout=LEASE_SECONDS / 2) == 0
    assert repaid(google) <= 4 * 10 and len(either.rows()) == 400


def test_faults_and_kills_end_in_a_clean_runs_rows(either):
    names, concurrency, per_request, kills = ["google", "microsoft", "yandex"], 4, 8, 6
    settings = {
        "timeout_seconds": 1,
        "concurrency": concurrency,
        "texts_per_request": per_request,
        "requests_per_second": 500,
    }
    services = [either.serve(name, latency=0.01, **settings) for name in names]
    command = ["crawl", "--engine", ",".join(names), "--pivot", "de,zh,he", "--max-cost", 100, "--retry-failed"]
    either.add_texts(sentences(200))
    either("import", "texts.csv", "--db", "clean.db")
    either(*command, "--db", "clean.db")
    for seed, service in enumerate(services):
        service.served.clear()
        service.fault_rate, service.random = 0.05, random.Random(seed)

    moments = random.Random(1)
    for _ in range(kills):
        target = sum(len(service.served) for service in services) + moments.randint(1, 80)
        process = either.start(*command)
        wait_until(lambda: sum(len(each.served) for each in services) >= target or process.poll() is not None)  # noqa: B023
        process.kill()
        process.wait()
    either.start(*command).communicate(timeout=200)
    assert sum(bool(each.fault) for service in services for each in service.served) > 10
    for service in services:
        service.fault_rate = 0
    either(*command)

    rows, spend = either.rows(), {row["engine"]: row["characters"] for row in either.json("status")["spend"]}
    either.monkeypatch.setenv("PARAPIVOT_DB", "clean.db")
    assert rows == either.rows() and len(rows) == 27 * 200
    for service in services:
        assert repaid(service, only_sound=True) <= kills * concurrency * per_request
        assert spend[service.name] >= service.billed


def test_processes_share_the_work_and_the_windows(either):
    google = either.serve(
        "google", latency=0.05, texts_per_request=10, requests_per_second=30, characters_per_second=9000
    )
    either.add_texts(sentences(300))
    processes = [either.start(*CRAWL) for _ in range(3)]
    messages = [process.communicate(timeout=120)[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert sum("google: 0 hops translated" not in message for message in messages) > 1
    assert (repaid(google), len(either.rows())) == (0, 600)
    # By the store's own bookings, which a busy test machine cannot jitter.
    booked = either.sql("SELECT send_at, characters FROM bookings")
    assert sum(size for _, size in booked) == google.billed
    for start, _ in booked:
        window = [size for at, size in booked if start <= at < start + 1]
        assert len(window) <= 30 and sum(window) <= 9000
    assert google.served[-1].at - google.served[0].at >= google.billed / 9000 - 2


def test_another_machines_lease_comes_back_only_when_it_expires(either):
    either.serve("google")
    either.add_texts(sentences(1))
    either.crawl()
    store = either.store()
    with store.writing() as connection:
        Leaseholder().take(connection, list_requests(connection)[0].forward_id, 1, 9)
        connection.execute(update(leases).values(machine="elsewhere", process="1@0.0"))
    for age, left in ((LEASE_SECONDS - 10, 1), (LEASE_SECONDS + 10, 0)):
        with store.writing() as connection:
            connection.execute(update(leases).values(renewed_at=time.time() - age))
            Leaseholder().renew(connection)
        assert either.sql("SELECT count(*) FROM leases") == [(left,)]


@posix_only
def test_a_full_disk_stops_the_crawl_cleanly_and_it_resumes(project):
    import resource

    google = project.serve("google", concurrency=2)
    project.add_texts(sentences(4000))

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    process = project.start(*CRAWL, preexec_fn=limit_file_size)
    message = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and "What it holds is safe" in message and "Traceback" not in message
    assert google.served
    project(*CRAWL)
    assert repaid(google) <= 2 * 128 and len(project.rows()) == 8000
    assert project.sql("PRAGMA integrity_check") == [("ok",)]


def test_a_short_lock_is_waited_out_and_a_long_one_stops_the_crawl(project):
    google = project.serve("google", latency=0.05, texts_per_request=10, concurrency=2)
    project.add_texts(sentences(100))
    process = project.start(*CRAWL)
    wait_until(lambda: google.served)
    with closing(sqlite3.connect("parapivot.db", isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        time.sleep(1.5)
        other.execute("ROLLBACK")
        assert process.wait(timeout=60) == 0

        project.add_texts(sentences(200))
        store, registry = project.store(lock_patience_seconds=0.3), Registry()
        with store.reading() as connection:
            plan = check_engines(store, registry, plan_crawl(store, registry, list_requests(connection)))
        google.script = lambda texts: None if other.in_transaction else other.execute("BEGIN IMMEDIATE") and None
        with pytest.raises(StoreError, match="locked"):
            Crawl(store, registry, plan, 10**12).run()
        google.script = lambda texts: None
    project(*CRAWL)
    assert repaid(google) <= 2 * 10 and len(project.rows()) == 400


@posix_only
def test_a_signal_stores_what_is_in_flight_even_if_no_one_reads_the_messages(project):
    google = project.serve("google", latency=0.3, texts_per_request=10, concurrency=4)
    project.add_texts(sentences(300))
    process = project.start(*CRAWL)
    wait_until(lambda: len(google.served) > 3)
    process.stderr.close()
    process.send_signal(signal.SIGINT)
    process.wait(timeout=30)
    assert project.sql("SELECT count(*) FROM hops") == [(len(google.hops()),)]

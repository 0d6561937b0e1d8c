"""Each command at 1M and 10M hops. The crawl is killed half-way and resumed, while other commands read."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

from benchmarks.loopback import CRAWL, HOPS_PER_TEXT, workplace
from benchmarks.support import median_of, report, start_up_seconds

ONE_UTTERANCE = "SELECT * FROM paraphrases WHERE utterance_id = 77"


@contextmanager
def watching_the_log(place):
    """Gathers the sizes of the write-ahead log."""
    sizes, stop = [0], threading.Event()

    def watch():
        while not stop.wait(0.05):
            with suppress(OSError):
                sizes.append((place.folder / f"{place.db}-wal").stat().st_size)

    threading.Thread(target=watch).start()
    try:
        yield sizes
    finally:
        stop.set()


def crawl_half(place):
    """Returns the share that is left."""
    command = [sys.executable, "-m", "parapivot", *map(str, CRAWL)]
    with subprocess.Popen(command, cwd=place.folder, env=place.environment, stderr=subprocess.DEVNULL) as process:

        def left():
            rows = place("status", "--json").json["rows"]
            return sum(row["left"] for row in rows) / sum(row["total"] for row in rows) if rows else 1

        for share in (0.8, 0.5):
            while left() > share:
                time.sleep(2)
            if share > 0.5:
                place("rank", "--no-meaning", "--order", 3)
        process.kill()
    return left()


def measure(hops):
    with workplace(hops // HOPS_PER_TEXT) as place:
        report(f"{hops:,} hops: import", place("import", "texts.csv"))
        with watching_the_log(place) as sizes:
            left = crawl_half(place)
            resumed = place("crawl", "--max-cost", 10**6)
        beside = f"{left * hops / resumed.seconds:,.0f} hops/s; the log reached {max(sizes) >> 20} MB"
        report(f"{hops:,} hops: crawl, resumed with {left:.0%} left", resumed, beside)
        floor = start_up_seconds()
        for name, command in (
            ("crawl, finished", ["crawl"]),
            ("status", ["status"]),
            ("one utterance", ["sql", ONE_UTTERANCE]),
        ):
            result = median_of(7, lambda command=command: place(*command))
            report(f"{hops:,} hops: {name}", result, "importing Typer and SQLAlchemy", floor)
        report(f"{hops:,} hops: rank --no-meaning", place("rank", "--no-meaning"))
        if hops <= 10**6:
            for name in ("export, with the checks", "export again"):
                report(f"{hops:,} hops: {name}", place("export", "out.jsonl", "--no-judge"))
        print(f"The store: {(place.folder / place.db).stat().st_size >> 20:,} MB")


def main():
    for hops in (10**6, 10**7):
        measure(hops)

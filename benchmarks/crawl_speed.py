"""`crawl` against a loopback service, beside release 0.2.1 and a bare client. It needs an idle machine."""

import asyncio
import shutil
import statistics
from dataclasses import replace

import aiohttp

from benchmarks.loopback import CONCURRENCY, CRAWL, HOPS_PER_TEXT, PATH, PER_REQUEST, labelled_texts, workplace
from benchmarks.support import clocked, median
from parapivot.basics.chunks import chunks

RELEASE = "0.2.1"
RUNS_BY_HOPS = {100_000: 3, 500_000: 1}


async def bare_client(url, texts):
    """Stores nothing, and its start-up is not timed."""
    waiting = (batch for _ in range(HOPS_PER_TEXT) for batch in chunks(texts, PER_REQUEST))

    async def work(session):
        for batch in waiting:
            async with session.post(url + PATH, json={"q": batch, "source": "en", "target": "de"}) as response:
                await response.json()

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(work(session) for _ in range(CONCURRENCY)))


def crawl_a_copy(place, release, run):
    copy = replace(place, db=f"{release}-{run}.db")
    shutil.copyfile(place.folder / f"{release}.db", place.folder / copy.db)
    return copy(*CRAWL, release=release)


def compare(hops, runs):
    """The three take turns, so that a slow minute is slow for all."""
    texts, timings, bare = [text for text, _ in labelled_texts(hops // HOPS_PER_TEXT)], {None: [], RELEASE: []}, []
    with workplace(len(texts)) as place:
        for release in timings:
            replace(place, db=f"{release}.db")("import", "texts.csv", release=release)
        for run in range(runs):
            for release, own in timings.items():
                own.append(crawl_a_copy(place, release, run))
            bare.append(clocked(lambda: asyncio.run(bare_client(place.url, texts)))[1])
    ours, theirs, client = *map(median, timings.values()), statistics.median(bare)
    print(f"crawl, {hops:,} hops: {ours}")
    print(f"  {RELEASE}: {theirs}. Our speed is {theirs.seconds / ours.seconds:.2f}x")
    print(f"  a bare client: {client:.1f} s. Our speed is {client / ours.seconds:.2f}x", flush=True)


def main():
    for hops, runs in RUNS_BY_HOPS.items():
        compare(hops, runs)

"""`crawl` against a loopback service, beside a bare client, Scrapy and deep-translator."""

import asyncio
import sys

import aiohttp

from benchmarks.loopback import CONCURRENCY, CRAWL, HOPS_PER_TEXT, PATH, PER_REQUEST, PIVOTS, labelled_texts, workplace
from benchmarks.support import clocked, report, timed
from parapivot.basics.chunks import chunks


async def bare_client(url, texts):
    """Stores nothing, and its start-up is not timed."""
    waiting = (batch for _ in range(HOPS_PER_TEXT) for batch in chunks(texts, PER_REQUEST))

    async def work(session):
        for batch in waiting:
            async with session.post(url + PATH, json={"q": batch, "source": "en", "target": "de"}) as response:
                await response.json()

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(work(session) for _ in range(CONCURRENCY)))


def scrapy_crawl(url, count):
    """As quick as we could make it: full requests, and one item for each hop."""
    from scrapy import Spider
    from scrapy.crawler import CrawlerProcess
    from scrapy.http import JsonRequest

    class RoundTrips(Spider):
        name = "round-trips"

        def request(self, texts, source, target):
            body = {"q": texts, "source": source, "target": target}
            return JsonRequest(url + PATH, data=body, callback=self.parse, cb_kwargs=body)

        async def start(self):
            for batch in chunks((text for text, _ in labelled_texts(count)), PER_REQUEST):
                for pivot in PIVOTS:
                    yield self.request(batch, "en", pivot)

        def parse(self, response, q, source, target):
            returned = [each["translatedText"] for each in response.json()["data"]["translations"]]
            if target != "en":
                yield self.request(returned, target, "en")
            yield from ({"sent": a, "returned": b, "target": target} for a, b in zip(q, returned, strict=True))

    settings = {"JOBDIR": "job", "FEEDS": {"hops.jsonl": {"format": "jsonlines"}}, "LOG_LEVEL": "ERROR"}
    settings |= {"CONCURRENT_REQUESTS": CONCURRENCY, "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY, "DOWNLOAD_DELAY": 0}
    process = CrawlerProcess(settings | {"TELNETCONSOLE_ENABLED": False})
    process.crawl(RoundTrips)
    process.start()


def main():
    from deep_translator import LibreTranslator

    with workplace(50_000) as place:
        place("import", "texts.csv")
        ours, texts = place(*CRAWL), [text for text, _ in labelled_texts(50_000)]
        report(
            "crawl, 500,000 hops", ours, "a bare client", clocked(lambda: asyncio.run(bare_client(place.url, texts)))[1]
        )
    with workplace(10_000) as place:
        place("import", "texts.csv")
        ours = place(*CRAWL)
        scrapy = timed([sys.executable, "-m", "benchmarks.crawl_speed", place.url, 10_000], cwd=place.folder)
        assert len((place.folder / "hops.jsonl").read_bytes().splitlines()) == 100_000
        report("crawl, 100,000 hops", ours, "Scrapy with a job directory", scrapy.seconds)
        translator = LibreTranslator("en", "de", api_key="any", custom_url=f"{place.url}/")
        seconds = clocked(lambda: translator.translate_batch(texts[:100]))[1]
        report("crawl, 100,000 hops", ours, "deep-translator, from 100 hops", seconds * 1000)


if __name__ == "__main__":
    scrapy_crawl(sys.argv[1], int(sys.argv[2]))

"""Each command on a large store: python -m benchmarks.scale [UTTERANCES]. Five pivots make ten hops of each.

The service is a loopback process with 50 ms of latency, asked for 128 texts a request, 32 at once. A bare aiohttp
client that stores nothing is timed beside `crawl`.
"""

import asyncio
import multiprocessing
import os
import random
import socket
import sys
import tempfile
import time
from pathlib import Path

import aiohttp
from aiohttp import web

from benchmarks.support import intents, parapivot, timed, write_csv
from crawler.chunks import chunks

PIVOTS, PATH = ["de", "fr", "es", "zh", "hu"], "/language/translate/v2"


def serve(listener):
    async def translate(request):
        body = await request.json()
        await asyncio.sleep(0.05)
        texts = [{"translatedText": f"{text} {body['target']}"} for text in body["q"]]
        return web.json_response({"data": {"translations": texts}})

    async def languages(request):
        return web.json_response({"data": {"languages": [{"language": code} for code in ("en", *PIVOTS)]}})

    app = web.Application()
    app.add_routes([web.post(PATH, translate), web.get(f"{PATH}/languages", languages)])
    web.run_app(app, sock=listener, print=None, access_log=None)


async def bare_client(url, texts):
    waiting = (batch for _ in range(2 * len(PIVOTS)) for batch in chunks(texts, 128))

    async def work(session):
        for batch in waiting:
            async with session.post(url + PATH, json={"q": batch, "source": "en", "target": "de"}) as response:
                await response.json()

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(work(session) for _ in range(32)))


def main(count=50_000):
    rows, generator = intents("banking77", "train"), random.Random(0)
    rows = [
        (f"{text} (ticket {number})", label) for number, (text, label) in enumerate(generator.choices(rows, k=count))
    ]
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    multiprocessing.Process(target=serve, args=[listener], daemon=True).start()
    hops = 2 * len(PIVOTS) * count
    with tempfile.TemporaryDirectory() as folder:
        limits = "concurrency = 32\ncharacters_per_minute = 10_000_000_000"
        Path(folder, "parapivot.toml").write_text(f'[engines.google]\nurl = "{url}"\n{limits}\n')
        write_csv(Path(folder, "texts.csv"), ["text", "label"], rows)
        steps = {
            "--help": ["--help"],
            "import": ["import", "texts.csv"],
            "crawl": ["crawl", "--engine", "google", "--pivot", ",".join(PIVOTS), "--max-cost", 10**6],
            "crawl, finished": ["crawl"],
            "status": ["status"],
            "one utterance through the view": ["sql", "SELECT * FROM paraphrases WHERE utterance_id = 77"],
            "rank --no-meaning": ["rank", "--no-meaning"],
        }
        for name, command in steps.items():
            result = parapivot(*command, cwd=folder, env=os.environ | {"GOOGLE_API_KEY": "any"})
            rate = f", {hops / result.seconds:,.0f} hops/s" if name == "crawl" else ""
            print(f"{name}: {result.seconds:.2f} s, {result.peak_megabytes:.0f} MB{rate}", flush=True)
    started = time.perf_counter()
    asyncio.run(bare_client(url, [text for text, _ in rows]))
    print(f"bare client: {hops / (time.perf_counter() - started):,.0f} hops/s")
    print(f"importing Typer and SQLAlchemy: {timed([sys.executable, '-c', 'import typer, sqlalchemy']).seconds:.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

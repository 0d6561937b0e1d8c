"""A translation service on loopback, in a process of its own, and a folder whose crawls go to it."""

import asyncio
import multiprocessing
import os
import random
import socket
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from benchmarks.support import intents, parapivot, work_folder, write_csv

PIVOTS, PATH = ["de", "fr", "es", "zh", "hu"], "/language/translate/v2"
HOPS_PER_TEXT, PER_REQUEST, CONCURRENCY = 2 * len(PIVOTS), 128, 32
CRAWL = ["crawl", "--engine", "google", "--pivot", ",".join(PIVOTS), "--max-cost", 10**6]


def serve(listener, latency):
    """It answers as Google does. No two translations are equal, so none is shared."""

    async def translate(request):
        body = await request.json()
        await asyncio.sleep(latency)
        texts = [{"translatedText": f"{text} {body['target']}"} for text in body["q"]]
        return web.json_response({"data": {"translations": texts}})

    async def languages(request):
        return web.json_response({"data": {"languages": [{"language": code} for code in ("en", *PIVOTS)]}})

    app = web.Application()
    app.add_routes([web.post(PATH, translate), web.get(f"{PATH}/languages", languages)])
    web.run_app(app, sock=listener, print=None, access_log=None)


def labelled_texts(count):
    drawn = random.Random(0).choices(intents("banking77", "train"), k=count)
    return ((f"{text} (ticket {number})", label) for number, (text, label) in enumerate(drawn))


@dataclass
class Workplace:
    folder: Path
    url: str
    db: str = "parapivot.db"

    @property
    def environment(self):
        return os.environ | {"GOOGLE_API_KEY": "any", "PARAPIVOT_DB": self.db}

    def __call__(self, *arguments, release=None):
        return parapivot(*arguments, release=release, cwd=self.folder, env=self.environment)


@contextmanager
def workplace(text_count, latency=0.05, concurrency=CONCURRENCY):
    """With texts.csv, not yet imported."""
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory(dir=work_folder()) as folder:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = multiprocessing.Process(target=serve, args=[listener, latency], daemon=True)
        server.start()
        limits = f"concurrency = {concurrency}\ncharacters_per_minute = 10_000_000_000"
        Path(folder, "parapivot.toml").write_text(f'[engines.google]\nurl = "{url}"\n{limits}\n')
        write_csv(Path(folder, "texts.csv"), ["text", "label"], labelled_texts(text_count))
        try:
            yield Workplace(Path(folder), url)
        finally:
            server.terminate()

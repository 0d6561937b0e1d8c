"""What every stand-in does: bill, enforce sliding windows, inject faults, and translate predictably."""

import asyncio
import random
import threading
import time
import zlib
from collections import Counter, deque
from dataclasses import dataclass

from aiohttp import web

KEY = "secret-key-5f2c"
FAULTS = ("throttle", "html", "reset", "stall", "broken_json", "short", "server_error", "bad_request", "empty")


class Refusal(Exception):
    def __init__(self, status, body=None, headers=None):
        self.status, self.body, self.headers = status, body, headers


@dataclass
class Served:
    at: float
    texts: list[str]
    source: str
    target: str
    fault: str | None


def translate(vendor, text, source, target):
    """Vendors agree on two pivot texts in three, so that return hops are shared."""
    if source == "en":
        return f"{text} ёж-{target}" + (f"-{vendor}" if zlib.crc32(text.encode()) % 3 == 0 else "")
    return text.split(" ёж-")[0] + " " + {"de": "today", "fr": "now"}.get(source, "again")


class StandIn:
    """Subclasses give `routes`, `parse`, `answer` and the vendor's refusals."""

    name = ""

    def __init__(self, latency=0.0):
        self.latency = latency
        self.served: list[Served] = []
        self.violations: list[str] = []
        self.calls = self.refused = self.in_flight = self.most_in_flight = 0
        self.request_window = self.character_window = None
        self.retry_after = None
        self.fault_rate, self.faults, self.random = 0.0, FAULTS, random.Random(0)
        # Called with the texts before each translation. It may raise a Refusal or name a fault.
        self.script = lambda texts: None
        self.translate = lambda *arguments: translate(self.name, *arguments)
        self._arrivals = deque()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        app = web.Application(middlewares=[self._refusals], client_max_size=1 << 24)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def billed(self):
        return sum(self.characters(text) for request in self.served for text in request.texts)

    def hops(self, only_sound=False):
        """How often each hop was paid for."""
        requests = [each for each in self.served if not (only_sound and each.fault)]
        return Counter((each.source, each.target, text) for each in requests for text in each.texts)

    def characters(self, text):
        return len(text)

    def require(self, holds, what, refusal):
        if not holds:
            self.violations.append(what)
            raise refusal

    @web.middleware
    async def _refusals(self, request, handler):
        self.calls += 1
        if KEY in str(request.url):
            self.violations.append("a key in a URL")
        try:
            return await handler(request)
        except Refusal as refusal:
            if refusal.body is None:
                return web.Response(status=refusal.status, headers=refusal.headers)
            return web.json_response(refusal.body, status=refusal.status, headers=refusal.headers)

    def _throttle(self):
        self.refused += 1
        refusal = self.throttled()
        refusal.headers = {"Retry-After": str(self.retry_after)} if self.retry_after else None
        return refusal

    def _admit(self, texts):
        now, size = time.monotonic(), sum(map(self.characters, texts))
        for window, weigh in ((self.request_window, lambda _: 1), (self.character_window, lambda size: size)):
            if window:
                used = sum(weigh(earlier) for at, earlier in self._arrivals if at > now - window[1])
                if used + weigh(size) > window[0]:
                    raise self._throttle()
        self._arrivals.append((now, size))

    async def handle(self, request):
        texts, source, target = await self.parse(request)
        self.require(all(any(map(str.isalpha, text)) for text in texts), "a text without letters", self.bad_request())
        self.require(source != target, "the same language twice", self.bad_request())
        fault = self.script(texts)
        if fault is None and self.random.random() < self.fault_rate:
            fault = self.random.choice(self.faults)
        if fault == "throttle":
            raise self._throttle()
        if fault in ("bad_request", "server_error"):
            raise self.bad_request() if fault == "bad_request" else Refusal(503, {"message": "unavailable"})
        if fault == "html":
            return web.Response(status=502, text="<html><h1>Bad Gateway</h1></html>", content_type="text/html")
        self._admit(texts)
        self.served.append(Served(time.monotonic(), texts, source, target, fault))
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(3 if fault == "stall" else self.latency)
        finally:
            self.in_flight -= 1
        if fault == "reset" and request.transport:
            request.transport.abort()
        if fault == "broken_json":
            return web.Response(text='{"data": {"transl', content_type="application/json")
        results = [self.translate(text, source, target) for text in texts]
        if fault == "empty":
            results[0] = ""
        return web.json_response(self.answer(results[1:] if fault == "short" else results))


class RefusingHub(StandIn):
    def routes(self):
        async def refuse(request):
            return web.Response(status=403)

        return [web.route("*", "/{path:.*}", refuse)]


class MirrorWithoutListings(StandIn):
    """Serves one folder's files as any model's, and answers a bare 404 to everything else."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder

    def routes(self):
        async def serve(request):
            path = self._folder / request.match_info["name"]
            if not path.is_file():
                return web.Response(status=404)
            return web.FileResponse(path.resolve(), headers={"X-Repo-Commit": "0" * 40})

        return [web.get("/{owner}/{model}/resolve/main/{name:.*}", serve)]

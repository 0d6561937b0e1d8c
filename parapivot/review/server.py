"""Serves the review page on loopback, to whoever has its token."""

import asyncio
import base64
import hashlib
import secrets
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import Any, Literal, TypeVar

import numpy as np
from aiohttp import web
from pydantic import BaseModel, NonNegativeInt, ValidationError

from parapivot.analysis.choosing.exporting import ExportReport
from parapivot.analysis.judging.rules.reasons import MEANINGS
from parapivot.analysis.ranking.acceptance import accepted_share, describe_share
from parapivot.analysis.reviewing.desk import Desk
from parapivot.analysis.reviewing.queue import Filters
from parapivot.basics.arrays import Indices
from parapivot.basics.errors import InputError, ParapivotError
from parapivot.basics.records import Row
from parapivot.store.analysis.decisions import Decision, Kind

_PER_PAGE, _MOST_CANDIDATES = 12, 100
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
Value = TypeVar("Value")


class _Listing(BaseModel):
    filters: Filters = Filters()
    start: NonNegativeInt = 0


class _Deciding(BaseModel):
    position: NonNegativeInt
    paraphrase: str
    decision: Kind | Literal["back"]
    edited: str | None = None


class _Refilling(BaseModel):
    position: NonNegativeInt
    filters: Filters = Filters()


class _Exporting(BaseModel):
    reviewed: bool = False


def _page() -> tuple[str, str]:
    """One document, and a policy that lets nothing but its own script and style run."""
    page, allowed = files(__package__).joinpath("page.html").read_text("utf-8"), {}
    for tag, name in (("style", "page.css"), ("script", "page.js")):
        content = files(__package__).joinpath(name).read_text("utf-8")
        page = page.replace(f"<{tag}></{tag}>", f"<{tag}>{content}</{tag}>")
        allowed[tag] = base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
    sources = "".join(f"{tag}-src 'sha256-{digest}'; " for tag, digest in allowed.items())
    nothing_else = "".join(f"{kind} 'none'; " for kind in ("default-src", "frame-ancestors", "form-action", "base-uri"))
    return page, f"{nothing_else}{sources}connect-src 'self'; img-src data:"


class ReviewServer:
    def __init__(self, desk: Desk, export: Callable[[bool], ExportReport], sample: Indices | None, port: int) -> None:
        self._desk, self._export, self._sample, self._token = desk, export, sample, secrets.token_urlsafe(24)
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}. Name another with --port.") from None
        port = self._socket.getsockname()[1]
        self.url, self._hosts = (
            f"http://127.0.0.1:{port}/?token={self._token}",
            (f"127.0.0.1:{port}", f"localhost:{port}"),
        )
        # Decisions are stored in the order that they were made, and never wait behind the judge or an export.
        self._quick, self._slow = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._html, self._policy = _page()
        self._to_review = len(sample) if sample is not None else int(desk.queue.is_shown.sum())

    async def serve(self) -> None:
        """Until it is cancelled."""
        app = web.Application(middlewares=[self._guard], client_max_size=1 << 20)
        app.add_routes([web.get("/", self._show), web.get("/about", self._about)])
        app.add_routes(
            web.post(f"/{name}", getattr(self, f"_{name}")) for name in ("list", "decide", "refill", "write")
        )
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
        await runner.setup()
        try:
            await web.SockSite(runner, self._socket).start()
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()
            self._quick.shutdown()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        given = request.headers.get("X-Token") or request.query.get("token", "")
        response: web.StreamResponse
        if host not in self._hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            response = web.Response(status=403, text="This page answers only to itself, on this machine.")
        elif not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
            response = web.Response(status=403, text="Open the whole address that `parapivot review` printed.")
        else:
            try:
                response = await handler(request)
            except (ParapivotError, ValidationError) as error:
                message = str(error) if isinstance(error, ParapivotError) else "That request is not understood."
                response = web.json_response({"error": message}, status=422)
        response.headers.update({"Content-Security-Policy": self._policy, "Cache-Control": "no-store"})
        response.headers.update({"Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"})
        return response

    async def _answer(self, work: Callable[[], Row], is_slow: bool = False) -> web.Response:
        return web.json_response(
            await asyncio.get_running_loop().run_in_executor(self._slow if is_slow else self._quick, work)
        )

    async def _show(self, _: web.Request) -> web.Response:
        return web.Response(text=self._html, content_type="text/html")

    async def _about(self, _: web.Request) -> web.Response:
        desk = self._desk
        choices = {
            "label": sorted(desk.queue.labels),
            "route": list(map(str, desk.data.routes)),
            "verdict": desk.queue.verdicts,
        }
        facts = {"corpus": desk.data.corpus.name, "blind": self._sample is not None, "meanings": MEANINGS}
        return await self._answer(lambda: facts | {"choices": choices, "progress": self._progress()})

    def _progress(self) -> Row:
        desk = self._desk
        if self._sample is None:
            done = sum(map(len, list(desk.decisions.values())))
            return {"done": done, "total": max(done, self._to_review)}
        sources = (desk.data.utterances[position].text for position in desk.data.utterance[self._sample])
        pairs = zip(sources, desk.data.read(self._sample), strict=True)
        share = accepted_share(each for source, text in pairs if (each := desk.decisions.get(source, {}).get(text)))
        is_done = share["reviewed"] == self._to_review
        return {
            "done": share["reviewed"],
            "total": self._to_review,
            "result": is_done and f"You accepted {describe_share(share)}.",
        }

    def _items(self, positions: list[int], filters: Filters, passes: Any) -> list[Row]:
        groups = [(at, (rows := self._desk.queue.rows_of(at))[passes[rows]][:_MOST_CANDIDATES]) for at in positions]
        return self._desk.describe(groups, with_own=not (filters.route or filters.verdict))

    def _hidden(self, candidate: Row) -> Row:
        return (
            candidate if self._sample is None else candidate | dict.fromkeys(("route", "score", "meaning", "verdict"))
        )

    async def _list(self, request: web.Request) -> web.Response:
        asked, desk = _Listing.model_validate_json(await request.read()), self._desk
        page = slice(asked.start, asked.start + _PER_PAGE)

        def work() -> Row:
            if self._sample is None:
                positions, passes = desk.queue.select(asked.filters)
                return {"items": self._items(positions[page].tolist(), asked.filters, passes), "count": len(positions)}
            items = desk.describe(
                [(int(desk.data.utterance[row]), np.array([row])) for row in self._sample[page]], False
            )
            return {
                "items": [each | {"candidates": list(map(self._hidden, each["candidates"]))} for each in items],
                "count": len(self._sample),
            }

        return await self._answer(work)

    def _source(self, position: int) -> str:
        if position >= len(self._desk.data.utterances):
            raise InputError("There is no such utterance. Load the page again.")
        return self._desk.data.utterances[position].text

    async def _decide(self, request: web.Request) -> web.Response:
        asked, desk = _Deciding.model_validate_json(await request.read()), self._desk
        source, edited = self._source(asked.position), asked.edited or "" if asked.decision == "edit" else None

        def work() -> Row:
            if asked.decision == "back":
                desk.take_back(asked.position, text := asked.paraphrase)
            else:
                decision = Decision(source, asked.paraphrase, asked.decision, edited, blind=self._sample is not None)
                text = desk.decide(asked.position, decision).paraphrase
            return {"candidate": self._hidden(desk.describe_one(asked.position, text)), "progress": self._progress()}

        return await self._answer(work)

    async def _refill(self, request: web.Request) -> web.Response:
        asked = _Refilling.model_validate_json(await request.read())
        self._source(asked.position)

        def work() -> Row:
            self._desk.refill(asked.position)
            return self._items([asked.position], asked.filters, self._desk.queue.select(asked.filters)[1])[0]

        return await self._answer(work, is_slow=True)

    async def _write(self, request: web.Request) -> web.Response:
        asked = _Exporting.model_validate_json(await request.read())

        def work() -> Row:
            done = self._export(asked.reviewed)
            left_out = "".join(f" {what[0].upper()}{what[1:]}: {count:,}." for what, count in done.altered.items())
            return {"message": f"{done.summary}.{left_out}"}

        return await self._answer(work, is_slow=True)

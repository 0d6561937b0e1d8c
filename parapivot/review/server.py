"""Serves the review page on loopback, to whoever has its token."""

import asyncio
import base64
import hashlib
import secrets
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from parapivot.analysis.reviewing.queue import Filters
from parapivot.basics.errors import InputError, ParapivotError
from parapivot.basics.records import Row
from parapivot.review.session import Action, Session
from parapivot.review.views import CardOnView, View

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
# If the store is busy for longer, the page is told that its actions are still waiting.
_SECONDS_FOR_A_SAVE = 0.25
_SCRIPTS = ("rows.js", "editors.js", "syncing.js", "page.js")


class _Syncing(BaseModel):
    actions: list[Action] = []
    filters: Filters = Filters()
    cards: list[CardOnView] = Field([], max_length=200)
    # The version of the review's standing that the page has.
    version: str = ""
    wants_list: bool = False


class _Choosing(BaseModel):
    only_accepted: bool


def _page() -> tuple[str, str]:
    """Returns one document, and a policy that lets nothing but its own script and style run."""
    page, allowed = files(__package__).joinpath("page.html").read_text("utf-8"), {}
    for tag, names in (("style", ["page.css"]), ("script", _SCRIPTS)):
        content = "".join(files(__package__).joinpath(name).read_text("utf-8") for name in names)
        page = page.replace(f"<{tag}></{tag}>", f"<{tag}>{content}</{tag}>")
        allowed[tag] = base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
    sources = "".join(f"{tag}-src 'sha256-{digest}'; " for tag, digest in allowed.items())
    nothing_else = "".join(f"{kind} 'none'; " for kind in ("default-src", "frame-ancestors", "form-action", "base-uri"))
    return page, f"{nothing_else}{sources}connect-src 'self'; img-src data:"


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Name another with --port.") from None


class ReviewServer:
    def __init__(self, session: Session, listening: socket.socket) -> None:
        self._session, self._socket, self._token = session, listening, secrets.token_urlsafe(24)
        port = listening.getsockname()[1]
        self.url, self._hosts = (
            f"http://127.0.0.1:{port}/?token={self._token}",
            (f"127.0.0.1:{port}", f"localhost:{port}"),
        )
        self._reader = ThreadPoolExecutor(1)
        self._html, self._policy = _page()

    async def serve(self) -> None:
        """Serves until it is cancelled."""
        app = web.Application(middlewares=[self._guard], client_max_size=8 << 20)
        posts = {"/sync": self._sync, "/choose": self._choose, "/export": self._export}
        app.add_routes([web.get("/", self._show), *(web.post(path, handler) for path, handler in posts.items())])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
        await runner.setup()
        try:
            await web.SockSite(runner, self._socket).start()
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()
            self._reader.shutdown()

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

    async def _show(self, _: web.Request) -> web.Response:
        return web.Response(text=self._html, content_type="text/html")

    async def _sync(self, request: web.Request) -> web.Response:
        """Takes the page's actions, and answers with the outcomes so far and with whatever the page has out of date."""
        asked = _Syncing.model_validate_json(await request.read())
        outcomes = list(map(self._session.submit, asked.actions))
        self._session.watch()
        if outcomes:
            await asyncio.wait([asyncio.wrap_future(outcomes[-1])], timeout=_SECONDS_FOR_A_SAVE)
        # The outcomes are read before the cards, so that no card is older than an outcome that comes with it.
        finished = [each.result() for each in outcomes if each.done()]

        def answer() -> Row:
            view = View(self._session)
            return {
                "outcomes": finished,
                "version": view.version,
                "standing": None if asked.version == view.version else view.standing(),
                "list": view.card_ids(asked.filters) if asked.wants_list else None,
                "cards": view.cards(asked.cards, asked.filters),
            }

        return web.json_response(await asyncio.get_running_loop().run_in_executor(self._reader, answer))

    async def _choose(self, request: web.Request) -> web.Response:
        asked = _Choosing.model_validate_json(await request.read())
        await asyncio.wrap_future(self._session.choose(asked.only_accepted))
        return web.json_response({})

    async def _export(self, _: web.Request) -> web.Response:
        done = await asyncio.wrap_future(self._session.export())
        altered = "".join(f" {what[0].upper()}{what[1:]}: {count:,}." for what, count in done.altered.items())
        return web.json_response({"message": f"{done.summary}.{altered}"})

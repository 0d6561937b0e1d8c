"""Running a coroutine from ordinary code, whether or not that code is inside an event loop itself."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from parapivot.basics.errors import Abandoned

Value = TypeVar("Value")
log = logging.getLogger("parapivot")


def run_async(
    work: Coroutine[Any, Any, Value], tick: Callable[[], None] = lambda: None, stop: Callable[[], None] | None = None
) -> Value:
    """The calling thread only waits, and calls `tick` ten times a second.

    If it is interrupted, or `tick` raises, it calls `stop` and waits for the work to end before it passes that on.
    """
    result: Future[Value] = Future()
    threading.Thread(target=_run, args=(work, result), daemon=True).start()
    try:
        while not wait([result], 0.1).done:
            tick()
    except BaseException:
        if stop is None:
            raise Abandoned from None
        stop()
        try:
            log.warning("Stopping: storing what is in flight. Ctrl-C again stops at once.")
            while not wait([result], 0.1).done:
                pass
        except KeyboardInterrupt:
            raise Abandoned from None
        result.result()
        raise
    return result.result()


def _run(work: Coroutine[Any, Any, Value], result: Future[Value]) -> None:
    try:
        # A selector loop, which psycopg needs on Windows.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            value = runner.run(work)
    except BaseException as error:
        result.set_exception(error)
    else:
        result.set_result(value)

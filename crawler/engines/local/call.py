"""One request to a local model, which runs in a thread of its own and can be left at any moment."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from parapivot.basics.records import MODEL_THREAD, Outcome


class ModelCall:
    def __init__(self, size: int) -> None:
        self.size, self.share_done, self.is_stopped = size, 0.0, False
        # Whatever is finished so far, with None for each other text.
        self.outcomes: Callable[[], Sequence[Outcome | None]] = lambda: [None] * size

    async def run(self, work: Callable[[], None]) -> Sequence[Outcome | None]:
        """Once stopped, it does not wait for the model, whose current step can take seconds."""
        ended: Future[None] = Future()
        ended.set_running_or_notify_cancel()

        def in_thread() -> None:
            try:
                work()
                ended.set_result(None)
            except Exception as error:
                ended.set_exception(error)

        threading.Thread(target=in_thread, name=MODEL_THREAD).start()
        waiting = asyncio.wrap_future(ended)
        while not (waiting.done() or self.is_stopped):
            await asyncio.wait([waiting], timeout=0.1)
        waiting.result() if waiting.done() else waiting.cancel()
        return self.outcomes()

"""Progress: bars on a terminal or in Jupyter, and plain lines elsewhere."""

import sys
import time
from collections import defaultdict, deque
from contextlib import suppress
from typing import Any, Self

from parapivot.text.amounts import duration

_RATE_SECONDS = 120
# Lines come often at first, and later seldom enough for the log of a crawl that takes days.
_FIRST_SECONDS, _FIRST_LINE_SECONDS, _LINE_SECONDS = 120, 1.5, 10
# Jobs that run side by side are reported together, so one that was not has ended.
_TOGETHER_SECONDS = 0.05


class Meter:
    def __init__(self) -> None:
        self._has_bars = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._bars: dict[str, Any] = {}
        self._history: dict[str, deque[tuple[float, int]]] = defaultdict(deque)
        self._said_at: dict[str, float] = {}
        self._started = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for job in list(self._history):
            self._end(job)

    def __call__(self, job: str, done: int, total: int) -> None:
        now = time.monotonic()
        if job not in self._history:
            for ended in [name for name, seen in self._history.items() if now - seen[-1][0] > _TOGETHER_SECONDS]:
                self._end(ended)
        history, total = self._history[job], max(total, done)
        history.append((now, done))
        while len(history) > 2 and history[0][0] < now - _RATE_SECONDS:
            history.popleft()
        rate = (done - history[0][1]) / max(now - history[0][0], 1e-3)
        status = f"{done:,} of {total:,}" + (
            f", {rate:,.1f}/s, {duration((total - done) / rate)} left" if rate > 0 else ""
        )
        pause = _FIRST_LINE_SECONDS if now - self._started < _FIRST_SECONDS else _LINE_SECONDS
        # A closed pipe or terminal must not end a crawl that has paid replies in flight.
        with suppress(OSError):
            if self._has_bars:
                self._draw(job, done, total, status)
            elif now - self._said_at.setdefault(job, now) >= pause and done < total:
                self._said_at[job] = now
                print(f"{job}: {status}", file=sys.stderr, flush=True)

    def _draw(self, job: str, done: int, total: int, status: str) -> None:
        if job not in self._bars:
            self._bars[job] = _bar_type()(desc=job, total=total, leave=False, bar_format="{desc} |{bar}| {unit}")
        bar = self._bars[job]
        bar.n, bar.total, bar.unit = done, total, status
        bar.refresh()

    def _end(self, job: str) -> None:
        del self._history[job]
        self._said_at.pop(job, None)
        if job in self._bars:
            with suppress(OSError):
                self._bars.pop(job).close()


def _bar_type() -> Any:
    import warnings

    # Without ipywidgets it warns, and then draws a bar of text, which does as well.
    with warnings.catch_warnings(action="ignore"):
        from tqdm.auto import tqdm
    return tqdm

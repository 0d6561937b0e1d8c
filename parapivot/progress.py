"""Progress: bars on a terminal or in Jupyter, and plain lines elsewhere."""

import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from parapivot.text.amounts import duration

# The rate is measured over both spans, and the time left follows from the slower.
_RATE_SECONDS, _RECENT_SECONDS = 120, 15
_SETTLING_SECONDS, _MINUTE = 3, 60
# A job's first results come late, after a model has loaded, so its pace is taken from this many later ones.
_SETTLING_STEPS = 3
# Lines come often at first, and later seldom enough for the log of a crawl that takes days.
_FIRST_LINE_SECONDS, _LINE_SECONDS, _LINES_PER_AGE = 1.5, 30, 5
# Jobs that run side by side are reported together, so one that was not has ended.
_TOGETHER_SECONDS = 0.05


class _Job:
    def __init__(self, now: float, total: int) -> None:
        self.started = self.said_at = now
        self.history: deque[tuple[float, int]] = deque()
        self._total, self._grew_at = total, -float("inf")
        self._nearly_done_at: float | None = None
        self._steps = 0

    def advance(self, now: float, done: int, total: int) -> str:
        """Returns the job's state in words."""
        if total > self._total:
            self._grew_at = now
        self._total = total
        if done > (self.history[-1][1] if self.history else 0):
            if not self._steps:
                self.history.clear()
            self._steps += 1
        self.history.append((now, done))
        while len(self.history) > 2 and self.history[0][0] < now - _RATE_SECONDS:
            self.history.popleft()
        if not done:
            return f"starting on {total:,}" + f", {duration(now - self.started)} so far" * (now - self.started >= 1)
        if self._steps <= _SETTLING_STEPS:
            return f"{done:,} of {total:,}"
        rate = self._rate(_RATE_SECONDS)
        pace = f"{rate:,.1f}/s" if rate >= 1 else f"{rate * _MINUTE:,.1f}/min"
        parts = f"{done:,} of {total:,}", rate and pace, self._time_left(now, total - done)
        return ", ".join(part for part in parts if part)

    def _rate(self, seconds: float) -> float:
        """It reaches back to the last report before that span, so a job that reports seldom still has a rate."""
        now, done = self.history[-1]
        then, before = next((each for each in reversed(self.history) if each[0] <= now - seconds), self.history[0])
        return (done - before) / max(now - then, 1e-3)

    def _time_left(self, now: float, left: int) -> str:
        """Gives nothing rather than a guess: at the start, while the job grows, or once it has overrun."""
        overall = self._rate(_RATE_SECONDS)
        if not (left and overall) or now - self.started < _SETTLING_SECONDS or now - self._grew_at < _RECENT_SECONDS:
            return ""
        # A pause for a rate limit is part of a long job's pace, but it can double what is left of a short one.
        if left / overall >= 10 * _MINUTE:
            return f"about {duration(left / overall)} left"
        if not (rate := min(overall, self._rate(_RECENT_SECONDS))):
            return ""
        if (seconds := left / rate) >= _MINUTE:
            self._nearly_done_at = None
            return f"about {duration(round(seconds, -1))} left"
        self._nearly_done_at = self._nearly_done_at or now
        return "under a minute left" if now - self._nearly_done_at < _MINUTE else ""


class Meter:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._has_bars = clock, sys.stderr.isatty() or "ipykernel" in sys.modules
        self._bars: dict[str, Any] = {}
        self._jobs: dict[str, _Job] = {}
        # This outlives a job, since each fold of an experiment may start the same one again.
        self._last_said: dict[str, tuple[int, int]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self._jobs):
            self._end(name)

    def __call__(self, name: str, done: int, total: int) -> None:
        now, total = self._clock(), max(total, done)
        if name not in self._jobs:
            for ended in [key for key, job in self._jobs.items() if now - job.history[-1][0] > _TOGETHER_SECONDS]:
                self._end(ended)
        if name not in self._jobs or done < self._jobs[name].history[-1][1]:
            self._jobs[name] = _Job(now, total)
        status = self._jobs[name].advance(now, done, total)
        # A closed pipe or terminal must not end a crawl that has paid replies in flight.
        with suppress(OSError):
            if self._has_bars:
                self._draw(name, done, total, status)
            elif self._is_worth_a_line(name, now, done, total):
                self._jobs[name].said_at, self._last_said[name] = now, (done, total)
                print(f"{name}: {status}", file=sys.stderr, flush=True)

    def _is_worth_a_line(self, name: str, now: float, done: int, total: int) -> bool:
        job = self._jobs[name]
        pause = min(max((now - job.started) / _LINES_PER_AGE, _FIRST_LINE_SECONDS), _LINE_SECONDS)
        is_news = self._last_said.get(name) != (done, total) if done else name not in self._last_said
        return is_news and done < total and now - job.said_at >= pause

    def _draw(self, name: str, done: int, total: int, status: str) -> None:
        if name not in self._bars:
            self._bars[name] = _bar_type()(desc=name, total=total, leave=False, bar_format="{desc} |{bar}| {unit}")
        bar = self._bars[name]
        bar.n, bar.total, bar.unit = done, total, status
        bar.refresh()

    def _end(self, name: str) -> None:
        del self._jobs[name]
        if name in self._bars:
            with suppress(OSError):
                self._bars.pop(name).close()


def _bar_type() -> Any:
    import warnings

    # Without ipywidgets it warns, and then draws a bar of text, which does as well.
    with warnings.catch_warnings(action="ignore"):
        from tqdm.auto import tqdm
    return tqdm

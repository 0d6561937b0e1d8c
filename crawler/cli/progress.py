"""Progress: bars on a terminal, plain lines elsewhere."""

import sys
import time
from collections import defaultdict, deque
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from crawler.cli.output import duration, say

_LINE_SECONDS = 10
_RATE_SECONDS = 120


class Meter:
    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=24),
            TextColumn("{task.fields[status]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._on_terminal = sys.stderr.isatty()
        self._tasks: dict[str, TaskID] = {}
        self._history: dict[str, deque[tuple[float, int]]] = defaultdict(deque)
        self._said_at: dict[str, float] = {}

    def __enter__(self) -> Self:
        if self._on_terminal:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._on_terminal:
            self._bars.stop()

    def update(self, name: str, done: int, total: int) -> None:
        now, history = time.monotonic(), self._history[name]
        history.append((now, done))
        while len(history) > 2 and history[0][0] < now - _RATE_SECONDS:
            history.popleft()
        rate = (done - history[0][1]) / max(now - history[0][0], 1e-3)
        total = max(total, done)
        status = f"{done:,} of {total:,} {self._unit}".rstrip()
        if rate:
            status += f", {rate:,.1f}/s, {duration((total - done) / rate)} left"
        if self._on_terminal:
            if name not in self._tasks:
                self._tasks[name] = self._bars.add_task(name, status=status)
            self._bars.update(self._tasks[name], completed=done, total=total, status=status)
        elif now - self._said_at.setdefault(name, now) >= _LINE_SECONDS and done < total:
            self._said_at[name] = now
            say(f"{name}: {status}")

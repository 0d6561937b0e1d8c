"""A workflow's context at a terminal: progress is shown, and questions are asked if somebody is there."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from parapivot.cli.output import say

if TYPE_CHECKING:
    from parapivot.workflows.context import Context


def _ask(question: str) -> bool:
    say(f"{question} [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@contextmanager
def opened(db: str, config: Path | None = None) -> Iterator["Context"]:
    from parapivot.progress import Meter
    from parapivot.store.database import Store
    from parapivot.workflows.context import Context

    with Store(db) as store, Meter() as meter:
        yield Context(store, config, meter, _ask if sys.stdin and sys.stdin.isatty() else None)

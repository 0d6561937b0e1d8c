"""Writing a file so that it appears whole or not at all."""

import glob
import gzip
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, cast

import psutil

from parapivot.crawler.errors import ParapivotError

# Takes the finished file and the path that it is about to take, and may refuse by raising.
Approval = Callable[[Path, Path], None]


@contextmanager
def replacing(path: Path, approve: Approval | None = None) -> Iterator[BinaryIO]:
    """Gzipped if its name says so."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _clear_leftovers(path)
        try:
            with unfinished.open("wb") as file:
                zipped = path.suffix.lower() == ".gz"
                with gzip.GzipFile("", "wb", 6, file, mtime=0) if zipped else nullcontext(file) as target:
                    yield cast(BinaryIO, target)
                file.flush()
                os.fsync(file.fileno())
            if approve:
                approve(unfinished, path)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise ParapivotError(f"Cannot write {path}: {error.strerror}.") from error


def _clear_leftovers(path: Path) -> None:
    """A process that was killed could not clear its own."""
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
        pid = leftover.suffixes[-2][1:]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            leftover.unlink(missing_ok=True)

"""Writing a file so that it appears whole or not at all, with the mode and the links of the file that it replaces."""

import glob
import gzip
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, cast

import psutil

from parapivot.basics.errors import ParapivotError

# Takes the finished file and the path that it is about to take, and may refuse by raising.
Approval = Callable[[Path, Path], None]


class Replacement:
    """A hidden file beside `path`, which can take its place once it is whole."""

    def __init__(self, path: Path) -> None:
        self.path, self._real = path, path.resolve()
        self.draft = self._real.with_name(f".{self._real.name}.{os.getpid()}.partial")

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        """The file is gzipped if its name says so."""
        with naming_failures(self.path):
            self._real.parent.mkdir(parents=True, exist_ok=True)
            _clear_leftovers(self._real)
            with self.draft.open("wb") as file:
                self._take_permissions()
                zipped = self.path.suffix.lower() == ".gz"
                with gzip.GzipFile("", "wb", 6, file, mtime=0) if zipped else nullcontext(file) as target:
                    yield cast(BinaryIO, target)
                file.flush()
                os.fsync(file.fileno())

    def _take_permissions(self) -> None:
        if self._real.is_file():
            old = self._real.stat()
            # Only some users may give a file away, and Windows has no such call.
            if sys.platform != "win32":
                with suppress(OSError):
                    os.chown(self.draft, old.st_uid, old.st_gid)
            shutil.copymode(self._real, self.draft)

    def finish(self) -> None:
        with naming_failures(self.path):
            self.draft.replace(self._real)
        # A later file may count on this one being on the disk. Windows cannot open a folder.
        with suppress(OSError):
            folder = os.open(self._real.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def discard(self) -> None:
        with suppress(OSError):
            self.draft.unlink()


@contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ParapivotError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def replacing(path: Path, approve: Approval | None = None) -> Iterator[BinaryIO]:
    replacement = Replacement(path)
    try:
        with replacement.writing() as file:
            yield file
        if approve:
            with naming_failures(path):
                approve(replacement.draft, path)
        replacement.finish()
    finally:
        replacement.discard()


def _clear_leftovers(path: Path) -> None:
    """A process that was killed could not clear its own."""
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
        pid = leftover.suffixes[-2][1:]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            leftover.unlink(missing_ok=True)

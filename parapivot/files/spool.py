"""Lists too long for memory."""

import marshal
from array import array
from collections.abc import Callable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Any, Generic, TypeVar
from weakref import finalize

Item = TypeVar("Item")
_IN_MEMORY_BYTES = 4 << 20


class Spool(Generic[Item]):
    """Grows at its end, and moves to a temporary file once it is large. `pack` gives an item as built-in values."""

    def __init__(self, pack: Callable[[Item], Any], unpack: Callable[[Any], Item]) -> None:
        self._pack, self._unpack = pack, unpack
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        finalize(self, self._file.close)
        self._offsets, self._unwritten = array("q", [0]), list[bytes]()

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def append(self, item: Item) -> None:
        self._unwritten.append(packed := marshal.dumps(self._pack(item)))
        self._offsets.append(self._offsets[-1] + len(packed))
        if len(self._unwritten) == 1000 or len(packed) > 10_000:
            self._flush()

    def __getitem__(self, position: int) -> Item:
        return self._unpack(marshal.loads(self._read(position, position + 1)))

    def __iter__(self) -> Iterator[Item]:
        for first in range(0, len(self), 1000):
            last = min(first + 1000, len(self))
            block, base = memoryview(self._read(first, last)), self._offsets[first]
            for offset in self._offsets[first:last]:
                yield self._unpack(marshal.loads(block[offset - base :]))

    def _flush(self) -> None:
        self._file.seek(0, 2)
        self._file.write(b"".join(self._unwritten))
        self._unwritten.clear()

    def _read(self, first: int, last: int) -> bytes:
        if self._unwritten:
            self._flush()
        self._file.seek(self._offsets[first])
        return self._file.read(self._offsets[last] - self._offsets[first])

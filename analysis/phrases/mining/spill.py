"""Adding up the counts of a corpus's shards on disk, so that memory holds one shard or one block."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.phrases.mining.extraction import Counts, Keys, pack, unpack
from parapivot.basics.arrays import Indices

_BLOCK = 500_000


class Spill:
    """Add every shard; read both sides' phrases to their end; then read the pairs."""

    def __init__(self, folder: Path, block: int = _BLOCK) -> None:
        self._folder, self._block, self._shards = folder, block, 0
        # An upper bound on the rows to store, since shards share some.
        self.rows = 0

    def add(self, shard: Counts) -> None:
        for side, keys, places in zip((0, 1), (shard.phrases, shard.pivot_phrases), unpack(shard.pairs), strict=True):
            self._save(f"side{side}", self._shards, keys, np.bincount(places, shard.counts).astype(np.int64))
        self._save("local", self._shards, shard.pairs, shard.counts)
        self._shards += 1
        self.rows += len(shard.phrases) + len(shard.pivot_phrases) + 2 * len(shard.pairs)

    def phrases(self, side: int) -> Iterator[tuple[Keys, Indices]]:
        """A side's distinct phrases in order, and their totals. Notes each one's place for `pairs`."""
        done = 0
        for keys, totals, places in self._merge(f"side{side}"):
            for shard, own in enumerate(places):
                with self._path(f"places{side}", shard).open("ab") as file:
                    file.write((own + done).astype(np.int64).tobytes())
            done += len(keys)
            yield keys, totals

    def pairs(self, first_side: int) -> Iterator[tuple[Indices, Indices, Indices]]:
        """Places of the one side's phrases in order, of the other side's, and the counts. No phrase spans blocks."""
        name = f"pairs{first_side}"
        for shard in range(self._shards):
            local, counts = (np.load(self._path("local", shard, part)) for part in ("keys", "counts"))
            places = [
                np.fromfile(self._path(f"places{side}", shard), np.int64)[own] for side, own in enumerate(unpack(local))
            ]
            keys = pack(places[first_side], places[1 - first_side])
            order = np.argsort(keys)
            self._save(name, shard, keys[order], counts[order])
        held = np.zeros((3, 0), np.int64)
        for keys, counts, _ in self._merge(name):
            held = np.hstack([held, [*unpack(keys), counts]])
            whole, held = np.hsplit(held, [held[0].searchsorted(held[0].max(initial=0))])
            yield whole[0], whole[1], whole[2]
        yield held[0], held[1], held[2]

    def _path(self, name: str, shard: int, part: str = "") -> Path:
        return self._folder / f"{name}-{shard}-{part}.npy"

    def _save(self, name: str, shard: int, keys: NDArray[Any], counts: Indices) -> None:
        np.save(self._path(name, shard, "keys"), keys)
        np.save(self._path(name, shard, "counts"), counts)

    def _merge(self, name: str) -> Iterator[tuple[NDArray[Any], Indices, list[Indices]]]:
        """Blocks of distinct keys, their summed counts, and where each shard's keys went in the block."""

        def mapped(shard: int, part: str = "keys") -> Any:
            # Mapped anew each time, so that the pages read do not pile up.
            return np.load(self._path(name, shard, part), mmap_mode="r")

        shards, step = range(self._shards), max(1, self._block // self._shards)
        samples = np.sort(np.concatenate([np.array(mapped(shard)[step::step]) for shard in shards]))
        cuts = [[0, *mapped(shard).searchsorted(samples[:: self._shards]), None] for shard in shards]
        for block in range(len(cuts[0]) - 1):
            keys, counts = (
                [np.array(mapped(shard, part)[cuts[shard][block] : cuts[shard][block + 1]]) for shard in shards]
                for part in ("keys", "counts")
            )
            # Asking for the index makes the sort a merge of the sorted runs.
            distinct, _, places = np.unique(np.concatenate(keys), return_index=True, return_inverse=True)
            totals = np.bincount(places, np.concatenate(counts)).astype(np.int64)
            yield distinct, totals, np.split(places, np.cumsum(list(map(len, keys)))[:-1])

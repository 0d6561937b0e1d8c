"""From parallel text to stored counts of phrase pairs, a shard at a time."""

import math
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from parapivot.analysis.phrases.mining.alignment import with_links
from parapivot.analysis.phrases.mining.extraction import DEFAULT_LONGEST, Vocabulary, count_pairs, link_up
from parapivot.analysis.phrases.mining.parallel_text import ParallelText
from parapivot.analysis.phrases.mining.spill import Spill
from parapivot.analysis.phrases.table import pack_lists
from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.basics.records import OnProgress
from parapivot.store.analysis.mined import CorpusWriter, MinedCorpus, SentencePair, list_mined
from parapivot.store.database import Store

# Tokens of both sides, times the longest phrase. Counting a shard takes about 30 bytes for each.
SHARD_SIZE = 65_000_000


@dataclass(frozen=True)
class MiningOptions:
    name: str
    # Whether the corpus takes the place of one with its name.
    replaces: bool = False
    longest: int = DEFAULT_LONGEST
    # Tokens that no phrase may hold.
    barred: Collection[str] = ()
    shard_size: int = SHARD_SIZE


class _Staged:
    """The whole text, checked and tokenised into a file before anything is aligned or stored."""

    def __init__(self, text: ParallelText, path: Path) -> None:
        self._path, self.count, self.tokens = path, 0, 0
        digest = sha256(f"{text.language} {text.pivot}\n".encode())
        seen: tuple[set[str], set[str]] = (set(), set())
        with path.open("wb") as file:
            for chunk in chunks(text.sentence_pairs(), 2000):
                lines = "".join("\t".join(pair) + "\n" for pair in chunk).encode()
                digest.update(lines)
                file.write(lines)
                self.count += len(chunk)
                for side in (0, 1):
                    tokens = " ".join(pair[side] for pair in chunk).lower().split()
                    seen[side].update(tokens)
                    self.tokens += len(tokens)
        self.digest, self.vocabularies = digest.hexdigest(), (Vocabulary(seen[0]), Vocabulary(seen[1]))

    def shards(self, most_tokens: int) -> Iterator[list[SentencePair]]:
        """Of about one size, so that none is too small to align well."""
        share = self._path.stat().st_size / math.ceil(self.tokens / most_tokens)
        with self._path.open("rb") as file:
            while shard := [SentencePair(*line[:-1].decode().split("\t")) for line in file.readlines(math.ceil(share))]:
                yield shard


def mine(
    store: Store, text: ParallelText, options: MiningOptions, on_progress: OnProgress = lambda *_: None
) -> tuple[MinedCorpus, bool]:
    """The corpus, and whether it is new."""
    with tempfile.TemporaryDirectory(prefix="parapivot-") as folder:
        staged = _Staged(text, Path(folder, "sentences"))
        if not staged.count:
            raise InputError(f"There are no sentence pairs in {text.language} and {text.pivot} to mine.")
        for known in list_mined(store.open(create=True), staged.digest):
            if known.longest == options.longest or not options.replaces:
                return known, False
        facts = {"language": text.language, "pivot": text.pivot}
        writer, spill = CorpusWriter(store, staged.digest, **facts, longest=options.longest), Spill(Path(folder))
        barred = [number for token in options.barred if (number := staged.vocabularies[0].numbers.get(token))]
        done = 0
        for shard in staged.shards(options.shard_size // options.longest):
            on_progress("sentence pairs", done, staged.count)
            pairs = shard if text.links else with_links(shard)
            ids = range(writer.first_id + done, writer.first_id + done + len(pairs))
            writer.add_sentences(ids, pairs)
            spill.add(count_pairs(link_up(pairs, staged.vocabularies)[0], options.longest, barred))
            done += len(pairs)
        if not spill.rows:
            raise InputError("The links give no phrase pairs, so there is nothing to add.")
        phrase_pairs = _store_counts(writer, spill, staged.vocabularies, on_progress)
    return writer.finish(options.name, options.replaces, staged.count, phrase_pairs), True


def _store_counts(
    writer: CorpusWriter, spill: Spill, vocabularies: tuple[Vocabulary, Vocabulary], on_progress: OnProgress
) -> int:
    """Every table and index is filled in the order of its key, which is what makes millions of rows quick."""
    stored = 0
    for side in (0, 1):
        next_id = writer.first_id
        for keys, totals in spill.phrases(side):
            on_progress("rows stored", stored, spill.rows)
            ids = range(next_id, next_id + len(keys))
            writer.add_phrases(bool(side), ids, vocabularies[side].texts(keys), totals.tolist())
            next_id, stored = ids.stop, stored + len(keys)
    phrase_rows = stored
    for side in (0, 1):
        for first, second, counts in spill.pairs(side):
            on_progress("rows stored", stored, spill.rows)
            writer.add_counts(
                bool(side), (first + writer.first_id).tolist(), (second + writer.first_id).tolist(), counts.tolist()
            )
            if side:
                writer.add_lists(*pack_lists(first + writer.first_id, second, counts))
            stored += len(counts)
    return (stored - phrase_rows) // 2

"""The labelled pairs that the judge is fitted and tested on, with the signals of those that pass the rules."""

import hashlib
import json
import random
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from benchmarks.broken_grammar import break_grammar
from benchmarks.support import LABELS, data_folder, read_csv, training_texts, work_folder
from benchmarks.translator_labels import labelled_pairs, plain
from parapivot.analysis.judging import signals
from parapivot.analysis.judging.rules.pair import check_wording
from parapivot.basics.records import Utterance
from parapivot.models.onnx.encoder import ENGLISH, Encoder

ROUND_TRIPS = ("opus-mt", "switchboard", "google-email", "flan-t5")
DIRECT = ("gpt-3.5", "smollm", "paraquality", "tpme")
BROKEN, BROKEN_OF_EACH_KIND = {"broken trips": ("opus-mt", "flan-t5"), "broken rewordings": ("smollm",)}, 40
_translated = cache(labelled_pairs)


@dataclass(frozen=True, order=True)
class Pair:
    source: str
    paraphrase: str
    usable: bool
    # It is `grammar`, `odd` or `meaning` where the labels say what is wrong.
    fault: str = ""
    pivot: str = "en"


def _with_splits(corpus):
    """Yields each pair, and whether it is for testing. A third of the sources are, with all their paraphrases."""
    if corpus in BROKEN:
        yield from ((pair, False) for pair in _broken_pairs(BROKEN[corpus]))
        return
    if corpus in ("paraquality", "tpme"):
        rows = read_csv(data_folder() / f"judged/{corpus}.csv")
    elif corpus in ("flan-t5", "smollm"):
        texts = cache(training_texts)
        rows = [row for row in read_csv(LABELS / "fitting.csv") if row["engine"] == corpus]
        rows = [row | {"utterance": texts(row["corpus"])[int(row["row"])].strip()} for row in rows]
    else:
        for row in _translated():
            if row["corpus"] == corpus:
                pair = Pair(row["source"], row["paraphrase"], row["usable"], row["fault"], row["pivot"])
                yield pair, row["split"] == "test"
        return
    for row in rows:
        fault = "grammar" if "Linguistic Error" in row.get("faults", "") else ""
        pair = Pair(row["utterance"], row["paraphrase"], row["usable"] == "1", fault)
        yield pair, zlib.crc32(row["utterance"].encode()) % 3 == 0


def _broken_pairs(corpora):
    """Usable pairs that are for fitting, each with a fault put into its paraphrase."""
    by_fault = defaultdict(set)
    for pair, is_unseen in chain.from_iterable(map(_with_splits, corpora)):
        if pair.usable and not is_unseen:
            for number, text in break_grammar(pair.paraphrase):
                by_fault[number].add(Pair(pair.source, text, False, "grammar"))
    for _, pairs in sorted(by_fault.items()):
        yield from random.Random(0).sample(sorted(pairs), min(len(pairs), BROKEN_OF_EACH_KIND))


class Sample:
    """One corpus's pairs for fitting, or for testing. Each array has an entry for every pair."""

    def __init__(self, corpus, unseen):
        self.corpus, self.is_direct = corpus, corpus in (*DIRECT, "broken rewordings")
        self.pairs = sorted(pair for pair, is_unseen in _with_splits(corpus) if is_unseen == unseen)
        self.usable = np.array([pair.usable for pair in self.pairs])
        self.faults = np.array([pair.fault for pair in self.pairs])
        self.sources = np.array([plain(pair.source) for pair in self.pairs])
        self.passes = np.array(
            [check_wording(Utterance(each.source), each.paraphrase, "en", each.pivot) is None for each in self.pairs]
        )

    def cosines(self):
        vectors = Encoder(ENGLISH).encode([text for each in self.pairs for text in (each.source, each.paraphrase)])
        return np.einsum("ij,ij->i", vectors[::2], vectors[1::2])

    def measures(self):
        """Returns the signals of the pairs that pass the rules, which are worked out only once."""
        pairs = [(each.source, each.paraphrase) for each, passes in zip(self.pairs, self.passes, strict=True) if passes]
        key = hashlib.sha256(json.dumps([signals.VERSION, pairs]).encode()).hexdigest()[:12]
        if not (path := work_folder() / f"signals-{self.corpus}-{key}.npy").exists():
            np.save(path, signals.Signals().measure(pairs))
        return np.load(path)

"""Extraction beside NLTK, and lookups, on Europarl.

Each extractor runs in a process of its own, from the same tokens and links to counts of pairs of texts.
"""

import resource
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from benchmarks.support import mined_europarl, parapivot
from parapivot.analysis.phrases.mining.extraction import count_pairs, link_up
from parapivot.analysis.phrases.mining.links import split_links
from parapivot.analysis.phrases.table import PhraseTable
from parapivot.store.analysis.mined import list_mined, read_sentences
from parapivot.store.database import Store

PHRASES = ["dead bodies", "military force", "sooner or later", "great care", "at work"]


def ours(pairs):
    text, vocabularies = link_up(pairs)
    counts = count_pairs(text, 5)
    for vocabulary, keys in zip(vocabularies, (counts.phrases, counts.pivot_phrases), strict=True):
        for start in range(0, len(keys), 500_000):
            vocabulary.texts(keys[start : start + 500_000])
    return len(counts.pairs)


def nltk(pairs):
    from nltk.translate.phrase_based import phrase_extraction

    counts = Counter()
    for source, pivot, links, _ in pairs:
        found = phrase_extraction(source.lower(), pivot.lower(), split_links(links), 5)
        counts.update(each[2:] for each in found if each[3].count(" ") < 5)
    return len(counts)


def run(extract):
    with Store(mined_europarl()) as store:
        pairs = list(read_sentences(store, list_mined(store)[0]))
    started = time.perf_counter()
    distinct = extract(pairs)
    rate, peak = len(pairs) / (time.perf_counter() - started), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{extract.__name__}: {rate:,.0f} sentence pairs/s, {distinct:,} distinct pairs, {peak / 2**20:.1f} GB")
    return rate


def main():
    with Store(mined_europarl()) as store:
        table = PhraseTable(store, list_mined(store))
        for phrase in [*PHRASES, "the"]:
            seconds = []
            for _ in range(5):
                started = time.perf_counter()
                table.paraphrases(list(table.queries([phrase]).values()), 100, explain=True)
                seconds.append(time.perf_counter() - started)
            print(f"{phrase}: {1000 * statistics.median(seconds):.0f} ms")
    result = parapivot("phrases", "lookup", *PHRASES, "--top", 5, "--db", mined_europarl())
    print(f"{result.output}The whole command: {result.seconds:.2f} s", flush=True)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        fast, slow = processes.map(run, (ours, nltk))
    print(f"ratio: {fast / slow:.1f}")

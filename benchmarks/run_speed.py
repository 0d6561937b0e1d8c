"""Usable paraphrases a second: the whole `run` with flan-t5, beside back-translation as nlpaug does it.

Both outputs are counted alike: what passes the rules and the judge, as the default export does.
"""

import random
import tempfile
from pathlib import Path

from benchmarks.back_translation import back_translate
from benchmarks.support import clocked, intents, parapivot, report, write_csv
from tests.project import TRIP_COLUMNS

COUNT, THEIR_COUNT = 1000, 192


def main():
    rows = random.Random(1).sample(sorted(set(intents("banking77", "test"))), COUNT)
    with tempfile.TemporaryDirectory() as folder:
        ours = parapivot(
            "run",
            write_csv(Path(folder, "queries.csv"), ["text", "label"], rows),
            "--engine",
            "flan-t5",
            "--json",
            cwd=folder,
        )
        theirs, seconds = clocked(lambda: back_translate([text for text, _ in rows[:THEIR_COUNT]]))
        trips = [(*row, "nlpaug", "de", "nlpaug", text) for row, text in zip(rows, theirs, strict=False)]
        parapivot("import-paraphrases", write_csv(Path(folder, "theirs.csv"), TRIP_COLUMNS, trips), cwd=folder)
        usable = parapivot("export", "theirs.jsonl", "--engine", "nlpaug", "--json", cwd=folder).json["kept"]
    kept = ours.json["kept"]
    beside = f"nlpaug's recipe ({usable} usable of {THEIR_COUNT} in {seconds:.0f} s), for as many"
    report(f"run, {COUNT:,} queries, {kept:,} usable", ours, beside, seconds * kept / usable)

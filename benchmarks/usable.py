"""The usable share of the default export, on two files that the judge's fit never saw.

python -m benchmarks.usable

It draws rows of each export at random. Those without a label in labels/exports.csv are listed, shuffled and without
their scores, for labelling. A row is usable if it keeps its source's meaning, and a user might type it.
"""

import hashlib
import json
import random

from benchmarks.support import LABELS, data_folder, parapivot, read_csv, work_folder
from tests.project import EXAMPLE

ROWS = 150


def key_of(row):
    """The labels name their rows by this, and so hold nobody's text."""
    return hashlib.sha256(f"{row['source']}\n{row['text']}".encode()).hexdigest()[:10]


def main():
    labels = {row["key"]: row["usable"] == "1" for row in read_csv(LABELS / "exports.csv")}
    unlabelled = {}
    for file in (EXAMPLE, data_folder() / "rasa/financial-demo/nlu.yml"):
        for engine in ("flan-t5", "smollm"):
            where = ["--db", work_folder() / f"usable-{file.stem}.db", "--engine", engine]
            done = parapivot("run", file, "--out", work_folder() / "usable", "--force", *where)
            parapivot("export", work_folder() / "usable.jsonl", "--force", *where)
            rows = list(map(json.loads, (work_folder() / "usable.jsonl").read_bytes().splitlines()))
            kept = [row for row in rows if row["source"]]
            sample = sorted(kept, key=key_of)[:ROWS]
            unlabelled |= {key_of(row): row for row in sample if key_of(row) not in labels}
            known = [labels[key_of(row)] for row in sample if key_of(row) in labels]
            originals, served = len(rows) - len(kept), len({row["source"] for row in kept})
            print(
                f"{file.name}, {engine}: {done.seconds:.0f} s; {len(kept) / originals:.2f} kept each, some for "
                f"{served} of {originals}; {sum(known)} usable of {len(known)} labelled",
                flush=True,
            )
    for key, row in random.Random(0).sample(sorted(unlabelled.items()), len(unlabelled)):
        print(key, row["source"], "→", row["text"])


if __name__ == "__main__":
    main()

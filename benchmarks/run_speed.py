"""The whole `run` with flan-t5, beside release 0.4.0: python -m benchmarks.run_speed [QUERIES]."""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.support import intents, parapivot, write_csv

RELEASE = "0.4.0"
# In a small sample of all 77 intents, most would have too few examples for the experiment that `run` ends with.
QUERIES_AN_INTENT = 13


def queries(count):
    rows, generator = sorted(set(intents("banking77", "test"))), random.Random(1)
    labels = sorted({label for _, label in rows})
    drawn = set(generator.sample(labels, min(len(labels), round(count / QUERIES_AN_INTENT))))
    return generator.sample([row for row in rows if row[1] in drawn], count)


def run(release, rows):
    with tempfile.TemporaryDirectory() as folder:
        path = write_csv(Path(folder, "queries.csv"), ["text", "label"], rows)
        return parapivot("run", path, "--engine", "flan-t5", "--json", release=release, cwd=folder)


def main(count=1000):
    rows = queries(count)
    ours, theirs = run(None, rows), run(RELEASE, rows)
    print(f"run, {count:,} queries: {ours}, {ours.json['kept']:,} rows added")
    print(f"  {RELEASE}: {theirs}, {theirs.json['kept']:,} rows added")
    print(f"  In processor time, our speed is {theirs.processor_seconds / ours.processor_seconds:.2f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

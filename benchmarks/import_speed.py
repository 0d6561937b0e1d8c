"""`import` of a large CSV file, and again, beside release 0.2.1: python -m benchmarks.import_speed [ROWS]."""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.support import intents, parapivot, write_csv

RELEASE = "0.2.1"


def write_rows(path, count, without=None):
    """CLINC150's queries, which a number makes distinct."""
    queries = enumerate(islice(cycle(intents("clinc150", "train")), count))
    rows = ((number, f"{text} {number}", label) for number, (text, label) in queries if number != without)
    return write_csv(path, ["id", "text", "label"], rows)


def main(count=1_000_000):
    with tempfile.TemporaryDirectory() as folder:
        for work, without in ((f"{count:,} rows", None), ("the same again", None), ("less its first row", 0)):
            path = write_rows(Path(folder, "rows.csv"), count, without)
            ours, theirs = (
                parapivot("import", path, "--db", f"{release}.db", release=release, cwd=folder)
                for release in (None, RELEASE)
            )
            ratio = theirs.processor_seconds / ours.processor_seconds
            print(f"import, {work}: {ours}\n  {RELEASE}: {theirs}. Our speed is {ratio:.2f}x", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

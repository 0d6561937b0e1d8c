"""The judge's processor time for each exported row, beside release 0.4.0's. Loading is left out."""

import json
import os
import tempfile
from pathlib import Path

from benchmarks.judge_pairs import Sample
from benchmarks.support import parapivot, python, release_folder, write_csv
from tests.project import TRIP_COLUMNS

RELEASE, HERE = "0.4.0", Path(__file__).parents[1]
# With its pivot. Each corpus's pairs are those that the judge was not fitted on.
CORPORA = {"opus-mt": "fr", "flan-t5": "fr", "smollm": "direct"}
PAIRS_OF_EACH = 150
_EXPORT_AND_TIME_THE_JUDGE = """
import time
from parapivot.analysis.{package}.signals import Signals
from parapivot.cli import app

measure, loaded, spent = Signals.measure, Signals(), [0, 0]
measure(loaded, [("Hello there", "Hi there")])

def timed(_, pairs):
    started = time.process_time()
    measures = measure(loaded, pairs)
    spent[:] = spent[0] + len(pairs), spent[1] + time.process_time() - started
    return measures

Signals.measure = timed
app(["export", "out.jsonl"], standalone_mode=False)
print(spent)
"""


def judge(release, rows):
    """Returns the rows exported, the pairs judged, and the seconds that judging took."""
    with tempfile.TemporaryDirectory() as folder:
        trips = write_csv(Path(folder, "trips.csv"), TRIP_COLUMNS, rows)
        parapivot("import-paraphrases", trips, release=release, cwd=folder)
        code = _EXPORT_AND_TIME_THE_JUDGE.format(package="meaning" if release else "judging")
        tree = release_folder(release) if release else HERE
        output = python(code, cwd=folder, env=os.environ | {"PYTHONPATH": str(tree)}).output
        lines = Path(folder, "out.jsonl").read_bytes().splitlines()
    return sum(bool(json.loads(line)["source"]) for line in lines), *json.loads(output.splitlines()[-1])


def main():
    rows = [
        (each.source, "", f"e{at}", pivot, f"e{at}", each.paraphrase)
        for corpus, pivot in CORPORA.items()
        for at, each in enumerate(Sample(corpus, unseen=True).pairs[:PAIRS_OF_EACH])
    ]
    seconds_a_row = []
    for release in (None, RELEASE):
        kept, judged, seconds = judge(release, rows)
        print(f"{release or 'Ours'}: of {len(rows):,} pairs, {judged:,} judged in {seconds:.1f} s, {kept:,} exported")
        seconds_a_row.append(seconds / kept)
    print(f"For each exported row, our speed is {seconds_a_row[1] / seconds_a_row[0]:.2f}x")

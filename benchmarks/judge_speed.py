"""The judge's processor time for each exported row, beside that of release 0.4.0. It needs Git's history."""

import io
import json
import os
import resource
import subprocess
import tarfile
import tempfile
from pathlib import Path

from benchmarks.judge_pairs import Sample
from benchmarks.support import parapivot, python, write_csv

RELEASE, HERE = "a404435", Path(__file__).parents[1]
# Each has its pivot, and the number of its unseen pairs to judge.
CORPORA = {"opus-mt": ("fr", 200), "flan-t5": ("fr", 120), "smollm": ("direct", 120)}
COLUMNS = ("utterance", "label", "forward_engine", "pivot", "back_engine", "paraphrase")


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def judge_once(tree, rows):
    """Returns the rows kept, and how much longer an export takes than a second one, which finds the scores stored."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*words):
            before = processor_seconds()
            parapivot(*words, cwd=folder, env=os.environ | {"PYTHONPATH": str(tree)})
            return processor_seconds() - before

        run("import-paraphrases", write_csv(Path(folder, "trips.csv"), COLUMNS, rows))
        run("export", "out.jsonl", "--no-judge")
        first, again = run("export", "out.jsonl"), run("export", "out.jsonl")
        lines = Path(folder, "out.jsonl").read_bytes().splitlines()
        return sum(bool(json.loads(line)["source"]) for line in lines), first - again


def main():
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(release, filter="tar")
        for tree in (release, HERE):
            # The models must be fetched before anything is timed.
            code = "from parapivot.analysis.judging.signals import Signals; Signals()"
            python(code if tree == HERE else code.replace("judging", "meaning"), cwd=tree)
        for corpus, (pivot, count) in CORPORA.items():
            pairs = Sample(corpus, unseen=True).pairs[:count]
            rows = [(each.source, "", f"e{at}", pivot, f"e{at}", each.paraphrase) for at, each in enumerate(pairs)]
            (kept, seconds), (kept_before, seconds_before) = judge_once(HERE, rows), judge_once(release, rows)
            print(
                f"{corpus}, {len(rows)} pairs: {kept} kept in {seconds:.1f} s, and by 0.4.0 {kept_before} in "
                f"{seconds_before:.1f} s. For each row kept, {seconds_before / kept_before / (seconds / kept):.1f}x",
                flush=True,
            )

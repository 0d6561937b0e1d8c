"""What the benchmarks share: the data, a work folder, and timing a command of this or an earlier release."""

import compileall
import csv
import io
import json
import os
import random
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

LABELS = Path(__file__).with_name("labels")
_ROOT = Path(__file__).parents[1]
_COMMITS = {"0.2.1": "f823f9b", "0.4.0": "a404435"}
_MEASURE = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as figures:
    print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=figures)
sys.exit(status != 0)
"""


def data_folder():
    if "PARAPIVOT_DATA" not in os.environ:
        print("Skipped: set PARAPIVOT_DATA to the folder of corpora that docs/performance.md describes.")
        sys.exit(0)
    return Path(os.environ["PARAPIVOT_DATA"]).resolve()


def work_folder():
    """Kept between runs, so that benchmarks of quality translate each text only once."""
    folder = Path(os.environ.get("PARAPIVOT_WORK") or Path(tempfile.gettempdir(), "parapivot-benchmarks"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@dataclass
class Timed:
    seconds: float
    processor_seconds: float
    peak_megabytes: float
    output: str

    def __str__(self):
        return f"{self.seconds:.1f} s ({self.processor_seconds:.1f} s of processor time), {self.peak_megabytes:,.0f} MB"

    @property
    def json(self):
        return json.loads(self.output)


def timed(command, **options):
    """Through a small parent, since a child's peak memory starts at its parent's."""
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder, "figures")
        wrapped = [sys.executable, "-S", "-c", _MEASURE, figures, *command]
        result = subprocess.run(list(map(str, wrapped)), capture_output=True, text=True, **options)
        if result.returncode:
            raise SystemExit(f"Failed: {command}\n{result.stderr}")
        seconds, processor_seconds, peak = map(float, figures.read_text().split())
    return Timed(seconds, processor_seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), result.stdout)


def python(code, *arguments, **options):
    return timed([sys.executable, "-c", code, *arguments], **options)


def median(timings):
    return sorted(timings, key=lambda each: each.seconds)[len(timings) // 2]


def clocked(work):
    """What it returns, and the seconds that it took."""
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def report(work, ours, beside="", theirs=None):
    """A line of results. The ratio is the other's time over ours, so more is better."""
    seconds = getattr(ours, "seconds", ours)
    peak = f"{ours.peak_megabytes:,.0f} MB" if isinstance(ours, Timed) else ""
    compared = f"{theirs / seconds:6.2f}x  {beside}: {theirs:.2f} s" if theirs else beside
    print(f"{work:52} {seconds:8.2f} s {peak:>9}  {compared}", flush=True)


def parapivot(*arguments, release=None, **options):
    """Runs a command of this checkout, or of an earlier release."""
    if release:
        options["env"] = options.get("env", os.environ) | {"PYTHONPATH": str(release_folder(release))}
    # Without -P, a checkout in the current folder would take the release's place.
    return timed([sys.executable, *["-P"] * bool(release), "-m", "parapivot", *arguments], **options)


def release_folder(version):
    """Holds an earlier release's code, from Git's history. It is compiled, as an install would be."""
    folder = work_folder() / f"release-{version}"
    if not folder.exists():
        archive = subprocess.run(["git", "archive", _COMMITS[version]], cwd=_ROOT, capture_output=True, check=True)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="tar")
        compileall.compile_dir(folder, quiet=2)
    return folder


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(chain([header], rows))
    return path


def intents(name, split):
    """(text, label) pairs of BANKING77 or CLINC150, in scope only."""
    if name == "clinc150":
        return [tuple(row) for row in json.loads((data_folder() / "clinc150/data_full.json").read_bytes())[split]]
    return [(row["text"], row["category"]) for row in read_csv(data_folder() / f"banking77/{split}.csv")]


def five_examples(name, seed):
    by_label = defaultdict(list)
    for row in intents(name, "train"):
        by_label[row[1]].append(row)
    generator = random.Random(seed)
    return [row for label in sorted(by_label) for row in generator.sample(by_label[label], 5)]


def mined_europarl():
    path = work_folder() / "europarl.db"
    if not path.exists():
        files = [data_folder() / f"parallel/europarl-en-fr/train.{language}.gz" for language in ("en", "fr")]
        parapivot("phrases", "mine", *files, "--pivot", "fr", "--name", "europarl", "--db", path)
    return path


def training_texts(name):
    """Of one of the corpora that labels/fitting.csv draws on."""
    if name in ("banking77", "clinc150"):
        return [text for text, _ in intents(name, "train")]
    return [row["sentence"] for row in read_csv(data_folder() / f"hint3/{name}_train.csv")]

"""What the benchmarks share: the data, a work folder, and timing a command."""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

FOUR_PIVOTS = "de,fr,es,ro"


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
    peak_megabytes: float
    output: str

    @property
    def json(self):
        return json.loads(self.output)


def timed(command, **options):
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, **options)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {command}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Timed(time.perf_counter() - started, kilobytes / 1024, output)


def parapivot(*arguments, **options):
    return timed([sys.executable, "-m", "parapivot", *arguments], **options)


def write_csv(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(chain([header], rows))
    return path


def intents(name, split):
    """(text, label) pairs of BANKING77 or CLINC150, in scope only."""
    if name == "clinc150":
        return [tuple(row) for row in json.loads((data_folder() / "clinc150/data_full.json").read_bytes())[split]]
    with (data_folder() / f"banking77/{split}.csv").open(encoding="utf-8", newline="") as file:
        return [(row["text"], row["category"]) for row in csv.DictReader(file)]


def five_shot_corpus(name, seed):
    """Five training examples per intent, crawled along four pivots. Returns the options that name the corpus."""
    by_label = defaultdict(list)
    for row in intents(name, "train"):
        by_label[row[1]].append(row)
    generator = random.Random(seed)
    sample = [row for label in sorted(by_label) for row in generator.sample(by_label[label], 5)]
    where = ["--db", work_folder() / "five-shot.db", "--corpus", f"{name}-{seed}"]
    parapivot("import", write_csv(work_folder() / f"{name}-{seed}.csv", ["text", "label"], sample), *where)
    parapivot("crawl", "--engine", "flan-t5", "--pivot", FOUR_PIVOTS, *where)
    return where, sample


def europarl_files():
    return [data_folder() / f"parallel/europarl-en-fr/train.{language}.gz" for language in ("en", "fr")]


def mined_europarl():
    path = work_folder() / "europarl.db"
    if not path.exists():
        parapivot("phrases", "mine", *europarl_files(), "--pivot", "fr", "--name", "europarl", "--db", path)
    return path

"""The first paper's Switchboard round trips, converted for `import-paraphrases`.

python -m benchmarks.switchboard OUT.csv [mixed]
"""

import gzip
import json
import sys
from itertools import product
from pathlib import Path

from benchmarks.support import data_folder, parapivot, work_folder, write_csv

ENGINES = {"G": "google", "M": "microsoft", "Y": "yandex"}
PIVOTS = ["pt", "fr", "de", "he", "ru", "ar", "fi", "zh", "hu"]
COLUMNS = ["utterance", "label", "forward_engine", "pivot", "back_engine", "paraphrase"]
LABELS = ["--exclude-label", "sd,bf"]


def convert(data, target, mixed=False):
    """With `mixed`, routes with two engines are added, by chaining the single steps in the author's cache."""
    steps = {}
    if mixed:
        steps = json.loads(gzip.decompress((data / "roundtrips/translation_cache.json.gz").read_bytes()))
    rows = []
    for item in json.loads((data / "roundtrips/switchboard_roundtrips.json").read_bytes()):
        trips = {tuple(route.split(":")): paraphrase for route, paraphrase in item["trans"].items()}
        for forward, pivot, back in product(ENGINES, PIVOTS, ENGINES):
            middle = steps.get(f"{forward}_en_{pivot}_{item['utt']}")
            if forward != back and (paraphrase := steps.get(f"{back}_{pivot}_en_{middle}")):
                trips[forward, pivot, back] = paraphrase
        rows += [
            [item["utt"], item["act"], ENGINES[f], pivot, ENGINES[b], text] for (f, pivot, b), text in trips.items()
        ]
    return write_csv(target, COLUMNS, rows)


def stored():
    """The path of a store that holds the 27 routes."""
    db = work_folder() / "switchboard.db"
    parapivot("import-paraphrases", convert(data_folder(), work_folder() / "switchboard.csv"), "--db", db)
    return db


if __name__ == "__main__":
    convert(data_folder(), Path(sys.argv[1]), mixed=sys.argv[2:] == ["mixed"])

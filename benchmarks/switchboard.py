"""Converts the first paper's Switchboard round trips for `import-paraphrases`: python -m benchmarks.switchboard OUT."""

import json
import sys
from pathlib import Path

from benchmarks.support import data_folder, write_csv

ENGINES = {"G": "google", "M": "microsoft", "Y": "yandex"}
COLUMNS = ["utterance", "label", "forward_engine", "pivot", "back_engine", "paraphrase"]


def convert(data, target):
    rows = []
    for item in json.loads((data / "roundtrips/switchboard_roundtrips.json").read_bytes()):
        for route, paraphrase in item["trans"].items():
            forward, pivot, back = route.split(":")
            rows.append([item["utt"], item["act"], ENGINES[forward], pivot, ENGINES[back], paraphrase])
    return write_csv(target, COLUMNS, rows)


if __name__ == "__main__":
    convert(data_folder(), Path(sys.argv[1]))

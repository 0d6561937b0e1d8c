"""The first paper's Switchboard round trips, converted for `import-paraphrases`."""

import csv
import gzip
import json
from itertools import product

from tests.project import TRIP_COLUMNS

ENGINES = {"G": "google", "M": "microsoft", "Y": "yandex"}
PIVOTS = ["pt", "fr", "de", "he", "ru", "ar", "fi", "zh", "hu"]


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
    with target.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([TRIP_COLUMNS, *rows])
    return target

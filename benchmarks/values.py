"""What other entity values do to a slot tagger on xSID, from five examples an intent.

The training rows and the lists of values both come from the validation part. With `validation`, its other rows are
split between the lists and the testing, so that settings can be chosen. With `test`, the lists take from all of them.
With `rows`, it prints some of the rows that are made, to be read.
"""

import json
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.support import data_folder
from parapivot.analysis.choosing.checked import Checked, with_stored_findings
from parapivot.analysis.choosing.exporting import choose_for_export, export_rows
from parapivot.analysis.experiments.slots import tag_and_count
from parapivot.analysis.sources.supplying import update_findings
from parapivot.basics.records import VALUES, VALUES_ROUTE
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
from parapivot.files.formats.spans.markup import render_markup
from parapivot.files.formats.value_lists import read_value_lists
from parapivot.files.importing.files import read_import, store_import
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.database import Store

SHOTS, MOST_LISTED, SAMPLES = 5, 30, 10


def read(path):
    return list(read_file(path, ReadOptions()).utterances)


def draw(language, part, seed):
    """Returns the training rows, the lists of values, and the rows to test on."""
    rows, by_label, rest = read(data_folder() / f"xsid/{language}.valid.conll"), defaultdict(list), []
    random.Random(seed).shuffle(rows)
    for each in rows:
        (by_label[each.labels] if len(by_label[each.labels]) < SHOTS else rest).append(each)
    if part == "test":
        donors, tested = rest, read(data_folder() / f"xsid/{language}.test.conll")
    else:
        donors, tested = rest[: len(rest) // 2], rest[len(rest) // 2 :]
    lists = defaultdict(dict)
    for each in donors:
        for entity in each.entities:
            lists[entity.entity][each.text[entity.start : entity.end]] = None
    train = [each for own in by_label.values() for each in own]
    return train, {name: list(values)[:MOST_LISTED] for name, values in lists.items()}, tested


def exported(train, lists, language):
    """Returns the new rows of the default export, with this source alone turned on."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        records = [
            {"text": each.text, "label": each.labels[0], "entities": [entity.to_json() for entity in each.entities]}
            for each in train
        ]
        (folder / "train.json").write_text(json.dumps(records))
        (folder / "lists.json").write_text(json.dumps(lists) if lists else "")
        with Store(folder / "store.db") as store:
            job = read_import(store, [folder / "train.json"], language=language)
            job.settings["values"] = read_value_lists(folder / "lists.json", lists, ReadOptions())
            corpus = store_import(store, job).corpus
            update_findings(store, corpus, None, lambda *_: None, lambda route: route == VALUES_ROUTE, [VALUES])
            data = load_dataset(store, corpus, pivots=[VALUES])
            # No embedding plays a part in choosing these rows, so none is worked out.
            unknown = np.full(len(data), np.nan)
            checked = with_stored_findings(
                Checked(data, None, unknown, unknown, np.full(len(data), None), [], unknown, {})
            )
            return [row.utterance for row in export_rows(checked, choose_for_export(checked)) if row.route]


def f1(train, tested):
    right, true, guessed = tag_and_count(train, tested).sum(axis=0)
    return 200 * right / (true + guessed)


def measure(language, part):
    before, gains, sizes = [], defaultdict(list), defaultdict(list)
    for seed in range(SAMPLES):
        train, lists, tested = draw(language, part, seed)
        before.append(f1(train, tested))
        added = {
            "plain copies": train * 4,
            "own values": exported(train, {}, language),
            "with listed values": exported(train, lists, language),
        }
        for name, rows in added.items():
            gains[name].append(f1([*train, *rows], tested) - before[-1])
            sizes[name].append(len(rows) / len(train))
    print(f"{language}, {part}: slot F1 {np.mean(before):.1f} from the originals, over {SAMPLES} samples")
    for name, own in gains.items():
        low, high = stats.t.interval(0.95, SAMPLES - 1, np.mean(own), stats.sem(own))
        print(
            f"  {name}: {np.mean(own):+.1f} ({low:+.1f} to {high:+.1f}), {np.mean(sizes[name]):.1f} rows each",
            flush=True,
        )


def main():
    part, languages = "".join(sys.argv[1:2]) or "validation", sys.argv[2:] or ["en", "de"]
    for language in languages:
        if part == "rows":
            train, lists, _ = draw(language, "test", SAMPLES)
            for each in random.Random(0).sample(exported(train, lists, language), 100):
                print(each.labels[0], render_markup(each.text, each.entities), sep="\t")
        else:
            measure(language, part)


if __name__ == "__main__":
    main()

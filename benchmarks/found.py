"""What found paraphrases do for classifiers that we did not write: python -m benchmarks.found [validate] [PART...]

`validate` uses other samples and no test text, and is the one to choose settings with. The parts are five-shot, best,
bots, foreign and copies.

The rules in analysis/finding/doubts.py were chosen with half of the bots' real messages in sight: those whose plain
form has an even CRC-32. "% right, unseen half" counts only found rows from the other half.
"""

import json
import random
import sys
import zlib

import numpy as np
from rapidfuzz import fuzz, process
from sklearn.metrics import roc_auc_score

import parapivot
from benchmarks.consumers import embedding_classifier, word_classifier
from benchmarks.support import data_folder, five_examples, intents, read_csv, work_folder, write_csv
from parapivot.text.wording import plain_form

OUT_OF_SCOPE = "NO_NODES_DETECTED"


def with_found(train, logs):
    """The export's rows, and for each found text whether it has its true label."""
    texts, labels = zip(*train, strict=True)
    rows = parapivot.augment(
        texts, labels, unlabelled=[t for t, _ in logs], engine="none", db=work_folder() / "found.db"
    )
    truth = {text.strip(): label for text, label in logs}
    rows = [row for row in rows if row.route in (None, "none:found:none")]

    def true_label(text):
        """The import cleans messages, so a few are no longer as the logs have them."""
        return truth.get(text) or truth[process.extractOne(text, list(truth), scorer=fuzz.ratio)[0]]

    right = {row.text: true_label(row.text) == row.labels[0] for row in rows if row.source}
    return [(row.text, row.labels[0], row.weight) for row in rows], right


def measure(train, logs, test):
    rows, right = with_found(train, logs)
    in_scope, figures = np.array([label != OUT_OF_SCOPE for _, label in test]), {}
    for name, fit in (("words", word_classifier), ("MiniLM", embedding_classifier)):
        for side, own in (("without", [(*row, 1) for row in train]), ("with", rows)):
            guesses, confidence = fit(own)([text for text, _ in test])
            figures[f"{name} {side}"] = 100 * np.mean((guesses == [label for _, label in test])[in_scope])
            if not in_scope.all():
                figures[f"{name} rejects {side}"] = 100 * roc_auc_score(in_scope, confidence)
    unseen = [is_right for text, is_right in right.items() if zlib.crc32(plain_form(text).encode()) % 2]
    return figures | {
        "found": len(right),
        "% of logs": 100 * len(right) / len(logs),
        "% right": 100 * np.mean([*right.values()] or [0]),
        "found, unseen half": len(unseen),
        "% right, unseen half": 100 * np.mean(unseen or [0]),
    }


def show(name, runs):
    print(name, *(f"{key} {np.mean([run[key] for run in runs]):.1f};" for key in runs[0]), flush=True)


def five_shot(name, seed, validating):
    """Training rows, logs and test rows."""
    train, clinc = (
        five_examples(name, seed + 100 * validating),
        json.loads((data_folder() / "clinc150/data_full.json").read_bytes()),
    )
    rest = sorted(set(intents(name, "train")) - set(train))
    random.Random(seed).shuffle(rest)
    strays = [
        (text, OUT_OF_SCOPE) for text, _ in (clinc["oos_train"] + clinc["oos_val"] if validating else clinc["oos_test"])
    ]
    return (train, rest[2000:] + strays, rest[:2000]) if validating else (train, rest + strays, intents(name, "test"))


def bot(name, seed, validating):
    train, real = (
        [(row["sentence"], row["label"]) for row in read_csv(data_folder() / f"hint3/{name}_{part}.csv")]
        for part in ("train", "train" if validating else "test")
    )
    generator = random.Random(seed)
    generator.shuffle(real)
    if (
        validating
    ):  # The builders' own examples stand for the messages, and a third of the labels for what is out of scope.
        labels = sorted({label for _, label in real})
        unknown = set(generator.sample(labels, len(labels) // 3))
        real = [(text, OUT_OF_SCOPE if label in unknown else label) for text, label in real]
        train, real = [row for row in real[: len(real) // 3] if row[1] != OUT_OF_SCOPE], real[len(real) // 3 :]
    cut = round(0.6 * len(real))
    tested = {plain_form(text) for text, _ in real[cut:]}
    return train, [row for row in real[:cut] if plain_form(row[0]) not in tested], real[cut:]


def best_classifier(name, seed, validating):
    train, logs, test = five_shot(name, seed, validating)
    project, corpus, scores = parapivot.Project(work_folder() / "found.db"), f"{name}-{seed}-{validating}", {}
    for split, rows in (("train", train), ("unlabelled", logs), ("test", test)):
        project.import_files(
            write_csv(work_folder() / f"{corpus}-{split}.csv", ["text", "label"], rows), corpus=corpus, split=split
        )
    for row in project.experiment(corpus=corpus, features="large", extras=False).rows[-2:]:
        scores[row["condition"]] = 100 * row["micro_f1"]
    return scores


def near_copy(text, generator):
    at = generator.randrange(len(text) - 1)
    return generator.choice([f"hi {text}", f"{text} please", text[:at] + text[at + 1] + text[at] + text[at + 2 :]])


def copies(seed):
    """The gain on 20 of BANKING77's intents, with honest logs and with a near-copy of each test text among them."""
    train, logs, test = five_shot("banking77", seed, validating=True)
    generator, gains = random.Random(seed), {}
    labels = set(generator.sample(sorted({label for _, label in train}), 20))
    train, logs, test = ([row for row in rows if row[1] in labels] for rows in (train, logs, test))
    logs, test, project = logs[:600], test[:300], parapivot.Project(work_folder() / "copies.db")
    for name, own in (("honest", logs), ("copied", logs + [(near_copy(t, generator), label) for t, label in test])):
        corpus = f"{name}-{seed}"
        for split, rows in (("train", train), ("unlabelled", own), ("test", test)):
            path = write_csv(work_folder() / f"{corpus}-{split}.csv", ["text", "label"], rows)
            project.import_files(path, corpus=corpus, split=split)
        before, after = project.experiment(corpus=corpus, features="words", extras=False).rows[-2:]
        gains[f"gain with {name} logs"] = 100 * (after["micro_f1"] - before["micro_f1"])
    return gains


def main(*arguments):
    validating = "validate" in arguments
    parts = set(arguments) - {"validate"} or {"five-shot", "best", "bots", "foreign", "copies"}
    seeds = range(1 if validating else 5)
    if "copies" in parts:
        show("banking77, 20 intents", [copies(seed) for seed in range(3)])
    for name in ("banking77", "clinc150"):
        if "five-shot" in parts:
            show(name, [measure(*five_shot(name, seed, validating)) for seed in seeds])
        if "best" in parts:
            show(f"{name}, --features large", [best_classifier(name, seed, validating) for seed in seeds])
    for name in ("sofmattress", "powerplay11"):
        if "bots" in parts:
            show(name, [measure(*bot(name, seed, validating)) for seed in range(5)])
        if "foreign" in parts:
            logs = [(text, OUT_OF_SCOPE) for text, _ in intents("clinc150", "val" if validating else "test")]
            train, _, test = bot(name, 0, validating)
            show(f"{name}, with CLINC150 as its logs", [measure(train, logs, test)])
    if "foreign" in parts:
        train, _, test = five_shot("banking77", 0, validating)
        logs = [
            (row["sentence"], OUT_OF_SCOPE)
            for row in read_csv(data_folder() / f"hint3/sofmattress_{'train' if validating else 'test'}.csv")
        ]
        show("banking77, with the mattress shop's messages as its logs", [measure(train, logs, test)])


if __name__ == "__main__":
    main(*sys.argv[1:])

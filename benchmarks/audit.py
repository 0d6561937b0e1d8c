"""The audit beside cleanlab, and its topics and speed: python -m benchmarks.audit [validate] [once] [PART...]

`validate` uses other samples, other removed intents and no test text, and is the one to choose settings with. The parts
are flips, clean, topics and speed. `once` takes the first sample alone, instead of three.
"""

import os
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

import parapivot
from benchmarks import support
from benchmarks.support import data_folder, intents, work_folder, write_csv
from parapivot.analysis.judging.embedder import Embedder
from parapivot.models.onnx.encoder import ENGLISH
from parapivot.store.database import Store

CORPORA = ("banking77", "clinc150")
# cleanlab is given each of these classifiers and scores, and its best on each sample counts.
PENALTIES, SCORES = (10, 100), ("self_confidence", "normalized_margin")


def store():
    return work_folder() / "audit.db"


def audited(name, rows, logs=()):
    path = write_csv(work_folder() / f"{name}.csv", ["text", "label"], rows)
    messages = write_csv(work_folder() / f"{name}-logs.csv", ["text"], [[text] for text, _ in logs]) if logs else None
    return parapivot.Project(store()).audit(path, corpus=name, unlabelled=messages)


def sample(rows, shots, seed):
    by_label = defaultdict(list)
    for text, label in {text.strip(): label for text, label in rows}.items():
        by_label[label].append((text, label))
    generator = random.Random(seed)
    return [row for _, own in sorted(by_label.items()) for row in generator.sample(own, min(shots, len(own)))]


def flipped(classes, vectors, kind, seed):
    """A neighbouring label is the one with the nearest centre."""
    generator, count, noisy = np.random.default_rng(seed), classes.max() + 1, classes.copy()
    rows = generator.choice(len(classes), round(0.05 * len(classes)), replace=False)
    centres = np.eye(count)[classes].T @ vectors
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    neighbours = (centres @ centres.T - 9 * np.eye(count)).argmax(axis=1)
    at_random = (classes[rows] + generator.integers(1, count, len(rows))) % count
    noisy[rows] = at_random if kind == "random" else neighbours[classes[rows]]
    return noisy


def cleanlabs_best(vectors, noisy, is_wrong):
    from cleanlab.rank import get_label_quality_scores

    precisions = []
    for penalty in PENALTIES:
        chances = cross_val_predict(LogisticRegression(C=penalty), vectors, noisy, cv=5, method="predict_proba")
        scores = (get_label_quality_scores(noisy, chances, method=method) for method in SCORES)
        precisions += [average_precision_score(is_wrong, -each) for each in scores]
    return max(precisions)


def flips(name, kind, seed):
    """Rows that the audit does not list share the last place, while cleanlab ranks them all."""
    texts, labels = zip(*sample(intents(name, "train"), 10, seed), strict=True)
    names, classes = np.unique(labels, return_inverse=True)
    with Store(str(store())).open(create=True) as opened:
        vectors = Embedder(opened, ENGLISH).embed(texts)
    noisy = flipped(classes, vectors, kind, seed)
    is_wrong, suspects = noisy != classes, audited(f"{name}-{kind}", zip(texts, names[noisy], strict=True)).suspects
    scores = np.zeros(len(texts))
    scores[[each.position for each in suspects]] = np.arange(len(suspects), 0, -1)
    caught, clear = [each for each in suspects if is_wrong[each.position]], [each for each in suspects if each.is_clear]
    return {
        "audit": average_precision_score(is_wrong, scores),
        "cleanlab": cleanlabs_best(vectors, noisy, is_wrong),
        "listed": len(suspects) / len(texts),
        "flips listed": len(caught) / is_wrong.sum(),
        "true label suggested": np.mean([each.suggested == labels[each.position] for each in caught]),
        "flips that are clear": sum(each.is_clear for each in caught) / is_wrong.sum(),
        "clear ones that are flips": np.mean([is_wrong[each.position] for each in clear]) if clear else np.nan,
    }


def flagged(found):
    count = len(found.utterances)
    return {"listed": len(found.suspects) / count, "clear": sum(each.is_clear for each in found.suspects) / count}


def topics(shots, seed, validating, removed=10):
    """An intent comes back if more than half of a topic's given texts have it."""
    rows = intents("banking77", "train")
    logs = (
        sample(rows, 30, seed)
        if validating
        else [(text.strip(), label) for text, label in intents("banking77", "test")]
    )
    truth, gone = dict(logs), set(random.Random(seed).sample(sorted({label for _, label in rows}), removed))
    train = sample([row for row in rows if row[1] not in gone and row[0].strip() not in truth], shots, seed)
    found = audited("topics", train, logs).topics
    commonest = [(*Counter(map(truth.get, each.texts)).most_common(1)[0], len(each.texts)) for each in found[:15]]
    back = {label for label, count, size in commonest if label in gone and 2 * count > size}
    return {"back": len(back), "topics": len(found), "largest": found[0].size if found else 0}


def speed():
    """From an empty store, so that every text is embedded."""
    with tempfile.TemporaryDirectory() as folder:
        before = sum(os.times()[2:4])
        run = support.parapivot("audit", data_folder() / "banking77/train.csv", "--db", Path(folder, "a.db"), "--json")
        support.report("audit 10,003 rows", run, f"{sum(os.times()[2:4]) - before:.0f} s of processor time")
    print(f"  listed {sum(row['kind'] == 'suspect_label' for row in run.json['rows'])} suspects")


def show(name, runs, scale=100):
    spans = {key: scale * np.array([run[key] for run in runs]) for key in runs[0]}
    print(name, *(f"{key} {np.nanmean(s):.1f} ({np.nanmin(s):.1f} to {np.nanmax(s):.1f});" for key, s in spans.items()))
    sys.stdout.flush()


def main(*arguments):
    validating = "validate" in arguments
    parts = set(arguments) - {"validate", "once"} or {"flips", "clean", "topics", "speed"}
    seeds = [seed + 100 * validating for seed in range(1 if "once" in arguments else 3)]
    for name in CORPORA if "flips" in parts else ():
        for kind in ("random", "neighbouring"):
            runs = [flips(name, kind, seed) for seed in seeds]
            ahead = sum(run["audit"] > run["cleanlab"] for run in runs)
            show(f"{name}, {kind} flips, ahead in {ahead} of {len(runs)}:", runs)
    if "clean" in parts:
        for name in CORPORA:
            show(f"{name}, clean:", [flagged(audited(name, sample(intents(name, "train"), 10, s))) for s in seeds])
        for file in ("hint3/sofmattress_train.csv", "hint3/powerplay11_train.csv", "rasa/financial-demo/nlu.yml"):
            show(f"{file}:", [flagged(parapivot.Project(store()).audit(data_folder() / file))])
    if "topics" in parts:
        for name, shots in (("all", 1000), ("ten", 10)):
            show(f"topics, {name} examples:", [topics(shots, seed, validating) for seed in seeds], scale=1)
        show("topics, nothing removed:", [topics(1000, seeds[0], validating, removed=0)], scale=1)
    if "speed" in parts:
        speed()


if __name__ == "__main__":
    main(*sys.argv[1:])

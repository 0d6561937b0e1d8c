"""Fits the judge's coefficients, or measures them on the pairs that the fit never sees.

python -m benchmarks.judge fit|test
"""

import hashlib
import json
import sys
import zlib
from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from benchmarks.support import LABELS, data_folder, read_csv, training_texts, work_folder
from parapivot.analysis.judging import signals, usability
from parapivot.analysis.judging.rules.pair import check_wording
from parapivot.basics.records import Utterance

# For each way of making paraphrases: our engine's outputs, and public pairs that people judged.
SOURCES = {"round_trip": ("flan-t5", "parabank"), "direct": ("smollm", "tpme")}
# Our outputs are fewer, and are what the judge is for.
OWN_WEIGHT = 20
STRENGTH = 0.1
# A signal that comes out against its plain sense has fitted a quirk of the data, and is dropped.
SIGNS = dict.fromkeys(("cosine", "follows_from_source", "implies_source", "fluency", "oddest_token"), 1)
SIGNS |= dict.fromkeys(("contradicts", "log_surprise", "lost_words"), -1)


def labelled(name, unseen):
    """Source, paraphrase and label. A third of the sources are unseen, with all their paraphrases."""
    if name in ("parabank", "tpme"):
        rows = read_csv(data_folder() / f"judged/{name}.csv")
    else:
        texts = cache(training_texts)
        rows = [row for row in read_csv(LABELS / "fitting.csv") if row["engine"] == name]
        rows = [row | {"utterance": texts(row["corpus"])[int(row["row"])].strip()} for row in rows]
    rows = [row for row in rows if (zlib.crc32(row["utterance"].encode()) % 3 == 0) == unseen]
    return sorted((row["utterance"], row["paraphrase"], row["usable"] == "1") for row in rows)


def measured(name, unseen=False):
    """For the pairs that pass the rules: signals, labels and sources. And how many of all the pairs are usable."""
    everything = labelled(name, unseen)
    rows = [row for row in everything if check_wording(Utterance(row[0]), row[1], "en", "en") is None]
    pairs = [row[:2] for row in rows]
    key = hashlib.sha256(json.dumps([signals.VERSION, pairs]).encode()).hexdigest()[:12]
    if not (path := work_folder() / f"signals-{name}-{key}.npz").exists():
        np.savez(path, **signals.Signals().measure(pairs))
    return (
        dict(np.load(path)),
        np.array([row[2] for row in rows]),
        [row[0] for row in rows],
        sum(row[2] for row in everything),
    )


def describe(name, scores, labels, usable):
    ranked = labels[np.argsort(-scores)]
    at_half = ranked[: ranked.cumsum().searchsorted(usable / 2) + 1].mean()
    cuts = [
        f"over {cut}: {labels[kept].mean():.0%} usable, said {scores[kept].mean():.0%}, "
        f"keeping {labels[kept].sum() / usable:.0%}"
        for cut in (0.5, 0.7, 0.8, 0.85, 0.9)
        if (kept := scores >= cut).any()
    ]
    print(f"{name}: {len(labels)} pairs pass the rules, {labels.mean():.0%} of them usable.")
    print(
        f"  Area under the curve {roc_auc_score(labels, scores):.2f}; {at_half:.0%} usable, keeping half",
        *cuts,
        sep="\n  ",
    )


def fit():
    coefficients = {}
    for kind, names in SOURCES.items():
        own, public = parts = [measured(name) for name in names]
        is_public = np.arange(len(own[1]) + len(public[1])) >= len(own[1])
        raw = np.vstack([np.column_stack(list(part[0].values())) for part in parts])
        # The last column takes up the public set's own share of usable pairs, and is not shipped.
        inputs = np.column_stack([(raw - raw.mean(axis=0)) / raw.std(axis=0), 5 * is_public])
        labels, weights = np.append(own[1], public[1]), np.where(is_public, 1, OWN_WEIGHT)
        model, scores = LogisticRegression(C=STRENGTH, max_iter=1000), np.zeros(len(labels))
        signs = np.array([*(SIGNS.get(name, 0) for name in own[0]), 0])
        while (agreement := model.fit(inputs, labels, weights).coef_[0] * signs).min() < 0:
            inputs[:, agreement.argmin()] = 0
        for train, test in GroupKFold(5).split(inputs, groups=own[2] + public[2]):
            scores[test] = model.fit(inputs[train], labels[train], weights[train]).predict_proba(inputs[test])[:, 1]
        for name, part, rows in zip(names, parts, (~is_public, is_public), strict=True):
            describe(f"{name}, cross-validated", scores[rows], labels[rows], part[3])
        slopes = model.fit(inputs, labels, weights).coef_[0, :-1] / raw.std(axis=0)
        values = [model.intercept_[0] - slopes @ raw.mean(axis=0), *slopes]
        coefficients[kind] = dict(zip(["intercept", *own[0]], np.round(values, 3).tolist(), strict=True))
    usability.COEFFICIENTS.write_text(json.dumps(coefficients, indent=2) + "\n")


def test():
    for kind, names in SOURCES.items():
        for name in names:
            measures, labels, _, usable = measured(name, unseen=True)
            describe(f"{name}, unseen", usability.probability(measures, kind), labels, usable)


if __name__ == "__main__":
    {"fit": fit, "test": test}[sys.argv[1]]()

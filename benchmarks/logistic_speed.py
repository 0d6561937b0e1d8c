"""A whole `experiment` with our solver for logistic regression, and with scikit-learn's in its place."""

import random
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import parapivot
from benchmarks.support import clocked, intents, report, write_csv
from tests.project import TRIP_COLUMNS


def by_the_library(ngrams, vectors, targets, weights, multilabel):
    features = sparse.hstack([ngrams, vectors, np.ones((len(vectors), 1))], format="csr", dtype=np.float32)
    model = LogisticRegression(fit_intercept=False, max_iter=300).fit(features, targets.argmax(axis=1), weights)
    coefficients = np.zeros((features.shape[1], targets.shape[1]), np.float32)
    coefficients[:, model.classes_] = model.coef_.T
    return coefficients[: ngrams.shape[1]], coefficients[ngrams.shape[1] : -1], coefficients[-1], True


def main():
    sample = random.Random(0).sample(intents("banking77", "train"), 1000)
    with tempfile.TemporaryDirectory() as folder, parapivot.Project(Path(folder, "store.db")) as project:
        trips = [(text, label, "none", "de", "none", f"hello, {text}") for text, label in sample]
        project.import_paraphrases(write_csv(Path(folder, "trips.csv"), TRIP_COLUMNS, trips))
        project.experiment(checks=False, extras=False)  # So that both find the embeddings stored.
        ours, seconds = clocked(lambda: project.experiment(checks=False))
        with patch("parapivot.analysis.experiments.classifier.fit_logistic", by_the_library):
            theirs, their_seconds = clocked(lambda: project.experiment(checks=False))
    report("experiment, 1,000 BANKING77 queries", seconds, "with scikit-learn's solver", their_seconds)
    print("Macro F1:", *(f"{result.row('paraphrases')['macro_f1']:.4f}" for result in (ours, theirs)))


if __name__ == "__main__":
    main()

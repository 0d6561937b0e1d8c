"""The paper's grid on Switchboard: our code beside a plain pipeline refitted for each fold and condition."""

import time

import numpy as np
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from analysis.dataset import load_dataset
from analysis.experiments.features import choose_features, ngram_counter
from analysis.experiments.folds import paper_folds
from analysis.experiments.paper import paper_grid, reproduce
from analysis.experiments.study import Study
from analysis.experiments.svm import PAPER_C
from analysis.experiments.task import Scope, make_task
from benchmarks import switchboard
from benchmarks.support import parapivot
from crawler.store.corpora import choose_corpus
from crawler.store.database import Store

CONVERGED = {"tol": 1e-8, "max_iter": 100_000}


def plain_pipeline(task, **solver):
    """Each condition's macro F1."""
    data, scores = task.data, {}
    label = [task.labels[index] for index in task.truth.argmax(axis=1)]
    for condition in paper_grid(task, choose_features("words", "en", None)):
        expansion, by_fold = condition.expansion, []
        for fold in paper_folds(task, seed=0):
            rows = [(data.utterances[position].text, label[position]) for position in fold.train] * expansion.copies
            if expansion.source == "all":
                along = np.isin(data.route, list(expansion.routes or range(len(data.routes))))
                chosen = np.flatnonzero(np.isin(data.utterance, fold.train) & along)
                rows += [(data.paraphrases[row], label[data.utterance[row]]) for row in chosen]
            counter = ngram_counter("words-1", "en").set_params(dtype=np.float64)
            model = make_pipeline(counter, LinearSVC(C=PAPER_C, dual=False, **solver)).fit(*zip(*rows, strict=True))
            truth = [label[position] for position in fold.test]
            predicted = model.predict([data.utterances[position].text for position in fold.test])
            by_fold.append(f1_score(truth, predicted, labels=sorted(set(truth)), average="macro"))
        scores[condition.name] = np.mean(by_fold)
    return scores


def main():
    db = switchboard.stored()
    command = parapivot("experiment", "--protocol", "paper", "--no-extras", *switchboard.LABELS, "--db", db)
    with Store(db) as store:
        with store.reading() as connection:
            task = make_task(load_dataset(store, choose_corpus(connection, None)), Scope(excluded=("sd", "bf")))
        task.data.paraphrases  # noqa: B018 (read before the clock starts)
        started = time.perf_counter()
        result = reproduce(Study(task, lambda: None), [choose_features("words", "en", None)], seed=0, extras=False)
        ours = time.perf_counter() - started
        print(f"ours, with intervals: {ours:.2f} s; the whole command: {command.seconds:.1f} s")
        for name, solver in (("with the solver's defaults", {}), ("run to convergence", CONVERGED)):
            started = time.perf_counter()
            scores = plain_pipeline(task, **solver)
            theirs = time.perf_counter() - started
            gap = max(abs(row["macro_f1"] - scores[row["condition"]]) for row in result.rows)
            print(f"pipeline {name}: {theirs:.2f} s, ratio {theirs / ours:.1f}, macro F1 within {gap:.4f}")

"""The paper's grid on Switchboard: our code beside a plain pipeline refitted for each fold and condition."""

import time

from benchmarks import switchboard
from benchmarks.support import clocked, parapivot
from parapivot.analysis.experiments.features import choose_features
from parapivot.analysis.experiments.paper import reproduce
from parapivot.analysis.experiments.study import Study
from parapivot.analysis.experiments.task import Scope, make_task
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.corpora import choose_corpus
from parapivot.store.database import Store
from tests.plain_pipeline import plain_pipeline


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
        scores, theirs = clocked(lambda: plain_pipeline(task))
        gap = max(abs(row["macro_f1"] - scores[row["condition"]]) for row in result.rows)
        print(f"pipeline: {theirs:.2f} s, ratio {theirs / ours:.1f}, macro F1 within {gap:.4f}")

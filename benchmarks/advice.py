"""On Switchboard, under the paper's protocol: the two pivots that `advise` picks, beside other choices."""

from collections import Counter
from itertools import combinations

import numpy as np

from benchmarks import switchboard
from benchmarks.support import parapivot
from parapivot.analysis.choosing.checked import check
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.features import choose_features
from parapivot.analysis.experiments.folds import paper_folds
from parapivot.analysis.experiments.paper import route_groups
from parapivot.analysis.experiments.scoring import Scorer
from parapivot.analysis.experiments.study import Condition, Study
from parapivot.analysis.experiments.task import Scope, make_task
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.corpora import choose_corpus
from parapivot.store.database import Store


def first_two(*arguments):
    return "+".join(sorted(row["pivot"] for row in parapivot(*arguments, "--json").json["rows"][:2]))


def main():
    db = switchboard.stored()
    advised = Counter(first_two("advise", "--by", "pivot", "--seed", seed, "--db", db) for seed in range(5))
    lowest = first_two("rank", "--no-meaning", "--db", db)
    with Store(db) as store:
        with store.reading() as connection:
            task = make_task(load_dataset(store, choose_corpus(connection, None)), Scope(excluded=("sd", "bf")))
        study = Study(task, lambda: check(task.data), is_reproduction=True)
        folds, pivots = paper_folds(task, 0), route_groups(task, "pivot")
        pairs = {"+".join(pair): pivots[pair[0]] | pivots[pair[1]] for pair in combinations(pivots, 2)}
        print(f"advised, over five pilots: {dict(advised)}; lowest BLEU: {lowest}")
        for name, weighted in (("words", False), ("full", True)):
            features, scorer = choose_features(name, "en", None), Scorer(task, folds, 0)
            choices = [
                Condition(key, features, Expansion("all", weighted, routes))
                for key, routes in (pairs | {"all": None}).items()
            ]
            results = study.run_grid([Condition("none", features), *choices], folds)
            score = {key: scorer.scores(predictions)["macro_f1"] for key, predictions in results.items()}
            of_pairs = [score[pair] for pair in pairs]
            print(
                f"{name}: none {score['none']:.4f}, "
                f"advised {np.mean([score[pair] for pair in advised.elements()]):.4f}, "
                f"all nine {score['all']:.4f}, lowest BLEU {score[lowest]:.4f}, "
                f"at random {np.mean(of_pairs):.4f} (the 36 pairs: {min(of_pairs):.4f} to {max(of_pairs):.4f})"
            )


if __name__ == "__main__":
    main()

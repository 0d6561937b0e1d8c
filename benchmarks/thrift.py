"""The characters that `run` sends for four paraphrases, replaying the first paper's 27 Switchboard routes.

python -m benchmarks.thrift [faithful|varied]

Each route is an engine's own round trip, so its cost is taken as twice its source's length.
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks import switchboard
from parapivot.analysis.choosing.exporting import choose_for_export
from parapivot.analysis.ranking.advice import best_first
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.database import Store
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import prepare_choice
from parapivot.workflows.options import Choosing, Judging
from parapivot.workflows.thrift import draw_sample

COLUMNS = ("ids", "utterance", "route", "source_id", "paraphrase_id", "pivot_text_id", "is_first")


def main(keep="faithful"):
    with Store(switchboard.stored()) as store:
        context, how = Context(store), Choosing(keep=keep)
        whole = load_dataset(store, context.corpus(None))

        def checked(bought):
            rows = bought[whole.utterance, whole.route]
            return prepare_choice(
                context, replace(whole, **{name: getattr(whole, name)[rows] for name in COLUMNS}), Judging()
            )

        def counts(bought):
            chosen = choose_for_export(checked(bought), how).chosen
            return np.array([len(chosen[position]) for position in range(len(whole.utterances))])

        def characters(bought):
            return sum(2 * len(text) for text, _ in {(whole.utterances[p].text, r) for p, r in np.argwhere(bought)})

        sample = draw_sample(dict(enumerate(whole.utterances)))
        bought = np.zeros((len(whole.utterances), len(whole.routes)), bool)
        bought[sample] = True
        for route in best_first(checked(bought), dict.fromkeys(whole.routes, 1), how):
            lacking = counts(bought) < how.per_utterance
            bought[lacking, whole.routes.index(route)] = True
        for name, routes in (("As `run` does", bought), ("Along all routes", np.ones_like(bought))):
            print(f"{name}: {counts(routes).sum():,} kept, for {characters(routes):,} characters")


if __name__ == "__main__":
    main(*sys.argv[1:])

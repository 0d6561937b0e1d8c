"""Phrase paraphrases against people's judgements: python -m benchmarks.phrase_quality [fit].

The rated pairs are cut in two by a checksum of their phrases. `fit` prints the score's weights from the first half;
the correlation is measured on the second.
"""

import sys
import zlib

import numpy as np
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from benchmarks.support import data_folder, mined_europarl, parapivot, work_folder, write_csv
from parapivot.analysis.phrases.evaluation.ratings import covered, read_ratings
from parapivot.analysis.phrases.quality import PhraseRater
from parapivot.analysis.phrases.table import PhraseTable
from parapivot.store.analysis.mined import list_mined
from parapivot.store.database import Store


def half(which):
    rated = read_ratings(data_folder() / "ratings/ppdb-sample.tsv")
    return [each for each in rated if zlib.crc32(min(each[:2]).encode()) % 2 == which]


def fit():
    with Store(mined_europarl()) as store:
        candidates, ratings = zip(*covered(PhraseTable(store, list_mined(store)), half(0)), strict=True)
    share = (np.array(ratings) - 1) / 4

    def fitted(features, rows):
        model = LogisticRegression(C=100, fit_intercept=False, max_iter=10_000)
        return model.fit(
            np.vstack([features[rows]] * 2), np.repeat([1, 0], len(rows)), np.r_[share[rows], 1 - share[rows]]
        )

    for meaning, entailment in ((True, True), (True, False), (False, False)):
        features, guesses = PhraseRater("en", None, meaning, entailment).features(candidates), np.zeros(len(share))
        for train, test in GroupKFold(5).split(features, groups=[each.phrase for each in candidates]):
            guesses[test] = fitted(features, train).decision_function(features[test])
        print(f"{meaning=}, {entailment=}: {spearmanr(guesses, share)[0]:.3f} before the rules")
        print(tuple(fitted(features, np.arange(len(share))).coef_[0].round(3).tolist()))


def measure():
    held_out = write_csv(work_folder() / "ratings.csv", ["phrase", "paraphrase", "rating"], half(1))
    for option in ("--meaning", "--no-entailment", "--no-meaning"):
        print(option, parapivot("phrases", "evaluate", "ratings", held_out, option, "--db", mined_europarl()).output)
    hansards = data_folder() / "alignment/hansards-en-fr"
    files = [hansards / "enfr.gold", hansards / "enfr.src-tgt", "--train", *sorted(hansards.glob("train.*.gz"))]
    result = parapivot("phrases", "evaluate", "links", *files, "--pivot", "fr")
    print(f"{result.output}{result.seconds:.0f} s")


if __name__ == "__main__":
    fit() if sys.argv[1:] == ["fit"] else measure()

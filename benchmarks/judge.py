"""Fits the judge's coefficients, or measures them.

python -m benchmarks.judge fit|validate|test

`validate` cross-validates within the pairs for fitting, and is the one to choose settings with. `test` uses the
sources that no fit sees.
"""

import sys
import zlib

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.judge_pairs import BROKEN, DIRECT, ROUND_TRIPS, Sample
from parapivot.analysis.choosing.policy import USUAL_CUTS, WORTH_JUDGING
from parapivot.analysis.judging import usability
from parapivot.analysis.judging.signals import PLAIN_SIGNALS

STRENGTH = 0.002
# People judged these by rules of their own, and no engine of ours wrote them, so they count for less.
PUBLIC, PUBLIC_WEIGHT = ("paraquality", "tpme"), 0.3
# A larger column is held back less. The plain signals are few, and the intercepts should not be held back at all.
PLAIN_SCALE, INTERCEPT_SCALE = 8, 20
# The two styles share their slopes, and each may depart from them by a part of this scale.
STYLE_SCALE = 0.6
# ParaQuality's faults are those that people saw, and they are the subtler ones.
PEOPLES_FAULT_WEIGHT = 1.5
# Faults that we put in ourselves teach only the regression for wording.
MADE_FAULT_WEIGHT = 0.7
FOLDS, RESAMPLES = 5, 2000


class Table:
    """The pairs of several samples that pass the rules, in one set of columns."""

    def __init__(self, samples):
        def column(values_of):
            return np.concatenate(
                [np.broadcast_to(values_of(each), each.passes.shape)[each.passes] for each in samples]
            )

        self.measures = np.vstack([each.measures() for each in samples])
        self.corpus, self.is_direct = column(lambda each: each.corpus), column(lambda each: each.is_direct)
        self.usable, self.faults = column(lambda each: each.usable), column(lambda each: each.faults)
        self.folds = np.array([zlib.crc32(source.encode()) % FOLDS for source in column(lambda each: each.sources)])


def regress(inputs, labels, weights):
    used = weights > 0
    model = LogisticRegression(C=STRENGTH, max_iter=1000).fit(inputs[used], labels[used], weights[used])
    return model.intercept_[0], model.coef_[0]


def coefficients(table, rows):
    """Fits the three regressions on these rows, and returns them for signals as they come."""
    raw, corpus, usable = table.measures[rows], table.corpus[rows], table.usable[rows]
    count, is_made = raw.shape[1], np.isin(corpus, list(BROKEN))
    mean, scale = raw.mean(axis=0), np.where(np.arange(count) < PLAIN_SIGNALS, PLAIN_SCALE, 1) / raw.std(axis=0)
    inputs, sign = (raw - mean) * scale, np.where(table.is_direct[rows], 1, -1)[:, None]
    # The last columns take up each public set's own share of usable pairs, and are not shipped.
    offsets = INTERCEPT_SCALE * np.column_stack([sign, *(corpus == name for name in PUBLIC)])
    both = np.hstack([inputs, STYLE_SCALE * sign * inputs, offsets], dtype=np.float32)
    intercept, slopes = regress(both, usable, np.where(np.isin(corpus, PUBLIC), PUBLIC_WEIGHT, ~is_made))
    shared, apart, step = slopes[:count], STYLE_SCALE * slopes[count : 2 * count], INTERCEPT_SCALE * slopes[2 * count]
    fits = [(intercept - step, shared - apart), (intercept + step, shared + apart)]

    # A pair with the wrong meaning may be worded well or badly, so it tells nothing of wording. Nor does TPME.
    is_faulty = np.isin(table.faults[rows], ("grammar", "odd"))
    weights = np.where(is_faulty & (corpus == "paraquality"), PEOPLES_FAULT_WEIGHT, is_faulty | usable)
    weights = np.where(is_made, MADE_FAULT_WEIGHT, weights)
    fits.append(regress(inputs.astype(np.float32), ~is_faulty, weights * (corpus != "tpme")))
    return np.array([[start - (own * scale) @ mean, *(own * scale)] for start, own in fits], np.float32)


def with_interval(part, whole, sources):
    """The share, with a 95% interval from resampling whole sources, since their paraphrases are alike."""
    numbers = np.unique(sources, return_inverse=True)[1]
    above, below = np.bincount(numbers, part & whole), np.bincount(numbers, whole)
    draws = np.random.default_rng(0).integers(len(above), size=(RESAMPLES, len(above)))
    low, high = np.quantile(above[draws].sum(axis=1) / np.maximum(below[draws].sum(axis=1), 1), [0.025, 0.975])
    return f"{above.sum() / below.sum():.0%} ({low:.0%} to {high:.0%})"


def describe(samples, table, judged):
    """Counts as an export does: a pair must pass the rules, be near enough to be judged, and reach the cut."""
    for sample in samples:
        own, scores = table.corpus == sample.corpus, np.zeros(len(sample.pairs))
        scores[sample.passes] = judged[own]
        scores[sample.cosines() < WORTH_JUDGING] = 0
        print(
            f"{sample.corpus}: {len(scores)} pairs of {len(set(sample.sources))} sources, {sample.usable.mean():.0%} "
            f"usable. Area under the curve, after the rules: {roc_auc_score(table.usable[own], judged[own]):.2f}"
        )
        for cut in sorted({*USUAL_CUTS.values(), 0.5, 0.9}):
            kept = scores >= cut
            print(
                f"  Cut {cut}: usable of kept {with_interval(sample.usable, kept, sample.sources)}, "
                f"said {scores[kept].mean():.0%}; kept of usable {with_interval(kept, sample.usable, sample.sources)}"
            )
        if (is_faulty := sample.faults == "grammar").any():
            caught = with_interval(scores < USUAL_CUTS["faithful"], is_faulty, sample.sources)
            print(f"  Of {is_faulty.sum()} faults of grammar, the default catches {caught}")


def main(command):
    samples = [Sample(corpus, unseen=command == "test") for corpus in (*ROUND_TRIPS, *DIRECT)]
    table = Table(samples + [Sample(corpus, unseen=False) for corpus in BROKEN if command != "test"])
    if command == "fit":
        np.save(usability.COEFFICIENTS, coefficients(table, slice(None)))
    elif command == "test":
        describe(samples, table, usability.probabilities(table.measures, table.is_direct)[0])
    elif command == "validate":
        judged = np.zeros(len(table.usable))
        for held in (table.folds == fold for fold in range(FOLDS)):
            fitted = coefficients(table, ~held)
            judged[held] = usability.probabilities(table.measures[held], table.is_direct[held], fitted)[0]
        describe(samples, table, judged)
    else:
        raise SystemExit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1])

"""Spearman's correlation, with a p-value and an interval that hold for few pairs too."""

import math

import numpy as np
from scipy.stats import PermutationMethod, pearsonr, rankdata

from parapivot.analysis.statistics.bootstrap import RESAMPLES
from parapivot.basics.arrays import Scores


def rank_correlation(first: Scores, second: Scores) -> tuple[float, float]:
    """With its p-value by permutation. The usual formula calls any three pairs in order certain."""
    method = PermutationMethod(rng=0)
    test = pearsonr(rankdata(first), rankdata(second), method=method)
    return float(test.statistic), float(test.pvalue)


def correlation_interval(first: Scores, second: Scores, seed: int) -> tuple[float, float, float]:
    """The correlation and its 95% interval: the bootstrap's, or Fisher's where few pairs make that wider."""
    count = len(first)
    draws = np.random.default_rng(seed).integers(count, size=(RESAMPLES + 1, count))
    draws[0] = np.arange(count)
    a, b = (rankdata(side[draws], axis=1) - (count + 1) / 2 for side in (first, second))
    spearman, *resampled = (
        (a * b).sum(axis=1) / np.maximum(np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)), 1e-12)
    ).tolist()
    if count <= 3:
        return spearman, -1, 1
    # A few pairs in perfect order are no proof of a perfect correlation.
    nearest = 1 - 6 / (count**3 - count)
    centre = math.atanh(np.clip(spearman, -nearest, nearest))
    margin = 1.96 * math.sqrt((1 + spearman**2 / 2) / (count - 3))
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return spearman, min(low, math.tanh(centre - margin)), max(high, math.tanh(centre + margin))

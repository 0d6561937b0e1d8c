"""Percentile bootstrap intervals."""

import numpy as np

from analysis.bleu import Indices, Scores

RESAMPLES = 1000
# Beyond this many units, random blocks of them are resampled: the same variance for a bounded cost.
_MOST_BLOCKS = 4000


def resample(unit_count: int, seed: int) -> tuple[Indices, Scores]:
    """Each unit's block, and how often each resample draws each block."""
    generator = np.random.default_rng(seed)
    blocks = min(unit_count, _MOST_BLOCKS)
    draws = generator.integers(blocks, size=(RESAMPLES, blocks)) + blocks * np.arange(RESAMPLES)[:, None]
    counts = np.bincount(draws.ravel(), minlength=RESAMPLES * blocks).reshape(RESAMPLES, blocks)
    return generator.permutation(unit_count) % blocks, counts.astype(np.float64)


def mean_intervals(
    values: Scores, groups: Indices, units: Indices, seed: int
) -> list[tuple[float, float] | tuple[None, None]]:
    """A 95% interval for each group's mean. Values of one unit are drawn together; one unit gives no interval."""
    block_of, draws = resample(int(units.max()) + 1, seed)
    order = np.argsort(groups, kind="stable")
    intervals: list[tuple[float, float] | tuple[None, None]] = []
    for rows in np.split(order, np.cumsum(np.bincount(groups))[:-1]):
        sums, counts = (np.bincount(block_of[units[rows]], weights, draws.shape[1]) for weights in (values[rows], None))
        present = np.flatnonzero(counts)
        if len(present) < 2:
            intervals.append((None, None))
            continue
        totals = draws[:, present] @ np.stack([sums[present], counts[present]], axis=1)
        low, high = np.quantile(np.divide(*totals[totals[:, 1] > 0].T), [0.025, 0.975])
        intervals.append((float(low), float(high)))
    return intervals

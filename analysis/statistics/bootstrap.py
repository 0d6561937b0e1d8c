"""95% intervals by the bootstrap, widened where there are few units to draw."""

import numpy as np

from parapivot.basics.arrays import Indices, Scores

RESAMPLES = 1000
# Beyond this many units, random blocks of them are resampled: the same variance for a bounded cost.
_MOST_BLOCKS = 4000
# A handful of units says nothing about how much they vary.
FEWEST_UNITS = 5
_NORMAL_FACTOR, _STUDENT_IS_NORMAL = 1.96, 500


def resample(unit_count: int, seed: int) -> tuple[Indices, Scores]:
    """Each unit's block, and how often each resample draws each block."""
    generator = np.random.default_rng(seed)
    blocks = min(unit_count, _MOST_BLOCKS)
    draws = generator.integers(blocks, size=(RESAMPLES, blocks)) + blocks * np.arange(RESAMPLES)[:, None]
    counts = np.bincount(draws.ravel(), minlength=RESAMPLES * blocks).reshape(RESAMPLES, blocks)
    return generator.permutation(unit_count) % blocks, counts.astype(np.float64)


def student_factor(count: int) -> float:
    """How many standard errors a 95% interval reaches, when they are estimated from `count` values."""
    if count > _STUDENT_IS_NORMAL:
        return _NORMAL_FACTOR
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, 0.975))


def margins(estimate: float, resampled: Scores, unit_count: int) -> tuple[float, float]:
    """How far the interval reaches below and above. Over few units the bootstrap's own is too narrow."""
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    stretch = student_factor(unit_count) / _NORMAL_FACTOR * (unit_count / (unit_count - 1)) ** 0.5
    return stretch * max(0, estimate - low), stretch * max(0, high - estimate)


def mean_intervals(
    values: Scores, groups: Indices, units: Indices, seed: int
) -> list[tuple[float, float] | tuple[None, None]]:
    """For each group's mean of scores from 0 to 1. Values of one unit are drawn together; too few give no interval."""
    block_of, draws = resample(int(units.max()) + 1, seed)
    order = np.argsort(groups, kind="stable")
    intervals: list[tuple[float, float] | tuple[None, None]] = []
    for rows in np.split(order, np.cumsum(np.bincount(groups))[:-1]):
        sums, counts = (np.bincount(block_of[units[rows]], weights, draws.shape[1]) for weights in (values[rows], None))
        present = np.flatnonzero(counts)
        if len(present) < FEWEST_UNITS:
            intervals.append((None, None))
            continue
        totals = draws[:, present] @ np.stack([sums[present], counts[present]], axis=1)
        mean = float(sums.sum() / counts.sum())
        below, above = margins(mean, np.divide(*totals[totals[:, 1] > 0].T), len(present))
        # A sample may lack the rare scores at either end, so there is room for one more unit of each.
        slack = 1 / (len(present) + 1)
        intervals.append((max(0, mean - below - slack * mean), min(1, mean + above + slack * (1 - mean))))
    return intervals

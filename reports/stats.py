"""Intervals and tests on plain arrays. Each takes the group, not the pair, as its unit."""

from functools import cache
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

ALPHA = 0.05
RESAMPLES = 10_000
#: With fewer groups, not even a clean sweep gives a two-sided p below `ALPHA`.
MIN_GROUPS = 6

_DRAWS_AT_ONCE = 2_000_000
_PERMUTED_UP_TO = 13


class Difference(NamedTuple):
    """A paired test's two-sided p, and which side the signed ranks favour (+1 the first)."""

    p: float
    side: int


def bootstrap_intervals(values: np.ndarray, groups: ArrayLike, seed: int = 0) -> np.ndarray:
    """The 95% percentile interval of each column's mean, as columns × (low, high).

    Whole groups of rows are drawn with replacement, the same ones for every column. A column
    that is not all finite, or too few groups, gives NaN.
    """
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    intervals = np.full((values.shape[1], 2), np.nan)
    finite = np.isfinite(values).all(axis=0)
    count = len(sizes)
    if count < MIN_GROUPS or not finite.any():
        return intervals
    sums = np.zeros((count, finite.sum()))
    np.add.at(sums, group_of_row, values[:, finite])
    random = np.random.default_rng(seed)
    step = max(1, _DRAWS_AT_ONCE // count)
    means = []
    for start in range(0, RESAMPLES, step):
        rows = min(step, RESAMPLES - start)
        drawn = random.integers(count, size=(rows, count)) + count * np.arange(rows)[:, None]
        times = (
            np.bincount(drawn.ravel(), minlength=rows * count).reshape(rows, count).astype(float)
        )
        means.append(times @ sums / (times @ sizes)[:, None])
    intervals[finite] = np.quantile(np.concatenate(means), [ALPHA / 2, 1 - ALPHA / 2], axis=0).T
    return intervals


def wilcoxon(first: np.ndarray, second: np.ndarray) -> Difference:
    """Wilcoxon's signed-rank test on one value for each group. Equal values are dropped."""
    from scipy import stats

    differences = np.subtract(first, second, out=np.zeros(len(first)), where=first != second)
    if not differences.any():
        return Difference(1.0, 0)
    unequal = differences[differences != 0]
    side = np.sign(np.sign(unequal) @ stats.rankdata(abs(unequal)))
    # Given zeros among so few, SciPy would reach the same p by trying every permutation, slowly.
    tested = unequal if len(differences) <= _PERMUTED_UP_TO else differences
    return Difference(float(stats.wilcoxon(tested).pvalue), int(side))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down correction for making all these tests at once."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)


def friedman(merits: np.ndarray) -> tuple[float, float]:
    """Friedman's χ² and p for groups × methods (three or more)."""
    from scipy import stats

    if (merits == merits[:, :1]).all():
        return 0.0, 1.0
    statistic, p = stats.friedmanchisquare(*merits.T)
    return float(statistic), float(p)


def critical_difference(methods: int, groups: int) -> float:
    """The least gap between two mean ranks that Nemenyi's test calls real (Demšar 2006)."""
    return _studentized_range(methods) * sqrt(methods * (methods + 1) / (12 * groups))


@cache
def _studentized_range(methods: int) -> float:
    from scipy import stats

    return float(stats.studentized_range.ppf(1 - ALPHA, methods, np.inf))

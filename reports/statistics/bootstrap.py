"""Intervals of the means, by drawing whole groups again."""

from math import sqrt

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.statistics.groups import ALPHA, MIN_GROUPS, group_count, too_few_groups
from fusionmetrics.reports.statistics.memo import once_per_metric

RESAMPLES = 10_000

_WIDENED_BELOW = 20  # groups
_DRAWS_AT_ONCE = 2_000_000


@once_per_metric
def intervals(ranking: Ranking, key: str) -> pd.DataFrame:
    """Columns low and high of each complete method's mean."""
    values = ranking.values(key)
    groups = ranking.groups[values.index].to_numpy()
    bounds = bootstrap_intervals(values.to_numpy(), groups, ranking.seed)
    return pd.DataFrame(bounds, values.columns, ["low", "high"])


def interval_note(ranking: Ranking) -> str:
    count = group_count(ranking)
    widened = ", widened for so few groups" if count < _WIDENED_BELOW else ""
    return too_few_groups(count) or (
        f"95% bootstrap intervals ({RESAMPLES:,} draws of {count} groups, seed {ranking.seed})"
        f"{widened}."
    )


def bootstrap_intervals(values: np.ndarray, groups: ArrayLike, seed: int = 0) -> np.ndarray:
    """The 95% percentile interval of each column's mean, as columns × (low, high).

    Whole groups of rows are drawn with replacement, the same ones for every column. A column
    that is not all finite, or too few groups, gives NaN.
    """
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    bounds = np.full((values.shape[1], 2), np.nan)
    finite = np.isfinite(values).all(axis=0)
    count = len(sizes)
    if count < MIN_GROUPS or not finite.any():
        return bounds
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
    tail = interval_tail(count)
    bounds[finite] = np.quantile(np.concatenate(means), [tail, 1 - tail], axis=0).T
    return bounds


def interval_tail(groups: int) -> float:
    """The share of the draws that lies beyond each end of an interval.

    With few groups the plain percentiles are too close together. Hesterberg's expanded
    percentile interval moves them apart as far as Student's t would.
    """
    if groups >= _WIDENED_BELOW:
        return ALPHA / 2
    from scipy import stats

    return stats.norm.cdf(sqrt(groups / (groups - 1)) * stats.t.ppf(ALPHA / 2, groups - 1))

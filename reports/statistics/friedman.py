"""All methods at once: Friedman's test, and Nemenyi's critical difference (Demšar 2006)."""

from functools import cache
from math import sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd

from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.statistics.groups import ALPHA, group_merits, too_few_groups
from fusionmetrics.reports.statistics.memo import once_per_metric


class RankTest(NamedTuple):
    """Mean ranks over the groups, best first. The rest is NaN where `obstacle` says why."""

    mean_ranks: pd.Series
    groups: int
    statistic: float = np.nan
    p: float = np.nan
    critical_difference: float = np.nan
    obstacle: str = ""


@once_per_metric
def rank_test(ranking: Ranking, key: str | None) -> RankTest:
    """Friedman's and Nemenyi's tests on a metric, or on all together."""
    merits = (group_merits(ranking, key) if key else _overall_merits(ranking)).dropna(axis=1)
    groups, methods = merits.shape
    mean_ranks = merits.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    if methods < 3:
        return RankTest(mean_ranks, groups, obstacle="Friedman's test needs three ranked methods.")
    if obstacle := too_few_groups(groups):
        return RankTest(mean_ranks, groups, obstacle=obstacle)
    difference = critical_difference(methods, groups)
    return RankTest(mean_ranks, groups, *friedman(merits.to_numpy()), difference)


def friedman(merits: np.ndarray) -> tuple[float, float]:
    """Friedman's χ² and p for groups × methods (three or more)."""
    from scipy import stats

    if (merits == merits[:, :1]).all():
        return 0.0, 1.0
    statistic, p = stats.friedmanchisquare(*merits.T)
    return float(statistic), float(p)


def critical_difference(methods: int, groups: int) -> float:
    """The least gap between two mean ranks that Nemenyi's test calls real."""
    return _studentized_range(methods) * sqrt(methods * (methods + 1) / (12 * groups))


def _overall_merits(ranking: Ranking) -> pd.DataFrame:
    """Groups × ranked methods: a method's mean rank over the metrics, negated."""
    merits = (group_merits(ranking, key).reindex(columns=ranking.ranked) for key in ranking.ranks)
    ranks = [each.rank(axis=1, ascending=False, na_option="bottom") for each in merits]
    # Mean ranks that differ only by rounding are ties.
    return -pd.concat(ranks).groupby(level=0).mean().round(9) if ranks else pd.DataFrame()


@cache
def _studentized_range(methods: int) -> float:
    from scipy import stats

    return float(stats.studentized_range.ppf(1 - ALPHA, methods, np.inf))

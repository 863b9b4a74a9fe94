"""The statistics of a comparison, as numbers. Tables and figures only lay these out."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from fusionmetrics.reports import stats
from fusionmetrics.reports.comparison import Comparison

_NARROW_BELOW = 20


class RankTest(NamedTuple):
    """Mean ranks over the groups, best first. The rest is NaN where `obstacle` says why."""

    mean_ranks: pd.Series
    groups: int
    statistic: float = np.nan
    p: float = np.nan
    critical_difference: float = np.nan
    obstacle: str = ""


def group_count(comparison: Comparison) -> int:
    return comparison.groups[comparison.pairs].nunique()


def too_few_groups(count: int) -> str:
    """Why nothing can be tested, or "" if it can."""
    if count >= stats.MIN_GROUPS:
        return ""
    return (
        f"Too few groups to test: the pairs form {count} independent group{'s' * (count != 1)}, "
        f"and intervals and tests need {stats.MIN_GROUPS}."
    )


def unit_note(comparison: Comparison) -> str:
    """What the statistics take to be independent."""
    count, pairs = group_count(comparison), len(comparison.pairs)
    if count == pairs:
        return f"Each of the {count} pairs is a group of its own, taken as independent."
    return f"The {pairs} pairs form {count} groups, such as patients; the group is the unit."


def interval_note(comparison: Comparison) -> str:
    count = group_count(comparison)
    return too_few_groups(count) or (
        f"95% bootstrap intervals ({stats.RESAMPLES:,} draws of {count} groups, "
        f"seed {comparison.seed})."
        + " With so few groups they tend to be too narrow."
        * (count < _NARROW_BELOW)
    )


@lru_cache(maxsize=64)
def intervals(comparison: Comparison, key: str) -> pd.DataFrame:
    """Columns low and high of each complete method's mean."""
    values = comparison.values[key]
    groups = comparison.groups[values.index].to_numpy()
    bounds = stats.bootstrap_intervals(values.to_numpy(), groups, comparison.seed)
    return pd.DataFrame(bounds, values.columns, ["low", "high"])


def paired_tests(comparison: Comparison, key: str, reference: str) -> pd.DataFrame:
    """Each other ranked method against `reference`: p, p_holm, and side (+1: it is the better)."""
    merits = comparison.group_merits(key).dropna(axis=1)
    testable = reference in merits and len(merits) >= stats.MIN_GROUPS
    others = [name for name in merits if name != reference] if testable else []
    results = [stats.wilcoxon(merits[n].to_numpy(), merits[reference].to_numpy()) for n in others]
    frame = pd.DataFrame(results, others, ["p", "side"])
    return frame.assign(p_holm=stats.holm(frame["p"]))


@lru_cache(maxsize=64)
def rank_test(comparison: Comparison, key: str | None) -> RankTest:
    """Friedman's and Nemenyi's tests on a metric, or on all together."""
    merits = comparison.group_merits(key).dropna(axis=1)
    groups, methods = merits.shape
    # Mean ranks that differ only by rounding are ties.
    merits = merits.round(9) if key is None else merits
    mean_ranks = merits.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    if methods < 3:
        return RankTest(mean_ranks, groups, obstacle="Friedman's test needs three ranked methods.")
    if obstacle := too_few_groups(groups):
        return RankTest(mean_ranks, groups, obstacle=obstacle)
    difference = stats.critical_difference(methods, groups)
    return RankTest(mean_ranks, groups, *stats.friedman(merits.to_numpy()), difference)


@lru_cache(maxsize=4)
def agreement(comparison: Comparison) -> pd.DataFrame:
    """Kendall's τ-b between the metrics' rankings of the methods; NaN where all methods tie."""
    ranks = comparison.ranks
    orders = np.sign(ranks.to_numpy()[:, None] - ranks.to_numpy())
    orders = orders.reshape(len(ranks) ** 2, ranks.shape[1])
    concordance = orders.T @ orders
    untied = np.sqrt(np.where(concordance.diagonal() > 0, concordance.diagonal(), np.nan))
    return pd.DataFrame(concordance / np.outer(untied, untied), ranks.columns, ranks.columns)

"""The unit of every interval and test: the group, such as a patient, and never the pair."""

import pandas as pd

from fusionmetrics.benchmark.ranking import Ranking

#: The level of every test, and one minus that of every interval.
ALPHA = 0.05
#: With fewer groups, not even a clean sweep gives a two-sided p below `ALPHA`.
MIN_GROUPS = 6


def group_merits(ranking: Ranking, key: str) -> pd.DataFrame:
    """Groups × ranked methods: each group's mean of a metric, turned so that more is better."""
    merits = ranking.merit(key, ranking.values(key)[ranking.comparable(key)])
    return merits.groupby(ranking.groups[merits.index]).mean()


def group_count(ranking: Ranking) -> int:
    return ranking.groups[ranking.pairs].nunique()


def too_few_groups(count: int) -> str:
    """Why nothing can be tested, or "" if it can."""
    if count >= MIN_GROUPS:
        return ""
    return (
        f"Too few groups to test: the pairs form {count} independent group{'s' * (count != 1)}, "
        f"and intervals and tests need {MIN_GROUPS}."
    )


def unit_note(ranking: Ranking) -> str:
    """What the statistics take to be independent."""
    count, pairs = group_count(ranking), len(ranking.pairs)
    if count == pairs:
        return f"Each of the {count} pairs is a group of its own, taken as independent."
    return f"The {pairs} pairs form {count} groups, such as patients; the group is the unit."

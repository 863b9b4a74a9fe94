"""One plain sentence on whether the leader really leads."""

from fusionmetrics._support.names import listed, spoken_list
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.statistics.friedman import rank_test
from fusionmetrics.reports.statistics.groups import ALPHA, MIN_GROUPS, group_count
from fusionmetrics.reports.statistics.wilcoxon import paired_tests


def verdict(ranking: Ranking) -> str:
    """It rests on the tests that the page shows under Statistics."""
    ranks = ranking.mean_rank.dropna().round(2).sort_values(kind="stable")
    if len(ranks) < 2:
        return "There is no leader, because fewer than two methods are ranked."
    leaders = list(ranks.index[ranks == ranks.iloc[0]])
    if len(leaders) > 1:
        return f"There is no single leader: {_names(ranking, leaders)} share the best mean rank."
    (leader,) = leaders
    start = f"{ranking.label(leader)} has the best mean rank"
    if leader not in ranking.ranked:
        return f"{start}, but its scores are quoted from a paper, so its lead cannot be tested."
    if len(ranking.ranked) < 2:
        return f"{start}, but the other rows are quoted from papers, so its lead cannot be tested."
    groups = group_count(ranking)
    unit = "pair" if groups == len(ranking.pairs) else "group"
    if groups < MIN_GROUPS:
        return (
            f"{start}, but with only {groups} {unit}{'s' * (groups != 1)} no test can tell "
            "whether its lead is more than chance."
        )
    if len(ranking.ranked) == 2:
        return f"{start}, {_against_one(ranking, leader)}."
    return f"{start}, {_against_many(ranking, leader, unit)}"


def _against_one(ranking: Ranking, leader: str) -> str:
    (other,) = set(ranking.ranked) - {leader}
    tests = [paired_tests(ranking, key, leader, named=False) for key in ranking.metrics]
    sides = [side for test in tests for side in test["side"][test["p_holm"] < ALPHA]]
    if not sides:
        return f"but on every metric its difference from {ranking.label(other)} could be chance"
    return (
        f"and by more than chance it beats {ranking.label(other)} on {sides.count(-1)} of "
        f"{len(tests)} metrics and loses on {sides.count(1) or 'none'}"
    )


def _against_many(ranking: Ranking, leader: str, unit: str) -> str:
    test = rank_test(ranking, None)
    if test.obstacle:
        return "but its lead cannot be tested."
    gaps = test.mean_ranks.drop(leader) - test.mean_ranks[leader]
    if gaps.min() < 0:
        rival = ranking.label(str(gaps.idxmin()))
        real = test.p < ALPHA and -gaps.min() > test.critical_difference
        return (
            f"but {rival} leads when the methods are ranked {unit} by {unit}, and that gap "
            f"{'is more than' if real else 'could be'} chance. The two ways differ because this "
            f"table ranks means, in which a few large wins can outweigh many small losses."
        )
    level = list(gaps.index[(gaps <= test.critical_difference) | (test.p >= ALPHA)])
    if level:
        return f"but its lead over {_names(ranking, level)} could be chance."
    others = "every other method" + " that was run here" * bool(ranking.reported)
    return f"and its lead over {others} is more than chance."


def _names(ranking: Ranking, methods: list[str]) -> str:
    labels = list(map(ranking.label, methods))
    return listed(labels, 3) if len(labels) > 4 else spoken_list(labels)

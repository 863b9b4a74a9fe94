"""Tables that say whether a lead is more than chance."""

import math
from dataclasses import replace

from fusionmetrics.benchmark.leaderboard import facts, method_table, number_cell, number_text
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError
from fusionmetrics.reports.naming import find_method
from fusionmetrics.reports.selection import Runs, compare
from fusionmetrics.reports.statistics.friedman import rank_test
from fusionmetrics.reports.statistics.groups import ALPHA, group_count, too_few_groups, unit_note
from fusionmetrics.reports.statistics.wilcoxon import paired_tests, possible_tests
from fusionmetrics.tables import Cell, Column, Table

ALL_METRICS = "All metrics"


def significance_table(runs: Runs, reference: str | None = None) -> Table:
    """Wilcoxon's test of each ranked method against `reference`, by default ours or the best."""
    ranking = compare(runs)
    reference = reference or (ranking.ours if ranking.ours in ranking.ranked else None)
    chosen = _reference(ranking, reference)
    others = [name for name in ranking.rows if name in ranking.ranked and name != chosen]
    label = ranking.label(chosen)
    named = reference is not None
    columns = []
    for key in ranking.metrics:
        tests = paired_tests(ranking, key, chosen, named)
        cells = dict.fromkeys(others, number_cell(math.nan, 0))
        for name, test in tests.iterrows():
            verdict = (
                "n.s." if test["p_holm"] >= ALPHA else "better" if test["side"] > 0 else "worse"
            )
            parts = ("uncorrected", float(test["p"])), ("side", int(test["side"]))
            cells[name] = replace(_p_cell(test["p_holm"]), detail=verdict, parts=parts)
        columns.append((Column(ranking.metric_label(key), numeric=True), cells))
    count = possible_tests(len(others), named)
    notes = [unit_note(ranking), _lack_of_power(ranking, count)]
    if count > len(others):
        notes.append(
            f"{label} was chosen because it leads, so the correction is for all {count} "
            "comparisons of two methods."
        )
    return method_table(
        [ranking],
        columns,
        title=f"Each method against {label} on {ranking.title}",
        legend="Two-sided p of Wilcoxon's signed-rank test, with Holm's correction within each "
        f"metric. Below {ALPHA}, the row's method is called better or worse than {label}; "
        "n.s. is not significant.",
        notes=[*filter(None, notes), *ranking.caveats],
        only=others,
        label="tab:significance",
    )


def friedman_table(runs: Runs) -> Table:
    """For each metric: whether the methods differ at all, and which are level with the best."""
    ranking = compare(runs)
    rows, obstacles = [], []
    for key in (None, *ranking.metrics):
        test = rank_test(ranking, key)
        ranks = test.mean_ranks
        level = ranks[(ranks - ranks.min() <= test.critical_difference) | (test.p >= ALPHA)]
        rows.append(
            [
                Cell(ranking.head(key) if key else ALL_METRICS),
                number_cell(test.statistic, 1),
                _p_cell(test.p),
                number_cell(test.critical_difference, 2),
                Cell(", ".join(map(ranking.label, level.index))),
            ]
        )
        obstacles.append(test.obstacle)
    numbers = [Column(head, numeric=True) for head in ("χ²", "p", "Critical difference")]
    return Table(
        ["Metric", *numbers, "Best, or not shown to be worse"],
        rows,
        [
            unit_note(ranking),
            *filter(None, dict.fromkeys(obstacles)),
            *ranking.caveats,
        ],
        title=f"Friedman's test on {ranking.title}",
        legend="Mean ranks further apart than the critical difference differ by Nemenyi's test at "
        f"{ALPHA}.",
        facts=facts(ranking),
        label="tab:friedman",
    )


def ranks_table(runs: Runs) -> Table:
    """Each method's rank within a group, averaged over the groups, as in Friedman's test."""
    ranking = compare(runs)
    columns = []
    for key in (*ranking.metrics, None):
        ranks = rank_test(ranking, key).mean_ranks
        head = ranking.metric_label(key) if key else ALL_METRICS
        cells = {name: number_cell(ranks.get(name, math.nan), 2) for name in ranking.ranked}
        columns.append((Column(head, numeric=True), cells))
    return method_table(
        [ranking],
        columns,
        title=f"Mean ranks over the groups of {ranking.title}",
        legend="1 is best. For all metrics, each group ranks the methods by their mean rank in it.",
        notes=[unit_note(ranking), *ranking.caveats],
        only=[name for name in ranking.rows if name in ranking.ranked],
        label="tab:ranks",
    )


def p_text(p: float) -> str:
    # Never rounded up to the level that it is below.
    return "<0.001" if p < 0.001 else number_text(min(p, ALPHA - 0.001) if p < ALPHA else p, 3)


def _p_cell(p: float) -> Cell:
    return Cell(p_text(p), float(p))


def _reference(ranking: Ranking, name: str | None) -> str:
    if len(ranking.ranked) < 2:
        raise InputError("A test needs two ranked methods. Run another on the same pairs.")
    chosen = ranking.ranked[0] if name is None else find_method(name, ranking.run)
    if chosen not in ranking.ranked:
        raise InputError(
            f"{chosen} takes no rank, as it is a control or lacks results. Choose the reference "
            f"from: {', '.join(ranking.ranked)}."
        )
    return chosen


def _lack_of_power(ranking: Ranking, tests: int) -> str:
    count = group_count(ranking)
    if too_few := too_few_groups(count):
        return too_few
    if tests * 2.0 ** (1 - count) < ALPHA:
        return ""
    return (
        f"Too few groups for {tests} comparisons: with {count}, not even a clean sweep stays below "
        f"{ALPHA} after the correction."
    )

"""Tables that say whether a lead is more than chance, and whether a metric deserves trust."""

import math
from dataclasses import replace

from fusionmetrics.benchmark.leaderboard import facts, method_table, number_cell, number_text
from fusionmetrics.errors import InputError
from fusionmetrics.reports import inference
from fusionmetrics.reports.comparison import Comparison, Runs, compare
from fusionmetrics.reports.stats import ALPHA
from fusionmetrics.tables import Cell, Column, Table

ALL_METRICS = "All metrics"


def significance_table(runs: Runs, reference: str | None = None) -> Table:
    """Wilcoxon's test of each ranked method against `reference`, by default the leader."""
    comparison = compare(runs)
    chosen = _reference(comparison, reference)
    others = [name for name in comparison.ranked if name != chosen]
    columns = []
    for key in comparison.metrics:
        tests = inference.paired_tests(comparison, key, chosen)
        cells = dict.fromkeys(others, number_cell(math.nan, 0))
        for name, test in tests.iterrows():
            verdict = (
                "n.s." if test["p_holm"] >= ALPHA else "better" if test["side"] > 0 else "worse"
            )
            parts = ("uncorrected", float(test["p"])), ("side", int(test["side"]))
            cells[name] = replace(_p_cell(test["p_holm"]), detail=verdict, parts=parts)
        columns.append((Column(comparison.run.metrics[key].label, numeric=True), cells))
    notes = [inference.unit_note(comparison), _lack_of_power(comparison, len(others))]
    if reference is None:
        notes.append(
            f"{chosen} was chosen because it leads, which favours it. Name your own method "
            "with --reference."
        )
    return method_table(
        [comparison],
        columns,
        title=f"Each method against {chosen} on {comparison.run.dataset}",
        legend="Two-sided p of Wilcoxon's signed-rank test, with Holm's correction within each "
        f"metric. Below {ALPHA}, the row's method is called better or worse than {chosen}; "
        "n.s. is not significant.",
        notes=[*filter(None, notes), *comparison.notes],
        only=others,
    )


def friedman_table(runs: Runs) -> Table:
    """For each metric: whether the methods differ at all, and which are level with the best."""
    comparison = compare(runs)
    rows, obstacles = [], []
    for key in (None, *comparison.metrics):
        test = inference.rank_test(comparison, key)
        ranks = test.mean_ranks
        level = ranks[(ranks - ranks.min() <= test.critical_difference) | (test.p >= ALPHA)]
        rows.append(
            [
                Cell(comparison.head(key) if key else ALL_METRICS),
                number_cell(test.statistic, 1),
                _p_cell(test.p),
                number_cell(test.critical_difference, 2),
                Cell(", ".join(level.index)),
            ]
        )
        obstacles.append(test.obstacle)
    numbers = [Column(head, numeric=True) for head in ("χ²", "p", "Critical difference")]
    return Table(
        ["Metric", *numbers, "Best, or not shown to be worse"],
        rows,
        [
            inference.unit_note(comparison),
            *filter(None, dict.fromkeys(obstacles)),
            *comparison.notes,
        ],
        title=f"Friedman's test on {comparison.run.dataset}",
        legend="Mean ranks further apart than the critical difference differ by Nemenyi's test at "
        f"{ALPHA}.",
        facts=facts(comparison),
    )


def ranks_table(runs: Runs) -> Table:
    """Each method's rank within a group, averaged over the groups, as in Friedman's test."""
    comparison = compare(runs)
    columns = []
    for key in (*comparison.metrics, None):
        ranks = inference.rank_test(comparison, key).mean_ranks
        head = comparison.run.metrics[key].label if key else ALL_METRICS
        cells = {name: number_cell(ranks.get(name, math.nan), 2) for name in comparison.ranked}
        columns.append((Column(head, numeric=True), cells))
    return method_table(
        [comparison],
        columns,
        title=f"Mean ranks over the groups of {comparison.run.dataset}",
        legend="1 is best. For all metrics, each group ranks the methods by their mean rank in it.",
        notes=[inference.unit_note(comparison), *comparison.notes],
        only=comparison.ranked,
    )


def controls_table(runs: Runs) -> Table:
    """For each metric, the best method beside the best control, flagged where the control wins."""
    comparison = compare(runs)
    rows = []
    for key in comparison.metrics:
        row = [Cell(comparison.head(key))]
        for side in (comparison.ranked, comparison.controls):
            merits = comparison.printed_merits(key)[comparison.comparable(key, side)]
            best = merits.idxmax() if len(merits) else ""
            mean = comparison.means[key].get(best, math.nan)
            row += [Cell(best), number_cell(mean, comparison.digits[key])]
        rows.append([*row, Cell(", ".join(comparison.winning_controls(key)))])
    method_mean, control_mean = (Column(f"{s}'s mean", numeric=True) for s in ("Method", "Control"))
    return Table(
        ["Metric", "Best method", method_mean, "Best control", control_mean, "Beats every method"],
        rows,
        comparison.notes,
        title=f"Controls against methods on {comparison.run.dataset}",
        legend="A control is no serious fusion method. Where one beats every method, the metric "
        "rewards something other than good fusion, or no method is good at it.",
        facts=facts(comparison),
    )


def agreement_table(runs: Runs) -> Table:
    """Kendall's τ between every two metrics' rankings of the methods."""
    comparison = compare(runs)
    taus = inference.agreement(comparison)
    labels = [comparison.run.metrics[key].label for key in taus]
    return Table(
        ["Metric", *(Column(label, numeric=True) for label in labels)],
        [
            [Cell(label), *(number_cell(tau, 2) for tau in row)]
            for label, row in zip(labels, taus.to_numpy(), strict=True)
        ],
        comparison.notes,
        title=f"Agreement of the metrics on {comparison.run.dataset}",
        legend=f"Kendall's τ between rankings of {len(comparison.ranked)} methods, best first: "
        "1 is the same order, −1 the reverse, and n/a means that all methods tie.",
        facts=facts(comparison),
    )


def p_text(p: float) -> str:
    # Never rounded up to the level that it is below.
    return "<0.001" if p < 0.001 else number_text(min(p, ALPHA - 0.001) if p < ALPHA else p, 3)


def _p_cell(p: float) -> Cell:
    return Cell(p_text(p), float(p))


def _reference(comparison: Comparison, name: str | None) -> str:
    if len(comparison.ranked) < 2:
        raise InputError("A test needs two ranked methods. Run another on the same pairs.")
    chosen = comparison.ranked[0] if name is None else comparison.method(name)
    if chosen not in comparison.ranked:
        raise InputError(
            f"{chosen} takes no rank, as it is a control or lacks results. Choose the reference "
            f"from: {', '.join(comparison.ranked)}."
        )
    return chosen


def _lack_of_power(comparison: Comparison, tests: int) -> str:
    count = inference.group_count(comparison)
    if too_few := inference.too_few_groups(count):
        return too_few
    if tests * 2.0 ** (1 - count) < ALPHA:
        return ""
    return (
        f"Too few groups for {tests} comparisons: with {count}, not even a clean sweep stays below "
        f"{ALPHA} after the correction. Compare fewer methods, with --methods."
    )

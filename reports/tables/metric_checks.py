"""Tables that say whether a metric deserves trust."""

import math

from fusionmetrics.benchmark.leaderboard import facts, number_cell
from fusionmetrics.reports.selection import Runs, compare
from fusionmetrics.reports.statistics.kendall import agreement
from fusionmetrics.tables import Cell, Column, Table


def controls_table(runs: Runs) -> Table:
    """For each metric, the best method beside the best control, flagged where the control wins."""
    ranking = compare(runs)
    rows = []
    for key in ranking.metrics:
        row = [Cell(ranking.head(key))]
        for side in ([*ranking.ranked, *ranking.reported], ranking.controls):
            merits = ranking.merits[key][ranking.comparable(key, side)]
            best = merits.idxmax() if len(merits) else ""
            mean = ranking.means[key].get(best, math.nan)
            row += [Cell(ranking.label(best), key=best), number_cell(mean, ranking.digits[key])]
        rows.append([*row, Cell(", ".join(map(ranking.label, ranking.winning_controls(key))))])
    method_mean, control_mean = (Column(f"{s}'s mean", numeric=True) for s in ("Method", "Control"))
    return Table(
        ["Metric", "Best method", method_mean, "Best control", control_mean, "Beats every method"],
        rows,
        ranking.caveats,
        title=f"Controls against methods on {ranking.title}",
        legend="A control is no serious fusion method. Where one beats every method, the metric "
        "rewards something other than good fusion, or no method is good at it.",
        facts=facts(ranking),
        label="tab:controls",
    )


def agreement_table(runs: Runs) -> Table:
    """Kendall's τ between every two metrics' rankings of the methods."""
    ranking = compare(runs)
    taus = agreement(ranking)
    labels = [ranking.metric_label(key) for key in taus]
    return Table(
        ["Metric", *(Column(label, numeric=True) for label in labels)],
        [
            [Cell(label), *(number_cell(tau, 2) for tau in row)]
            for label, row in zip(labels, taus.to_numpy(), strict=True)
        ],
        ranking.caveats,
        title=f"Agreement of the metrics on {ranking.title}",
        legend=f"Kendall's τ between rankings of {len(ranking.ranks)} methods, best first: "
        "1 is the same order, −1 the reverse, and n/a means that all methods tie.",
        facts=facts(ranking),
        label="tab:agreement",
    )

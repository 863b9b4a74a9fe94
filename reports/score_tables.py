"""Tables of scores and costs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from fusionmetrics._support.names import look_up
from fusionmetrics.benchmark.leaderboard import (
    LEGEND,
    MethodColumn,
    all_notes,
    facts,
    leaderboard_of,
    method_table,
    metric_column,
    number_cell,
    number_text,
    rank_column,
)
from fusionmetrics.errors import InputError
from fusionmetrics.reports.comparison import Comparison, Runs, as_list, compare, compare_datasets
from fusionmetrics.reports.inference import interval_note, intervals
from fusionmetrics.tables import Cell, Column, Table

Spread = Literal["sd", "interval"] | None


def leaderboard_table(runs: Runs, *, spread: Spread = None) -> Table:
    """The leaderboard; each mean with its standard deviation ("sd") or "interval" if asked."""
    comparison = compare(runs)
    table = leaderboard_of(comparison, _score_columns(comparison, spread))
    table.legend += _spread_legend(comparison, spread)
    return table


def datasets_table(runs: Runs, *, spread: Spread = None) -> Table:
    """Several datasets side by side. Marks and mean ranks are within each dataset."""
    comparisons = compare_datasets(runs)
    columns: list[MethodColumn] = []
    notes = []
    for comparison in comparisons:
        dataset = comparison.run.dataset
        for column, cells in [*_score_columns(comparison, spread), rank_column(comparison)]:
            # Beside other datasets there is no room to say over which pairs such a mean is.
            whole = {
                name: cell for name, cell in cells.items() if name not in comparison.incomplete
            }
            columns.append((replace(column, group=dataset), whole))
        lines = [*all_notes(comparison), _spread_legend(comparison, spread).strip()]
        notes += [f"{dataset}: {line}" for line in lines if line]
    return method_table(
        comparisons,
        columns,
        title=f"Mean scores on {', '.join(c.run.dataset for c in comparisons)}",
        legend=f"{LEGEND} A blank: the method was not run on all of that dataset's pairs.",
        notes=notes,
    )


def ablation_table(runs: Runs, baseline: str, variants: Sequence[str] | None = None) -> Table:
    """Each of `variants` (by default all ranked methods) with its change from `baseline`."""
    comparison = compare(runs)
    names = [baseline, *(as_list(variants) or comparison.ranked)]
    rows = as_list(map(comparison.method, names))
    for name in rows:
        if comparison.pair_counts[name] < len(comparison.pairs):
            raise InputError(
                f"{name} lacks results that the other methods have, so its means cannot be "
                "subtracted from theirs. Complete the run, or use --common-pairs."
            )
    columns = []
    for key in comparison.metrics:
        column, cells = metric_column(comparison, key, rows)
        digits, base = comparison.digits[key], float(comparison.means[key][rows[0]])
        columns.append((column, {name: _with_change(cells[name], base, digits) for name in rows}))
    return method_table(
        [comparison],
        columns,
        title=f"Ablation on {comparison.run.dataset}",
        legend=f"↑ higher is better, ↓ lower. In brackets, the change from {rows[0]}.",
        notes=comparison.notes,
        only=rows,
    )


def cost_table(runs: Runs) -> Table:
    """Each method's time for a pair and its number of parameters, beside its mean rank."""
    comparison = compare(runs)
    times = {
        name: number_cell(1000 * seconds, 0 if seconds >= 0.1 else 1 if seconds >= 0.001 else 2)
        for name, seconds in comparison.seconds().items()
    }
    parameters = {
        name: Cell(f"{info.parameters:,}", info.parameters)
        for name, info in comparison.run.methods.items()
        if info.parameters is not None
    }
    return method_table(
        [comparison],
        [
            (Column("Time (ms) ↓", numeric=True), times),
            (Column("Parameters", numeric=True), parameters),
            rank_column(comparison),
        ],
        title=f"Cost on {comparison.run.dataset}",
        legend="Median time to fuse one pair, on the machine of its run. Results that came as "
        "files have no time; only learned methods have parameters.",
        notes=comparison.notes,
    )


def failures_table(runs: Runs) -> Table:
    """Every result that a method failed to give, with the reason."""
    comparison = compare(runs)
    return Table(
        ["Method", "Pair", "Reason"],
        comparison.run.failures,
        title=f"Failures on {comparison.run.dataset}",
        facts=facts(comparison),
    )


def _score_columns(comparison: Comparison, spread: Spread) -> list[MethodColumn]:
    columns = []
    for key in comparison.metrics:
        column, cells = metric_column(comparison, key)
        if spread:
            add = look_up(spread, {"sd": _with_deviations, "interval": _with_intervals}, "spread")
            cells = add(comparison, key, dict(cells))
        columns.append((column, cells))
    return columns


def _with_deviations(comparison: Comparison, key: str, cells: dict[str, Cell]) -> dict[str, Cell]:
    finite = np.isfinite(comparison.means[key])
    for name, deviation in comparison.values[key].loc[:, finite].std().dropna().items():
        detail = f"± {number_text(deviation, comparison.digits[key])}"
        cells[name] = replace(cells[name], detail=detail, parts=(("sd", float(deviation)),))
    return cells


def _with_intervals(comparison: Comparison, key: str, cells: dict[str, Cell]) -> dict[str, Cell]:
    for name, bounds in intervals(comparison, key).dropna().iterrows():
        detail = f"[{', '.join(number_text(bound, comparison.digits[key]) for bound in bounds)}]"
        parts = tuple((end, float(bound)) for end, bound in bounds.items())
        cells[name] = replace(cells[name], detail=detail, parts=parts)
    return cells


def _spread_legend(comparison: Comparison, spread: Spread) -> str:
    if not spread:
        return ""
    return (
        " ± the standard deviation over pairs."
        if spread == "sd"
        else f" {interval_note(comparison)}"
    )


def _with_change(cell: Cell, base: float, digits: int) -> Cell:
    if cell.value is None or np.isnan(change := cell.value - base):
        return cell
    # From the printed means, so that a reader's own subtraction agrees.
    printed = round(cell.value, digits) - round(base, digits)
    detail = f"({number_text(printed, digits, '+')})"
    return replace(cell, detail=detail, parts=(("change", change),))

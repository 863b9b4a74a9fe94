"""Tables of mean scores, and of the results that are missing from them."""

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
    number_text,
    rank_column,
)
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError
from fusionmetrics.reports.selection import Runs, as_list, compare, compare_datasets, find_method
from fusionmetrics.reports.statistics.bootstrap import interval_note, intervals
from fusionmetrics.tables import Cell, Table

Spread = Literal["sd", "interval"] | None


def leaderboard_table(runs: Runs, *, spread: Spread = None) -> Table:
    """The leaderboard; each mean with its standard deviation ("sd") or "interval" if asked."""
    ranking = compare(runs)
    table = leaderboard_of(ranking, _score_columns(ranking, spread))
    table.legend += _spread_legend(ranking, spread)
    return table


def datasets_table(runs: Runs, *, spread: Spread = None) -> Table:
    """Several datasets side by side. Marks and mean ranks are within each dataset."""
    rankings = compare_datasets(runs)
    columns: list[MethodColumn] = []
    notes = []
    for ranking in rankings:
        dataset = ranking.run.dataset
        for column, cells in [*_score_columns(ranking, spread), rank_column(ranking)]:
            # Beside other datasets there is no room to say over which pairs such a mean is.
            whole = {name: cell for name, cell in cells.items() if ranking.is_complete(name)}
            columns.append((replace(column, group=dataset), whole))
        lines = [*all_notes(ranking), _spread_legend(ranking, spread).strip()]
        notes += [f"{dataset}: {line}" for line in lines if line]
    return method_table(
        rankings,
        columns,
        title=f"Mean scores on {', '.join(r.run.dataset for r in rankings)}",
        legend=f"{LEGEND} A blank: the method was not run on all of that dataset's pairs.",
        notes=notes,
    )


def ablation_table(runs: Runs, baseline: str, variants: Sequence[str] | None = None) -> Table:
    """Each of `variants` (by default all ranked methods) with its change from `baseline`."""
    ranking = compare(runs)
    names = [baseline, *(as_list(variants) or ranking.ranked)]
    rows = as_list(find_method(name, ranking.run) for name in names)
    for name in rows:
        if ranking.pair_counts[name] < len(ranking.pairs):
            raise InputError(
                f"{name} lacks results that the other methods have, so its means cannot be "
                "subtracted from theirs. Complete the run, or use --common-pairs."
            )
    columns = []
    for key in ranking.metrics:
        column, cells = metric_column(ranking, key, rows)
        digits, base = ranking.digits[key], float(ranking.means[key][rows[0]])
        columns.append((column, {name: _with_change(cells[name], base, digits) for name in rows}))
    return method_table(
        [ranking],
        columns,
        title=f"Ablation on {ranking.run.dataset}",
        legend=f"↑ higher is better, ↓ lower. In brackets, the change from {rows[0]}.",
        notes=ranking.notes,
        only=rows,
    )


def failures_table(runs: Runs) -> Table:
    """Every result that a method failed to give, with the reason."""
    ranking = compare(runs)
    return Table(
        ["Method", "Pair", "Reason"],
        ranking.run.failures,
        title=f"Failures on {ranking.run.dataset}",
        facts=facts(ranking),
    )


def _score_columns(ranking: Ranking, spread: Spread) -> list[MethodColumn]:
    columns = []
    for key in ranking.metrics:
        column, cells = metric_column(ranking, key)
        if spread:
            add = look_up(spread, {"sd": _with_deviations, "interval": _with_intervals}, "spread")
            cells = add(ranking, key, dict(cells))
        columns.append((column, cells))
    return columns


def _with_deviations(ranking: Ranking, key: str, cells: dict[str, Cell]) -> dict[str, Cell]:
    finite = np.isfinite(ranking.means[key])
    for name, deviation in ranking.values(key).loc[:, finite].std().dropna().items():
        detail = f"± {number_text(deviation, ranking.digits[key])}"
        cells[name] = replace(cells[name], detail=detail, parts=(("sd", float(deviation)),))
    return cells


def _with_intervals(ranking: Ranking, key: str, cells: dict[str, Cell]) -> dict[str, Cell]:
    for name, bounds in intervals(ranking, key).dropna().iterrows():
        detail = f"[{', '.join(number_text(bound, ranking.digits[key]) for bound in bounds)}]"
        parts = tuple((end, float(bound)) for end, bound in bounds.items())
        cells[name] = replace(cells[name], detail=detail, parts=parts)
    return cells


def _spread_legend(ranking: Ranking, spread: Spread) -> str:
    if not spread:
        return ""
    return (
        " ± the standard deviation over pairs." if spread == "sd" else f" {interval_note(ranking)}"
    )


def _with_change(cell: Cell, base: float, digits: int) -> Cell:
    if cell.value is None or np.isnan(change := cell.value - base):
        return cell
    # From the printed means, so that a reader's own subtraction agrees.
    printed = round(cell.value, digits) - round(base, digits)
    detail = f"({number_text(printed, digits, '+')})"
    return replace(cell, detail=detail, parts=(("change", change),))

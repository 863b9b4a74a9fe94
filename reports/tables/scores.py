"""Tables of mean scores, and of the results that are missing from them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from fusionmetrics._support.names import look_up, spoken_list
from fusionmetrics.benchmark.leaderboard import (
    MethodColumn,
    background,
    facts,
    leaderboard_of,
    method_table,
    metric_column,
    name_cell,
    number_text,
    pairs_column,
    rank_column,
    scores_legend,
    scores_notes,
)
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError
from fusionmetrics.reports.declarations import is_synthetic
from fusionmetrics.reports.naming import find_method
from fusionmetrics.reports.options import as_list, one_of
from fusionmetrics.reports.selection import Runs, compare, compare_datasets
from fusionmetrics.reports.statistics.bootstrap import interval_note, intervals
from fusionmetrics.tables import Cell, Column, Table

Spread = Literal["sd", "interval"] | None

LAYOUTS = ("side", "stacked")


def leaderboard_table(runs: Runs, *, spread: Spread = None) -> Table:
    """The leaderboard; each mean with its standard deviation ("sd") or "interval" if asked."""
    ranking = compare(runs)
    columns = _score_columns(ranking, spread)
    if any(count < len(ranking.pairs) for count in ranking.pair_counts):
        columns.append(pairs_column(ranking))
    table = leaderboard_of(ranking, columns)
    table.notes = _notes(ranking)
    table.legend += _spread_legend(ranking, spread) or _repeats_legend(ranking)
    return table


def datasets_table(runs: Runs, *, spread: Spread = None, layout: str = "side") -> Table:
    """Several datasets, side by side or "stacked". Marks and mean ranks are within each dataset."""
    rankings = compare_datasets(runs)
    stacked = one_of(layout, LAYOUTS, "layout") == "stacked"
    table = _stacked(rankings, spread) if stacked else _side_by_side(rankings, spread)
    table.title = f"Mean scores on {spoken_list(ranking.title for ranking in rankings)}"
    table.legend = scores_legend(*rankings) + table.legend
    table.legend += "" if spread else max(map(_repeats_legend, rankings))
    table.notes = _by_dataset(
        rankings, lambda ranking: [*_notes(ranking), _spread_legend(ranking, spread).strip()]
    )
    table.comments += _by_dataset(rankings, background)
    table.label = "tab:datasets"
    return table


def ablation_table(runs: Runs, baseline: str, variants: Sequence[str] | None = None) -> Table:
    """Each of `variants` (by default all ranked methods) with its change from `baseline`."""
    ranking = compare(runs)
    names = [baseline, *(as_list(variants) or [n for n in ranking.rows if n in ranking.ranked])]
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
        changes = {name: _with_change(cells[name], base, digits) for name in rows}
        # The baseline's change is nought, which only CSV needs.
        changes[rows[0]] = replace(changes[rows[0]], detail=cells[rows[0]].detail)
        columns.append((column, changes))
    repeats = _repeats_legend(ranking) if ranking.repeats.keys() & rows else ""
    return method_table(
        [ranking],
        columns,
        title=f"Ablation on {ranking.title}",
        legend=f"↑ higher is better, ↓ lower.{repeats} In brackets, the change from "
        f"{ranking.label(rows[0])}.",
        notes=ranking.caveats,
        only=rows,
        label="tab:ablation",
    )


def failures_table(runs: Runs) -> Table:
    """Every result that a method failed to give, with the reason."""
    ranking = compare(runs)
    return Table(
        ["Method", "Pair", "Reason"],
        ranking.run.failures,
        title=f"Failures on {ranking.title}",
        facts=facts(ranking),
        label="tab:failures",
    )


def _side_by_side(rankings: Sequence[Ranking], spread: Spread) -> Table:
    columns: list[MethodColumn] = []
    for ranking in rankings:
        for column, cells in _score_columns(ranking, spread):
            # Beside other datasets there is no room to say over which pairs such a mean is.
            whole = {name: cell for name, cell in cells.items() if ranking.is_complete(name)}
            key = f"{ranking.run.dataset}: {column.key or column.head}"
            columns.append((replace(column, group=ranking.title, key=key), whole))
    table = method_table(rankings, columns, title="")
    names = [row[0].key for row in table.rows]
    if any(
        name not in r.means.index or not r.is_complete(name) for r in rankings for name in names
    ):
        table.legend = " No value: the method has no scores on all of that dataset's pairs."
    return table


def _stacked(rankings: Sequence[Ranking], spread: Spread) -> Table:
    """A block for each dataset. A metric that a dataset lacks is empty there."""
    parts = [dict(_score_columns(ranking, spread)) for ranking in rankings]
    heads = list(dict.fromkeys(column for part in parts for column in part))
    heads.sort(key=lambda column: not column.key)  # the mean rank last
    rows: list[list[Cell]] = []
    blocks, ours = {}, []
    for ranking, part in zip(rankings, parts, strict=True):
        blocks[len(rows)] = ranking.title
        for name in (*ranking.rows, *ranking.controls):
            ours += [len(rows)] * (name == ranking.ours)
            first = name_cell(name, [ranking])
            if name in ranking.controls:
                first = replace(first, remarks=(*first.remarks, "A control, which takes no rank."))
            own = part if ranking.is_complete(name) else {}
            rows.append([first, *(own.get(head, {}).get(name, Cell("")) for head in heads)])
    gaps = _by_dataset(rankings, lambda it: [gap for gaps in it.gaps.values() for gap in gaps])
    return Table(
        [Column("Method"), *heads],
        rows,
        facts=facts(*rankings),
        blocks=blocks,
        highlighted=ours,
        comments=gaps,
    )


def _notes(ranking: Ranking) -> list[str]:
    """LaTeX does not print the credit for the data, which says so too."""
    return scores_notes(ranking) + ["The images are synthetic."] * is_synthetic(ranking.run)


def _by_dataset(rankings: Sequence[Ranking], lines: Callable[[Ranking], list[str]]) -> list[str]:
    """What holds for every dataset is said once."""
    said = {ranking.title: lines(ranking) for ranking in rankings}
    return as_list(
        line if all(line in others for others in said.values()) else f"{title}: {line}"
        for title, own in said.items()
        for line in filter(None, own)
    )


def _score_columns(ranking: Ranking, spread: Spread) -> list[MethodColumn]:
    columns = []
    for key in ranking.metrics:
        column, cells = metric_column(ranking, key)
        if spread:
            add = look_up(spread, {"sd": _with_deviations, "interval": _with_intervals}, "spread")
            bare = {name: replace(cell, detail="", parts=()) for name, cell in cells.items()}
            cells = add(ranking, key, bare)
        columns.append((column, cells))
    return columns + [rank_column(ranking)] * ranking.presentation.mean_rank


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


def _repeats_legend(ranking: Ranking) -> str:
    return " ± gives the standard deviation over repeated runs." if ranking.repeats else ""


def _with_change(cell: Cell, base: float, digits: int) -> Cell:
    if cell.value is None or np.isnan(change := cell.value - base):
        return cell
    # From the printed means, so that a reader's own subtraction agrees.
    printed = round(cell.value, digits) - round(base, digits)
    detail = f"{cell.detail} ({number_text(printed, digits, '+')})".strip()
    return replace(cell, detail=detail, parts=(*cell.parts, ("change", change)))

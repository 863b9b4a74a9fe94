"""The table of a task, as papers print it: each class, and the mean."""

from dataclasses import replace

import numpy as np

from fusionmetrics._support.names import name_list
from fusionmetrics.benchmark.downstream.classes import MEAN
from fusionmetrics.benchmark.downstream.resampling import DRAWS
from fusionmetrics.benchmark.downstream.storage import TaskRow
from fusionmetrics.benchmark.leaderboard import (
    marked_cells,
    name_cell,
    number_text,
    remarks_on,
)
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.downstream.gathering import TaskScores, gathered, scores_of
from fusionmetrics.reports.selection import Runs, compare
from fusionmetrics.reports.statistics.bootstrap import interval_tail
from fusionmetrics.reports.statistics.groups import too_few_groups
from fusionmetrics.tables import Cell, Column, Table

_DIGITS = 4
_NAMES = {"ap50": "AP50", "ap": "AP", "iou": "IoU"}
#: The first is also shown for each class.
_METRICS = {"detection": ("ap50", "ap"), "segmentation": ("iou",)}
_LEGENDS = {
    "detection": "AP50 is the average precision at an overlap (IoU) of 0.5, and AP is its mean "
    "from 0.5 to 0.95, both by pycocotools.",
    "segmentation": "IoU is the intersection over union, from all pixels of the dataset.",
}


def task_table(runs: Runs, task: str = "detection", *, intervals: bool = False) -> Table:
    """The scores of "detection" or "segmentation": each class, and the mean with its interval."""
    return _table(scores_of(compare(runs), task), intervals)


def downstream_tables(ranking: Ranking) -> dict[str, Table]:
    """Those of each task that has scores, by the name of their files."""
    tables = {}
    for task, scores in gathered(ranking).items():
        tables[task] = _table(scores, intervals=False)
        if not too_few_groups(_group_count(scores)):
            tables[f"{task}-interval"] = _table(scores, intervals=True)
    return tables


def _table(scores: TaskScores, intervals: bool) -> Table:
    ranking, result = scores.ranking, scores.result
    rivals = [name for name in scores.methods if name not in ranking.controls]
    controls = [name for name in scores.methods if name in ranking.controls]
    names = [
        *(_name_cell(ranking, name) for name in rivals),
        *(Cell(source.name, key=source.key) for source in scores.sources),
        *(_name_cell(ranking, name) for name in controls),
    ]
    rows = [
        *(scores.methods[name] for name in rivals),
        *(source.row for source in scores.sources),
        *(scores.methods[name] for name in controls),
    ]
    metrics, groups = _METRICS[result.task], _group_count(scores)
    heads = [Column(name, f"{_NAMES[metrics[0]]} ↑", numeric=True) for name in result.classes]
    heads += [Column(f"m{_NAMES[metric]} ↑", numeric=True) for metric in metrics]
    columns = [_cells(rows, len(rivals), name, metrics[0]) for name in result.classes]
    for metric in metrics:
        cells = _cells(rows, len(rivals), MEAN, metric)
        if intervals and not too_few_groups(groups):
            both = zip(cells, rows, strict=True)
            cells = [_with_interval(cell, row.draws[metric], groups) for cell, row in both]
        columns.append(cells)

    legend = f"{_LEGENDS[result.task]} An m marks the mean over the classes."
    title = f"{result.task.capitalize()} on {len(result.pairs)} pairs of {ranking.title}"
    if intervals and too_few_groups(groups):
        legend += f" {too_few_groups(groups)}"
    elif intervals:
        title += ", with intervals"
        legend += f" 95% bootstrap intervals ({DRAWS} draws of {groups} groups)."
    comments = list(result.background)
    if unscored := [name for name in ranking.rows if name not in scores.methods]:
        shown = name_list(map(ranking.label, unscored))
        comments.append(f"Not scored with these labels and this model: {shown}.")
    return Table(
        ["Method", *heads],
        zip(names, *columns, strict=True),
        [result.model, *result.caveats],
        title=title,
        legend=legend,
        facts={"Data fingerprint": result.fingerprint[:12]},
        blocks={len(rivals): "Controls"} if len(rivals) < len(rows) else {},
        highlighted=[index for index, name in enumerate(rivals) if name == ranking.ours],
        comments=comments,
        label=f"tab:{result.task}",
    )


def _name_cell(ranking: Ranking, name: str) -> Cell:
    """Without the footnotes that hold only for the leaderboard's means."""
    remarks = remarks_on(ranking.run.methods[name])
    if name in ranking.repeats:
        remarks.append(f"Mean of {len(ranking.repeats[name])} runs.")
    return replace(name_cell(name, [ranking]), remarks=tuple(remarks))


def _cells(rows: list[TaskRow], rivals: int, name: str, metric: str) -> list[Cell]:
    """Best and second are marked among the first so many rows."""
    values = {str(n): row.values.get(name, {}).get(metric, np.nan) for n, row in enumerate(rows)}
    merits = {n: round(it, _DIGITS) for n, it in list(values.items())[:rivals] if not np.isnan(it)}
    return list(marked_cells(values, _DIGITS, merits).values())


def _with_interval(cell: Cell, draws: list[float], groups: int) -> Cell:
    tail = interval_tail(groups)
    low, high = np.quantile(draws, [tail, 1 - tail]).tolist()
    detail = f"[{number_text(low, _DIGITS)}, {number_text(high, _DIGITS)}]"
    return replace(cell, detail=detail, parts=(("low", low), ("high", high)))


def _group_count(scores: TaskScores) -> int:
    return len({scores.run.groups[pair] for pair in scores.result.pairs})

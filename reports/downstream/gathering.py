"""The stored scores of a task for the rows of a report, which may come from several runs."""

from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, get_args

from fusionmetrics._support.names import look_up
from fusionmetrics.benchmark.downstream.classes import MEAN
from fusionmetrics.benchmark.downstream.storage import (
    VERBS,
    DownstreamTask,
    TaskResult,
    TaskRow,
    read_results,
)
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.benchmark.storage.run_folder import Run, load_run
from fusionmetrics.errors import InputError
from fusionmetrics.images.roles import source_role
from fusionmetrics.reports.merging import stored_at
from fusionmetrics.reports.repeats import RepeatedRow

# One model may score this differently on another machine.
_SAME_SCORE = 1e-3


class SourceRow(NamedTuple):
    key: str
    name: str
    role: str
    row: TaskRow


@dataclass(frozen=True)
class TaskScores:
    ranking: Ranking
    #: The first result that was found, and its run. All rows have its labels and its model.
    result: TaskResult
    run: Run
    #: By their names in the report, in its order.
    methods: dict[str, TaskRow]
    sources: list[SourceRow]


def gathered(ranking: Ranking) -> dict[str, TaskScores]:
    """For each task that has scores. A row that was scored in another way is left out."""
    names = [name for name in (*ranking.rows, *ranking.controls) if name in ranking.run.methods]
    places = {name: _places(ranking.run, name) for name in names}
    # In the order given, since that of the rows changes with their ranks.
    folders = (folder for name in ranking.run.methods for folder, _ in places.get(name, ()))
    stored = {folder: read_results(folder) for folder in dict.fromkeys(folders)}
    runs = {folder: load_run(folder) for folder, results in stored.items() if results}
    found = {}
    for task in get_args(DownstreamTask):
        current = {f: stored[f][task].current(run) for f, run in runs.items() if task in stored[f]}
        if results := {folder: result for folder, result in current.items() if result.rows}:
            found[task] = _joined(ranking, places, results, runs)
    return found


def scores_of(ranking: Ranking, task: str) -> TaskScores:
    task = look_up(task, {name: name for name in VERBS}, "task")
    if scores := gathered(ranking).get(task):
        return scores
    raise InputError(
        f"{ranking.run.folder} has no {task} scores. Run `fusionmetrics {VERBS[task]}` first."
    )


def _places(run: Run, name: str) -> list[tuple[Path, str]]:
    row = run.methods[name]
    return row.places if isinstance(row, RepeatedRow) else [stored_at(run, name)]


def _joined(
    ranking: Ranking,
    places: dict[str, list[tuple[Path, str]]],
    results: dict[Path, TaskResult],
    runs: dict[Path, Run],
) -> TaskScores:
    home, first = next(iter(results.items()))
    alike = {folder: it.rows for folder, it in results.items() if _are_alike(first, it)}
    methods = {}
    for name, own in places.items():
        found = (alike.get(folder, {}).get(label) for folder, label in own)
        repeats = [row for row in found if row and row.source is None]
        if len(repeats) == len(own):
            methods[name] = _mean_of(repeats)
    sources: dict[int, SourceRow] = {}
    for rows in alike.values():
        for key, row in rows.items():
            if (index := row.source) is not None:
                source = SourceRow(key, ranking.source_names[index], source_role(index), row)
                sources.setdefault(index, source)
    return TaskScores(ranking, first, runs[home], methods, [sources[n] for n in sorted(sources)])


def _are_alike(one: TaskResult, other: TaskResult) -> bool:
    """A function may have been retrained under its name, which its scores on the sources show."""
    return one.setting == other.setting and all(
        abs(value - other.rows[label].values[MEAN][metric]) <= _SAME_SCORE
        for label, row in one.rows.items()
        if row.source is not None and label in other.rows
        for metric, value in row.values[MEAN].items()
    )


def _mean_of(repeats: list[TaskRow]) -> TaskRow:
    """With the examples of the first. All rows have the same draws of the groups."""
    first = repeats[0]
    values = {
        name: {
            metric: fmean(row.values[name][metric] for row in repeats if name in row.values)
            for metric in metrics
        }
        for name, metrics in first.values.items()
    }
    draws = {
        key: list(map(fmean, zip(*(row.draws[key] for row in repeats), strict=True)))
        for key in first.draws
    }
    return replace(first, values=values, draws=draws)

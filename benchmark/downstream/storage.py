"""The scores of the tasks in a run folder.

`tasks.json` holds each row with a hash of the images that it describes, and a row is read only
while the run still has those images. `tasks.csv` is made from it.
"""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from fusionmetrics._support.names import name_list
from fusionmetrics._support.written_files import WrittenFiles
from fusionmetrics.benchmark.downstream.resampling import Values
from fusionmetrics.benchmark.remarks import warn_of
from fusionmetrics.benchmark.storage.run_folder import TASK_RECORD, TASK_TABLE, Run
from fusionmetrics.benchmark.storage.score_files import frame, to_csv

COLUMNS = ("dataset", "method", "task", "class", "metric", "value")
DownstreamTask = Literal["detection", "segmentation"]
VERBS = {"detection": "detect", "segmentation": "segment"}

_FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class TaskRow:
    #: Its place in a pair, if the row is a source.
    source: int | None
    #: Hash of its fused images, if it is a method.
    images: str
    values: Values
    draws: dict[str, list[float]]
    #: Its predictions for the pairs that a figure shows: boxes, or a PNG file in base64.
    examples: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class TaskResult:
    task: DownstreamTask
    #: Of the run's dataset.
    fingerprint: str
    #: Hash of the labels, the classes and the model. Rows compare only where it agrees.
    setting: str
    #: A sentence on where the predictions came from.
    model: str
    classes: list[str]
    #: Those that have labels.
    pairs: list[str]
    caveats: list[str]
    background: list[str]
    #: The labels of the pairs that a figure shows.
    examples: dict[str, Any]
    rows: dict[str, TaskRow]

    def current(self, run: Run) -> "TaskResult":
        """With only the rows that describe the images of this run."""

        def holds(label: str, row: TaskRow) -> bool:
            if row.source is not None:
                return label not in run.methods or run.methods[label].control
            return label in run.methods and row.images == run.row_digest(label)

        rows = self.rows if run.fingerprint == self.fingerprint else {}
        return replace(self, rows={label: row for label, row in rows.items() if holds(label, row)})

    def table(self, dataset: str) -> pd.DataFrame:
        lines = (
            (dataset, label, self.task, name, metric, value)
            for label, row in self.rows.items()
            for name, values in row.values.items()
            for metric, value in values.items()
        )
        return frame(COLUMNS, lines)


def read_results(folder: Path) -> dict[str, TaskResult]:
    """What was last stored for each task, current or not."""
    file = folder / TASK_RECORD
    if not file.is_file():
        return {}
    try:
        record = json.loads(file.read_bytes())
        if record["format_version"] != _FORMAT_VERSION:
            raise ValueError("it is from a later release")
        return {
            it["task"]: TaskResult(
                **it | {"rows": {k: TaskRow(**v) for k, v in it["rows"].items()}}
            )
            for it in record["tasks"]
        }
    except (ValueError, KeyError, TypeError) as error:
        warn_of([f"Cannot read {file} ({error}). Run detect or segment again, with --force."])
        return {}


def save_result(files: WrittenFiles, run: Run, result: TaskResult, adding: bool) -> None:
    """In place of that task's earlier rows or, if `adding`, beside those of the same setting."""
    results = read_results(run.folder)
    earlier = results[result.task].current(run) if result.task in results else result
    others = [label for label in earlier.rows if label not in result.rows]
    if others and adding and earlier.setting == result.setting:
        result = replace(result, rows=earlier.rows | result.rows)
        warn_of([f"These rows of {TASK_TABLE} are from earlier predictions: {name_list(others)}."])
    elif others:
        warn_of(
            [f"These rows leave {TASK_TABLE}, as they are not scored now: {name_list(others)}."]
        )
    results = dict(sorted((results | {result.task: result}).items()))
    record = {"format_version": _FORMAT_VERSION, "tasks": list(map(asdict, results.values()))}
    _write_table(files, run, [each.current(run) for each in results.values()])
    files.write(TASK_RECORD, json.dumps(record).encode())


def renew_task_table(files: WrittenFiles, run: Run) -> None:
    """After a new run has put `tasks.csv` aside, write the rows whose images are unchanged."""
    if (run.folder / TASK_TABLE).exists():
        return
    results = []
    for stored in read_results(run.folder).values():
        results.append(stored.current(run))
        if stale := [label for label in stored.rows if label not in results[-1].rows]:
            warn_of(
                [
                    f"The {stored.task} scores of {name_list(stale)} are of images that this run "
                    f"does not have, so {TASK_TABLE} lacks them. Run {VERBS[stored.task]} again."
                ]
            )
    if any(result.rows for result in results):
        _write_table(files, run, results)


def _write_table(files: WrittenFiles, run: Run, results: list[TaskResult]) -> None:
    files.write(TASK_TABLE, to_csv(pd.concat([each.table(run.dataset) for each in results])))

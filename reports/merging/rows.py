"""Rows that leave their run, or change their label, and still know where they are stored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fusionmetrics.benchmark.storage.run_folder import MethodInfo, Run


@dataclass(frozen=True, kw_only=True)
class MovedRow(MethodInfo):
    """Its `folder` is absolute, so any run may hold it."""

    run_folder: str
    stored_label: str


def stored_at(run: Run, label: str) -> tuple[Path, str]:
    """The run folder that holds a row, and the row's label there."""
    row = moved_row(run, label)
    return Path(row.run_folder), row.stored_label


def moved_row(run: Run, label: str) -> MovedRow:
    info = run.methods[label]
    if isinstance(info, MovedRow):
        return info
    fields: dict[str, Any] = vars(info) | {"folder": str(run.folder / info.folder)}
    return MovedRow(**fields, run_folder=str(run.folder), stored_label=label)


def relabelled(run: Run, new_labels: Mapping[str, str]) -> Run:
    if not new_labels:
        return run
    labels = {label: label for label in run.methods} | dict(new_labels)
    scores, times = (t.assign(method=t["method"].map(labels)) for t in (run.scores, run.times))
    return replace(
        run,
        methods={labels[label]: moved_row(run, label) for label in run.methods},
        failures=[failure._replace(method=labels[failure.method]) for failure in run.failures],
        scores=scores,
        times=times,
    )

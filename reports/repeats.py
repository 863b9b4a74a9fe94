"""Several runs of one method, such as its seeds, as one row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.ranking import pivoted
from fusionmetrics.benchmark.storage.run_folder import MethodInfo, Run
from fusionmetrics.errors import InputError
from fusionmetrics.reports.merging.rows import MovedRow, moved_row, stored_at
from fusionmetrics.reports.options import Assignments, as_list, each_assignment

_FLAGS = ("stretched", "lossy", "trained_on_these_pairs")


@dataclass(frozen=True, kw_only=True)
class RepeatedRow(MovedRow):
    """The first of the repeats, with the run folder and stored label of each."""

    places: list[tuple[Path, str]]


def rows_of_repeats(given: Assignments | None, runs: Sequence[Run]) -> dict[str, list[str]]:
    """For each new row, the labels that its patterns match."""
    labels = list(dict.fromkeys(name for run in runs for name in run.methods))
    hint = f"A * stands for any text. The rows are: {listed(labels)}."

    def matching(pattern: str) -> list[str]:
        return [label for label in labels if _matches(label, pattern)]

    found: dict[str, list[str]] = {}
    for name, pattern in each_assignment(given, lambda _, pattern: bool(matching(pattern))):
        if not matching(pattern):
            raise InputError(f"For {name!r}, {pattern!r} matches none of the rows. {hint}")
        found[name] = as_list([*found.get(name, []), *matching(pattern)])
    owners: dict[str, str] = {}
    for name, matched in found.items():
        if len(matched) < 2:
            raise InputError(
                f"The repeats of {name!r} need two rows or more, not just {matched[0]}. {hint}"
            )
        for label in matched:
            if owners.setdefault(label, name) != name:
                raise InputError(
                    f"The row {label!r} matches the repeats of both {owners[label]!r} and "
                    f"{name!r}. Make one pattern narrower."
                )
    if taken := [name for name in found if name in labels and name not in owners]:
        raise InputError(f"There is a row {taken[0]!r} already. Give the repeats another name.")
    return found


def with_repeats_joined(
    run: Run, rows: Mapping[str, Sequence[str]]
) -> tuple[Run, dict[str, pd.DataFrame]]:
    """The run with a mean in the place of each set of repeats, and the scores behind the means.

    The new row has a result where every repeat has one, and the images of the first.
    """
    present = {name: [it for it in labels if it in run.methods] for name, labels in rows.items()}
    present = {name: labels for name, labels in present.items() if labels}
    if not present:
        return run, {}
    new_name = {label: name for name, labels in present.items() for label in labels}
    wide = pivoted(run)[0]
    scores = [run.scores[~run.scores["method"].isin(new_name)]]
    for name, labels in present.items():
        own = run.scores[run.scores["method"].isin(labels)].groupby(["pair", "metric"])["value"]
        means = own.mean().where(own.count() == len(labels))[own.size() == len(labels)]
        scores.append(means.reset_index().assign(dataset=run.dataset, method=name))
    methods = {
        new_name.get(label, label): (
            _joined(run, present[new_name[label]]) if label in new_name else info
        )
        for label, info in run.methods.items()
    }
    failures = (it._replace(method=new_name.get(it.method, it.method)) for it in run.failures)
    joined = replace(
        run,
        methods=methods,
        scores=pd.concat(scores, ignore_index=True),
        times=run.times.assign(method=[new_name.get(it, it) for it in run.times["method"]]),
        failures=list({failure[:2]: failure for failure in failures}.values()),
    )
    return joined, {name: wide[labels] for name, labels in present.items()}


def _matches(label: str, pattern: str) -> bool:
    # Brackets may be those of a method's options, as in net[seed=*].
    return fnmatchcase(label, pattern) or fnmatchcase(label, pattern.replace("[", "[[]"))


def _joined(run: Run, labels: Sequence[str]) -> MethodInfo:
    infos = [run.methods[label] for label in labels]
    flags: dict = {flag: any(getattr(info, flag) for info in infos) for flag in _FLAGS}
    places = [stored_at(run, label) for label in labels]
    return RepeatedRow(**vars(moved_row(run, labels[0])) | flags, places=places)

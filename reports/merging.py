"""Join runs on one dataset, if their numbers can be compared."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from fusionmetrics._support.names import name_list, pair_list
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError


def merge_by_dataset(runs: Iterable[Run]) -> list[Run]:
    """One run for each dataset. Runs are on one dataset if its name or its content is the same."""
    datasets: list[list[Run]] = []
    for run in runs:
        for same in datasets:
            if run.dataset == same[0].dataset or run.fingerprint == same[0].fingerprint:
                same.append(run)
                break
        else:
            datasets.append([run])
    return [merge_runs(same) for same in datasets]


def merge_runs(runs: Sequence[Run]) -> Run:
    """All the methods of `runs` as one run, held in memory. A repeated method counts once."""
    first = runs[0]
    if len(runs) == 1:
        return first
    owners: dict[str, Run] = {}
    for run in runs:
        if difference := _data_difference(first, run) or _scoring_difference(first, run):
            raise InputError(f"Cannot merge the runs {first.folder} and {run.folder}: {difference}")
        for name in run.methods:
            owners[name] = _fuller(owners[name], run, name) if name in owners else run

    def rows(table: str) -> pd.DataFrame:
        tables = {name: getattr(run, table) for name, run in owners.items()}
        frames = [frame[frame["method"] == name] for name, frame in tables.items()]
        joined = pd.concat(frames or [getattr(first, table)], ignore_index=True)
        return joined.assign(dataset=first.dataset)

    return replace(
        first,
        methods={
            name: replace(run.methods[name], folder=str(run.folder / run.methods[name].folder))
            for name, run in owners.items()
        },
        failures=[f for name, run in owners.items() for f in run.failures if f.method == name],
        notes=list(dict.fromkeys(note for run in runs for note in run.notes)),
        scores=rows("scores"),
        times=rows("times"),
    )


def _data_difference(one: Run, other: Run) -> str:
    if one.fingerprint == other.fingerprint:
        return ""
    differences = [
        f"only the {which} has {pair_list(pairs)}"
        for which, run, rest in (("first", one, other), ("second", other, one))
        if (pairs := [pair for pair in run.pairs if pair not in rest.pairs])
    ]
    shared = [pair for pair in one.pairs if pair in other.pairs]
    for field, what in (("digest", "images, or how they were read,"), ("group", "groups")):
        changed = [
            p for p in shared if getattr(one.pairs[p], field) != getattr(other.pairs[p], field)
        ]
        differences += [f"the {what} differ in {pair_list(changed)}"] if changed else []
    return (
        f"their datasets' fingerprints differ ({one.fingerprint[:12]} and {other.fingerprint[:12]})"
        f"{''.join(f'; {difference}' for difference in differences)}. Run both with the same "
        "--dataset, --split and --limit, or report on each by itself."
    )


def _scoring_difference(one: Run, other: Run) -> str:
    remedy = "Run both with the same --profile, --metrics and --data-range, in the same release."
    if one.signature != other.signature:
        parts = _only_in_each(*(re.split(r"\s*\|\s*", run.signature) for run in (one, other)))
        return f"their signatures differ: {parts}. {remedy}"
    if one.metrics.keys() != other.metrics.keys():
        return f"their metrics differ: {_only_in_each(one.metrics, other.metrics)}. {remedy}"
    if changed := [key for key, metric in one.metrics.items() if metric != other.metrics[key]]:
        return f"the code of {name_list(changed)} changed between them. {remedy}"
    return ""


def _only_in_each(one: Iterable[str], other: Iterable[str]) -> str:
    first = ", ".join(part for part in one if part not in other)
    second = ", ".join(part for part in other if part not in one)
    return (
        "; ".join(
            f"only the {which} has {parts}"
            for which, parts in (("first", first), ("second", second))
            if parts
        )
        or "the order is another"
    )


def _fuller(one: Run, other: Run, method: str) -> Run:
    """Of two runs with the same method, the one that has more of its results."""
    first, second = _scores(one, method), _scores(other, method)
    if any(first[cell] != second[cell] for cell in first.keys() & second.keys()):
        raise InputError(
            f"Cannot merge the runs {one.folder} and {other.folder}: both have a method "
            f"{method!r}, with different scores. Run one under another label, as in Label=method."
        )
    return other if len(second) > len(first) else one


def _scores(run: Run, method: str) -> Mapping[tuple[str, str], str]:
    """Values as text, so that NaN equals NaN."""
    rows = run.scores[run.scores["method"] == method]
    return {(row.pair, row.metric): repr(row.value) for row in rows.itertuples()}

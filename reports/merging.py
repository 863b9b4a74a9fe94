"""Join runs on one dataset, if their numbers can be compared."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fusionmetrics._support.names import distinct_names, name_list, pair_list
from fusionmetrics.benchmark.storage.run_folder import MethodInfo, Run
from fusionmetrics.errors import InputError
from fusionmetrics.reports.declarations import built_in_method

_RELEASE = "fusionmetrics:"  # the part of a signature that has no bearing on the numbers
# One image may score this differently on another machine or in another release.
_SAME_SCORE: dict[str, Any] = {"rtol": 1e-6, "atol": 1e-9, "equal_nan": True}


def merge_by_dataset(runs: Iterable[Run]) -> list[Run]:
    """One run for each dataset, under a name of its own.

    Runs are on one dataset if its content is the same, or the place that it was read from.
    """
    datasets: list[list[Run]] = []
    for run in runs:
        for same in datasets:
            if any(run.fingerprint == it.fingerprint or _place(run) == _place(it) for it in same):
                same.append(run)
                break
        else:
            datasets.append([run])
    merged = [merge_runs(same) for same in datasets]
    return list(map(_renamed, merged, _dataset_names(merged)))


def merge_runs(runs: Sequence[Run]) -> Run:
    """All the methods of `runs` as one run, held in memory. A repeated method counts once."""
    first = runs[0]
    if len(runs) == 1:
        return first
    owners: dict[str, Run] = {}
    for run in runs:
        _refuse(first, run, _data_difference(first, run) or _scoring_difference(first, run))
        for name in run.methods:
            owners[name] = _fuller(owners[name], run, name) if name in owners else run

    def rows(table: str) -> pd.DataFrame:
        frames = []
        for run in dict.fromkeys(runs):
            frame, own = getattr(run, table), [name for name in owners if owners[name] is run]
            frames.append(frame[frame["method"].isin(own)])
        return pd.concat(frames, ignore_index=True).assign(dataset=first.dataset)

    return replace(
        first,
        signature=_merged_signature(runs),
        methods={
            name: replace(run.methods[name], folder=str(run.folder / run.methods[name].folder))
            for name, run in owners.items()
        },
        failures=[f for name, run in owners.items() for f in run.failures if f.method == name],
        notes=list(dict.fromkeys(note for run in runs for note in run.notes)),
        scores=rows("scores"),
        times=rows("times"),
    )


def _place(run: Run) -> str:
    """The dataset's folder or manifest, or the name of a built-in one."""
    place = Path(run.options.get("dataset", run.dataset))
    return str(place.resolve() if place.is_absolute() else place)


def _dataset_names(runs: Sequence[Run]) -> list[str]:
    """Datasets that share a name, such as `test`, are told apart by the folders above them."""
    names = [run.dataset for run in runs]
    places = list(map(_place, runs))
    for longer in (distinct_names(places), places):
        uses = Counter(names)
        names = [new if uses[name] > 1 else name for name, new in zip(names, longer, strict=True)]
    return names


def _renamed(run: Run, name: str) -> Run:
    if name == run.dataset:
        return run
    scores, times = (table.assign(dataset=name) for table in (run.scores, run.times))
    return replace(run, dataset=name, scores=scores, times=times)


def _refuse(one: Run, other: Run, difference: str) -> None:
    if difference:
        raise InputError(f"Cannot merge the runs {one.folder} and {other.folder}: {difference}")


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
    remedy = "Run both with the same --profile, --metrics and --data-range."
    if one.metrics.keys() != other.metrics.keys():
        return f"their metrics differ: {_only_in_each(one.metrics, other.metrics)}. {remedy}"
    for field in ("revision", "direction"):
        changes = [
            f"{key} ({first} and {second})"
            for key, metric in one.metrics.items()
            if (first := getattr(metric, field)) != (second := getattr(other.metrics[key], field))
        ]
        if changes:
            return (
                f"the {field} of {name_list(changes)} changed between them. Give the older run's "
                "command again."
            )
    if conventions := _only_in_each(_conventions(one), _conventions(other)):
        return f"their signatures differ: {conventions}. {remedy}"
    return ""


def _conventions(run: Run) -> list[str]:
    """The parts of the signature that must agree. The metrics are compared by their revisions."""
    parts = run.signature.split("|")
    return [part for part in parts if not part.startswith((_RELEASE, "metrics:"))]


def _merged_signature(runs: Sequence[Run]) -> str:
    """That of the first run, naming every release that made some of the scores."""
    parts = (part for run in runs for part in run.signature.split("|"))
    releases = sorted({part.removeprefix(_RELEASE) for part in parts if part.startswith(_RELEASE)})
    return "|".join(
        _RELEASE + ",".join(releases) if part.startswith(_RELEASE) else part
        for part in runs[0].signature.split("|")
    )


def _only_in_each(one: Collection[str], other: Collection[str]) -> str:
    return "; ".join(
        f"only the {which} has {', '.join(parts)}"
        for which, own, rest in (("first", one, other), ("second", other, one))
        if (parts := [part for part in own if part not in rest])
    )


def _fuller(one: Run, other: Run, name: str) -> Run:
    """Of two runs with the same method, the one that has more of its results."""
    first, second = _scores(one, name), _scores(other, name)
    infos = [run.methods[name] for run in (one, other)]
    settings, other_settings = map(_built_in_settings, infos)
    remedy = "Run one under another label, as in Label=method"
    if settings and settings == other_settings:
        # The revision decides, as another machine may round a few pixels the other way.
        revisions = [str(info.origin["revision"]) for info in infos]
        if len(set(revisions)) > 1:
            change = f"the revision of the method {name!r} changed ({' and '.join(revisions)})"
            _refuse(one, other, f"{change}. {remedy}, or give the older run's command again.")
    elif not np.allclose(*first.align(second, join="inner"), **_SAME_SCORE):
        _refuse(one, other, f"both have a method {name!r}, with different scores. {remedy}.")
    return other if len(second) > len(first) else one


def _built_in_settings(info: MethodInfo) -> dict[str, Any]:
    """What decides a built-in method's results, its revision aside. Empty for any other row."""
    method = built_in_method(info)
    if method is None:
        return {}
    # An option that a later release adds has the default that gives the earlier results.
    defaults = {name: option.default for name, option in method.options.items()}
    return {
        "id": method.id,
        "options": defaults | info.options,
        "weights": info.origin.get("weights"),
    }


def _scores(run: Run, method: str) -> pd.Series:
    return run.scores[run.scores["method"] == method].set_index(["pair", "metric"])["value"]

"""Runs on one dataset as one run, held in memory."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from fusionmetrics.benchmark.storage.run_folder import Run, fingerprint_of
from fusionmetrics.reports.declarations import built_in_dataset
from fusionmetrics.reports.merging import shared
from fusionmetrics.reports.merging.rows import moved_row
from fusionmetrics.reports.merging.same_row import check_same_row


def joined(given: Sequence[Run], common_pairs: bool) -> Run:
    """All rows, on the metrics and pairs that their runs share. A repeated row counts once."""
    first = given[0]
    if len(given) == 1:
        return first
    for run in given:
        shared.check_conventions(first, run)
    runs = [run for run in given if not any(_supersedes(other, run) for other in given)]
    pairs = shared.checked_pairs(runs, common_pairs)
    metrics = shared.checked_metrics(runs, pairs)
    _check_labels(given)
    shared.warn_of_lacking_metrics(runs)
    owners = _owners([_narrowed(run, pairs, metrics) for run in runs])

    def rows(table: str) -> pd.DataFrame:
        frames = []
        for run in dict.fromkeys(owners.values()):
            frame, own = getattr(run, table), [name for name in owners if owners[name] is run]
            frames.append(frame[frame["method"].isin(own)])
        return pd.concat(frames, ignore_index=True).assign(dataset=first.dataset)

    base = max(runs, key=_knows_the_dataset)
    kept = {pair: base.pairs[pair] for pair in pairs}
    notes = [note for run in runs for note in run.notes]
    return replace(
        base,
        folder=first.folder,
        dataset=first.dataset,
        fingerprint=base.fingerprint if len(kept) == len(base.pairs) else fingerprint_of(kept),
        signature=_signature(runs, metrics),
        methods={label: moved_row(run, label) for label, run in owners.items()},
        metrics={key: base.metrics[key] for key in metrics},
        pairs=kept,
        failures=[f for label, run in owners.items() for f in run.failures if f.method == label],
        notes=[*shared.left_out_notes(given, runs), *dict.fromkeys(notes)],
        date=max(run.date for run in runs),
        scores=rows("scores"),
        times=rows("times"),
    )


def _supersedes(one: Run, other: Run) -> bool:
    """Whether it has all that the other has, and more pairs or metrics. The other adds nothing."""
    size, other_size = (len(run.pairs) * len(run.metrics) for run in (one, other))
    if size <= other_size or one.failures or other.methods.keys() - one.methods.keys():
        return False
    pairs = shared.shared_pairs([other, one])
    return len(pairs) * len(shared.shared_metrics([other, one], pairs)) == other_size


def _check_labels(runs: Sequence[Run]) -> None:
    holders = defaultdict(list)
    for run in runs:
        for label in run.methods:
            holders[label].append(run)
    for label, same in holders.items():
        fullest = max(same, key=lambda run: len(run.pairs) - len(run.failures))
        for run in same:
            if run is not fullest:
                check_same_row(fullest, run, label)


def _narrowed(run: Run, pairs: list[str], metrics: list[str]) -> Run:
    scores, times = run.scores, run.times
    return replace(
        run,
        failures=[failure for failure in run.failures if failure.pair in pairs],
        scores=scores[scores["pair"].isin(pairs) & scores["metric"].isin(metrics)],
        times=times[times["pair"].isin(pairs)],
    )


def _owners(runs: Sequence[Run]) -> dict[str, Run]:
    """For each label, the first of the runs that have the most of its results."""
    counts = {run: run.scores["method"].value_counts() for run in runs}
    return {
        label: max((r for r in runs if label in r.methods), key=lambda r: counts[r].get(label, 0))
        for label in dict.fromkeys(label for run in runs for label in run.methods)
    }


def _knows_the_dataset(run: Run) -> tuple[bool, bool, str]:
    """A dataset may have moved since an old run. More is better for finding its sources."""
    place = run.options.get("dataset", "")
    return built_in_dataset(run) is not None, bool(place) and Path(place).exists(), run.date


def _signature(runs: Sequence[Run], metrics: list[str]) -> str:
    """Of the shared metrics, naming every release that made some of the scores."""
    parts = runs[0].signed
    if any(run.signed.get("profile") != parts.get("profile") for run in runs):
        parts["profile"] = "custom"
    if "metrics" in parts:  # A user's metric stands there as NAME@REVISION.
        listed = parts["metrics"].split(",")
        kept = [name for name in listed if name.partition("@")[0] in metrics]
        parts["metrics"] = ",".join(kept)
        if kept != listed:
            parts["profile"] = "custom"
    if releases := {run.signed.get("fusionmetrics", "") for run in runs} - {""}:
        parts["fusionmetrics"] = ",".join(sorted(releases))
    return "|".join(f"{name}:{value}" for name, value in parts.items())

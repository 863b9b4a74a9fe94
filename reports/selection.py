"""From the runs and choices that a user gives to one ranking for each dataset."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from fusionmetrics._support.names import look_up
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.benchmark.storage.run_folder import Run, load_run
from fusionmetrics.errors import InputError
from fusionmetrics.reports.merging import merge_by_dataset

_OneRun: TypeAlias = "Run | Ranking | str | os.PathLike[str]"
#: A run, its folder or what `compare` returns, or several of them.
Runs: TypeAlias = "_OneRun | Iterable[_OneRun]"

_MAX_DIGITS = 12


def compare(runs: Runs, **choices: Any) -> Ranking:
    """Merge runs on one dataset, for the tables and figures. `choices`: see `compare_datasets`."""
    rankings = compare_datasets(runs, **choices)
    if len(rankings) > 1:
        names = " and ".join(ranking.run.dataset for ranking in rankings)
        raise InputError(
            f"These runs are on different datasets ({names}), so they cannot be merged. "
            "Pass the runs of one, or set them side by side with datasets_table."
        )
    return rankings[0]


def compare_datasets(
    runs: Runs,
    *,
    methods: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    controls: bool = True,
    common_pairs: bool = False,
    digits: int | None = None,
    seed: int = 0,
) -> list[Ranking]:
    """One ranking for each dataset among `runs`.

    `methods` and `metrics` keep only those; the controls stay unless `controls` is false.
    `common_pairs` ranks all methods on the pairs that they share, `digits` sets the decimals,
    and `seed` seeds the bootstrap.
    """
    given = [runs] if isinstance(runs, Run | Ranking | str | os.PathLike) else list(runs)
    if not given:
        raise InputError("There is no run to report on. Give the --out folder of a run.")
    if digits is not None and not 0 <= digits <= _MAX_DIGITS:
        raise InputError(f"Cannot print {digits} decimals. Choose from 0 to {_MAX_DIGITS}.")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Choose 0 or more.")
    ready = [run for run in given if isinstance(run, Ranking)]
    if ready:
        chosen = methods or metrics or not controls or common_pairs or digits is not None or seed
        if chosen or len(ready) < len(given):
            raise InputError(
                "What compare returns is final. Give the runs themselves, with all choices."
            )
        return ready
    merged = merge_by_dataset(
        run if isinstance(run, Run) else load_run(run)
        for run in given
        if not isinstance(run, Ranking)
    )
    names = list(dict.fromkeys(name for run in merged for name in run.methods))
    kept = [find_method(name, *merged) for name in as_list(methods)] or names
    keys = [find_metric(name, *merged) for name in as_list(metrics)]
    real = [name for run in merged for name, info in run.methods.items() if not info.control]
    return [
        Ranking(
            _narrowed(run, kept, keys, controls),
            all_methods=real,
            seed=seed,
            common_pairs=common_pairs,
            digits=digits,
        )
        for run in merged
    ]


def as_list(names: Iterable[str] | None) -> list[str]:
    """Names without repeats. One name may come by itself."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))


def _narrowed(run: Run, methods: list[str], metrics: list[str], controls: bool) -> Run:
    if all(name in methods for name in run.methods) and not metrics and controls:
        return run
    kept = {
        name: info
        for name, info in run.methods.items()
        if (controls if info.control else name in methods)
    }
    return replace(
        run,
        methods=kept,
        metrics={key: run.metrics[key] for key in metrics or run.metrics if key in run.metrics},
        failures=[failure for failure in run.failures if failure.method in kept],
    )


def find_method(name: str, *runs: Run) -> str:
    """A method of the runs, however its label is spelled."""
    return look_up(name, {known: known for run in runs for known in run.methods}, "method")


def find_metric(name: str, *runs: Run) -> str:
    """A metric of the runs by its key, or without its variant if they hold only one."""
    keys = list(dict.fromkeys(key for run in runs for key in run.metrics))
    ids = [key.partition(":")[0] for key in keys]
    short = {id_: key for id_, key in zip(ids, keys, strict=True) if ids.count(id_) == 1}
    return look_up(name, short | {key: key for key in keys}, "metric")

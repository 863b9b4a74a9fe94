"""What every table and figure is made from: the merged runs on one dataset, and the choices."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fusionmetrics._support.hashes import content_digest, digest
from fusionmetrics._support.names import look_up
from fusionmetrics.benchmark.ranking import Standings
from fusionmetrics.benchmark.storage.run_folder import Run, load_run
from fusionmetrics.errors import InputError
from fusionmetrics.reports.merging import merge_by_dataset
from fusionmetrics.version import VERSION

_OneRun: TypeAlias = "Run | Comparison | str | os.PathLike[str]"
#: A run, its folder or a comparison, or several of them.
Runs: TypeAlias = "_OneRun | Iterable[_OneRun]"

_MAX_DIGITS = 12


class Comparison(Standings):
    """Standings as pandas tables, with the seed of their statistics and the report's methods."""

    def __init__(self, run: Run, all_methods: Sequence[str], seed: int, **choices: Any) -> None:
        super().__init__(run, **choices)
        self._choices = choices
        self.all_methods = all_methods
        self.seed = seed
        self.groups = pd.Series(run.groups, dtype=object)
        #: For each metric, pairs × methods, without the pairs that do not count for it.
        self.values = {key: self.all_values(key)[self.counted[key]] for key in self.metrics}
        self.means = pd.DataFrame(self.mean_of, list(run.methods), dtype=float)
        self.ranks = pd.DataFrame(self.rank_of, self.ranked, dtype=float)
        self.mean_rank = pd.Series(self.mean_rank_of, self.ranked, dtype=float)

    def all_values(self, key: str) -> pd.DataFrame:
        """Pairs × methods of a metric, whether they count or not."""
        values = self.cube[self.metrics.index(key)]
        return pd.DataFrame(values, list(self.run.pairs), list(self.run.methods))

    def printed_merits(self, key: str) -> pd.Series:
        """Each method's mean as a table prints it, turned so that more is better."""
        return pd.Series(self.merit_of[key], list(self.run.methods), dtype=float)

    def digest(self) -> str:
        """A hash of all that a figure of the scores depends on."""
        files = [content_digest(content) for content in self.run.files().values()]
        return digest(VERSION, files, self.all_methods, self.seed, self._choices)

    def method(self, name: str) -> str:
        return _find(name, self.run.methods, "method")

    def metric(self, name: str) -> str:
        return _find_metric(name, [self.run])

    def group_merits(self, key: str | None) -> pd.DataFrame:
        """Groups × ranked methods, more being better: what the tests compare.

        Pairs of one group are not independent, so each group gives one mean. With no metric, that
        is of a method's rank on each metric, negated.
        """
        if key is None:
            ranks = [
                merits.reindex(columns=self.ranked).rank(
                    axis=1, ascending=False, na_option="bottom"
                )
                for merits in map(self.group_merits, self.ranks.columns)
            ]
            return -pd.concat(ranks).groupby(level=0).mean() if ranks else pd.DataFrame()
        merits = self.merit(key, self.values[key][self.comparable(key)])
        return merits.groupby(self.groups[merits.index]).mean()

    def seconds(self) -> pd.Series:
        """Each timed method's median time for a pair, over the pairs that count."""
        times = self.run.times
        times = times[times["pair"].isin(self.pairs) & np.isfinite(times["seconds"])]
        return times.groupby("method")["seconds"].median().reindex(list(self.run.methods)).dropna()


def compare(runs: Runs, **choices: Any) -> Comparison:
    """Merge runs on one dataset, for the tables and figures. `choices`: see `compare_datasets`."""
    comparisons = compare_datasets(runs, **choices)
    if len(comparisons) > 1:
        names = " and ".join(comparison.run.dataset for comparison in comparisons)
        raise InputError(
            f"These runs are on different datasets ({names}), so they cannot be merged. "
            "Pass the runs of one, or set them side by side with datasets_table."
        )
    return comparisons[0]


def compare_datasets(
    runs: Runs,
    *,
    methods: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    controls: bool = True,
    common_pairs: bool = False,
    digits: int | None = None,
    seed: int = 0,
) -> list[Comparison]:
    """One comparison for each dataset among `runs`.

    `methods` and `metrics` keep only those; the controls stay unless `controls` is false.
    `common_pairs` ranks all methods on the pairs that they share, `digits` sets the decimals,
    and `seed` seeds the bootstrap.
    """
    given = [runs] if isinstance(runs, Run | Comparison | str | os.PathLike) else list(runs)
    if not given:
        raise InputError("There is no run to report on. Give the --out folder of a run.")
    if digits is not None and not 0 <= digits <= _MAX_DIGITS:
        raise InputError(f"Cannot print {digits} decimals. Choose from 0 to {_MAX_DIGITS}.")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Choose 0 or more.")
    ready = [run for run in given if isinstance(run, Comparison)]
    if ready:
        chosen = methods or metrics or not controls or common_pairs or digits is not None or seed
        if chosen or len(ready) < len(given):
            raise InputError("A comparison is final. Give the runs themselves, with all choices.")
        return ready
    merged = merge_by_dataset(
        run if isinstance(run, Run) else load_run(run)
        for run in given
        if not isinstance(run, Comparison)
    )
    names = list(dict.fromkeys(name for run in merged for name in run.methods))
    kept = [_find(name, names, "method") for name in as_list(methods)] or names
    keys = [_find_metric(name, merged) for name in as_list(metrics)]
    real = [name for run in merged for name, info in run.methods.items() if not info.control]
    return [
        Comparison(
            _narrowed(run, kept, keys, controls),
            real,
            seed,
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


def _find(name: str, names: Iterable[str], kind: str) -> str:
    return look_up(name, {known: known for known in names}, kind)


def _find_metric(name: str, runs: Sequence[Run]) -> str:
    """A metric of the runs by its key, or without its variant if they hold only one."""
    keys = list(dict.fromkeys(key for run in runs for key in run.metrics))
    ids = [key.partition(":")[0] for key in keys]
    short = {id_: key for id_, key in zip(ids, keys, strict=True) if ids.count(id_) == 1}
    return look_up(name, short | {key: key for key in keys}, "metric")

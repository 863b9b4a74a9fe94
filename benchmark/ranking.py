"""Who may be ranked with whom, over which pairs, and with what means and ranks.

Every table, test and figure starts from here, so all of them leave out the same things and say so.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fusionmetrics._support.names import name_list, pair_list
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.catalogue import ARROWS
from fusionmetrics.errors import InputError

_REASONS_SHOWN = 3


class Ranking:
    """The means and ranks of the methods on one dataset.

    A method that lacks a result which the others have is `incomplete`, and takes no rank. With
    `common_pairs`, or when no method is complete, all are compared on the pairs that they share.
    Ranks compare the means as printed, with `digits` decimals.

    Two arguments serve a report: the `seed` of its bootstrap, and `all_methods`, those of all
    its datasets, among which each method keeps one colour.

    Attributes:
        scores: Every score, with a row for each metric and pair and a column for each method.
        pairs: The pairs that every ranked method has a result for.
        pair_counts: How many of them each method has a result for.
        means: Methods × metrics.
        merits: The means as printed, turned so that more is better. NaN where a mean is not over
            all the pairs that count, and so cannot be compared.
        ranks: Ranked methods × the metrics that rank anyone. 1 is best, and ties share the mean
            of their ranks.
        notes: What was left out, and why.
    """

    def __init__(
        self,
        run: Run,
        *,
        common_pairs: bool = False,
        digits: int | None = None,
        seed: int = 0,
        all_methods: Sequence[str] = (),
    ) -> None:
        self.run, self.seed = run, seed
        self.notes: list[str] = []
        self.metrics = list(run.metrics)
        self.groups = pd.Series(run.groups, dtype=object)
        self.scores, self._has_result = _pivoted(run)

        self.controls = [name for name, info in run.methods.items() if info.control]
        methods = [name for name in run.methods if name not in self.controls]
        self.all_methods = list(all_methods) or methods
        self.pairs = self._choose_pairs(common_pairs)
        self.pair_counts = self._has_result.loc[self.pairs].sum()
        self.ranked = [name for name in methods if self.is_complete(name)]
        self.incomplete = [name for name in methods if name not in self.ranked]
        self._note_missing_results()

        self._values = {key: self._counted_values(key) for key in self.metrics}
        self.means = self._by_metric(self._means)
        self.digits = {
            k: _decimals(self.means[k]) if digits is None else digits for k in self.means
        }
        self.merits = self._by_metric(self._merits)

        merits = self.merits.loc[self.ranked].dropna(axis="columns", how="all")
        ranks = merits.rank(ascending=False, na_option="bottom")
        self.mean_rank = ranks.mean(axis="columns").astype(float).sort_values(kind="stable")
        self.ranked = list(self.mean_rank.index)
        self.ranks = ranks.loc[self.ranked]

    def all_values(self, key: str) -> pd.DataFrame:
        """Pairs × methods of a metric, whether the pairs count or not."""
        return self.scores.loc[key]

    def values(self, key: str) -> pd.DataFrame:
        """Pairs × methods of a metric, without the pairs that do not count for it."""
        return self._values[key]

    def seconds(self) -> pd.Series:
        """Each timed method's median time for a pair, over the pairs that count."""
        times = self.run.times
        times = times[times["pair"].isin(self.pairs) & np.isfinite(times["seconds"])]
        return times.groupby("method")["seconds"].median().reindex(list(self.run.methods)).dropna()

    def head(self, key: str) -> str:
        """A metric's label with its arrow."""
        metric = self.run.metrics[key]
        return f"{metric.label} {ARROWS[metric.direction]}"

    def merit(self, key: str, values: Any) -> Any:
        """Turn a value of a metric, or an array of them, so that more is better."""
        direction = self.run.metrics[key].direction
        if direction == "zero":
            return -abs(values)
        return values if direction == "higher" else -values

    def is_complete(self, method: str) -> bool:
        return 0 < self.pair_counts[method] == len(self.pairs)

    def comparable(self, key: str, methods: Iterable[str] | None = None) -> list[str]:
        """Those of `methods` (by default the ranked) with a value on every pair that counts."""
        with_merit = set(self.merits[key].dropna().index)
        return [n for n in (self.ranked if methods is None else methods) if n in with_merit]

    def winning_controls(self, key: str) -> list[str]:
        """The controls that beat every ranked method on a metric."""
        merits = self.merits[key]
        best = max((merits[name] for name in self.comparable(key)), default=math.inf)
        return [name for name in self.controls if merits[name] > best]

    def _choose_pairs(self, common: bool) -> list[str]:
        has_result = self._has_result.loc[:, self._has_result.any()]
        if methods := [name for name in has_result if name not in self.controls]:
            has_result = has_result[methods]
        some = has_result.any(axis="columns")
        shared = some & has_result.all(axis="columns")
        if some.any() and not some.all():
            self.notes.append(f"Left out, as no method has a result: {pair_list(_true(~some))}.")
        nobody_complete = not has_result[some].all().any()
        if (common or nobody_complete) and shared.any() and (lost := _true(some & ~shared)):
            self.notes.append(
                f"Left out of every row, as some method has no result: {pair_list(lost)}."
            )
            return _true(shared)
        return _true(some)

    def _note_missing_results(self) -> None:
        failed: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for failure in self.run.failures:
            failed[failure.method][failure.reason.rstrip(". \n")].append(failure.pair)
        for name, has_result in self._has_result.items():
            reasons = list(failed[name].items())
            for reason, pairs in reasons[:_REASONS_SHOWN]:
                self.notes.append(f"{name} failed on {pair_list(pairs)}: {reason}.")
            if others := [pair for _, pairs in reasons[_REASONS_SHOWN:] for pair in pairs]:
                self.notes.append(f"{name} failed for other reasons on {pair_list(others)}.")
            explained = {pair for _, pairs in reasons for pair in pairs}
            if missing := [pair for pair in _true(~has_result) if pair not in explained]:
                self.notes.append(f"{name} has no result for {pair_list(missing)}.")
        if self.pair_counts[self.incomplete].any():
            self.notes.append(
                "An incomplete row holds means over its own pairs, so it takes no rank. To rank it "
                "on the pairs that all methods have, use fusionmetrics report --common-pairs."
            )

    def _counted_values(self, key: str) -> pd.DataFrame:
        """A pair on which a ranked method's value is undefined counts for no method."""
        values = self.all_values(key)
        if len(self.pairs) < len(values):
            values = values.loc[self.pairs]
        judges = self.ranked or _true(self.pair_counts > 0)
        # A method that is never defined gets n/a, at no cost to the others.
        undefined = self._undefined(values)[judges] & values[judges].notna().any()
        dropped, culprits = undefined.any(axis="columns"), _true(undefined.any())
        if not culprits or dropped.all():
            return values
        who = "" if len(culprits) == len(judges) > 1 else f" for {name_list(culprits)}"
        self.notes.append(
            f"{self.run.metrics[key].label} is undefined{who} on {pair_list(_true(dropped))}; "
            f"every row holds its mean over the other {(~dropped).sum()}."
        )
        return values[~dropped]

    def _undefined(self, values: pd.DataFrame) -> pd.DataFrame:
        """Where there is a result, but its score is NaN."""
        return values.isna() & self._has_result.reindex(values.index)

    def _means(self, key: str) -> pd.Series:
        values = self.values(key)
        with np.errstate(invalid="ignore"):  # ∞ − ∞
            return values.mean().mask(self._undefined(values).any())

    def _merits(self, key: str) -> pd.Series:
        has_result = self._has_result.reindex(self.values(key).index)
        means, label = self.means[key], self.run.metrics[key].label
        # Python's round agrees with printing; that of pandas does not always.
        printed = means.map(partial(round, ndigits=self.digits[key]))
        merits = self.merit(key, printed).where(has_result.all())
        undefined = _true(means.isna() & has_result.any())
        if undefined and means.isna().all():
            self.notes.append(f"{label} is undefined (NaN) on these pairs, and ranks nobody.")
        elif undefined:
            last = set(undefined) & set(self.ranked) and merits[self.ranked].notna().any()
            self.notes.append(
                f"{label} is undefined (NaN) for {name_list(undefined)} on some or all pairs, "
                f"so there is no mean.{' That ranks last.' if last else ''}"
            )
        return merits

    def _by_metric(self, column: Callable[[str], pd.Series]) -> pd.DataFrame:
        columns = {key: column(key) for key in self.metrics}
        return pd.DataFrame(columns, list(self.run.methods), dtype=float)


def _pivoted(run: Run) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scores as (metric, pair) × methods, and as pairs × methods whether there are any."""
    scores = run.scores.set_index(["metric", "pair", "method"])["value"]
    try:
        wide = scores.unstack()
    except ValueError as error:
        metric, pair, method = scores.index[scores.index.duplicated()][0]
        raise InputError(
            f"The scores.csv in {run.folder} has {metric} twice for {method} on pair {pair}. "
            "Give the run's command again, with --force, to mend it."
        ) from error
    pairs, methods = list(run.pairs), list(run.methods)
    rows = pd.MultiIndex.from_product([list(run.metrics), pairs])
    counts = scores.groupby(level=["pair", "method"]).size().unstack()
    return wide.reindex(rows, columns=methods), counts.reindex(pairs, columns=methods).notna()


def _true(flags: pd.Series) -> list[str]:
    """The names at which `flags` is true."""
    return flags.index[flags.to_numpy(bool)].tolist()


def _decimals(means: pd.Series) -> int:
    """Four, as the field prints them; two from 100 up."""
    sizes = means[np.isfinite(means)].abs()
    return 2 if len(sizes) and sizes.median() >= 100 else 4

"""Who may be ranked with whom, over which pairs, and with what means and ranks.

Every table, test and figure starts from here, so all of them leave out the same things and say so.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fusionmetrics import catalogue
from fusionmetrics._support.names import pair_list
from fusionmetrics.benchmark.presentation import Presentation
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.catalogue import ARROWS
from fusionmetrics.errors import InputError

EXTENDED = "the form for more than two sources is fusionmetrics' own extension."
_REASONS_SHOWN = 3
_FURTHER_DECIMALS = 3  # that may be added to tell two rows apart


class ReportedRow(NamedTuple):
    """Means that are quoted from a paper, and the decimals that each was printed with."""

    means: Mapping[str, float]
    digits: Mapping[str, int]
    source: str = ""


class Ranking:
    """The means and ranks of the methods on one dataset.

    A method that lacks a result which the others have is `incomplete`, and takes no rank. With
    `common_pairs`, or when no method is complete, all are compared on the pairs that they share.
    Ranks compare the means as printed. `digits` sets the decimals of a metric; for the others
    there are as many as tell the rows apart.

    The other arguments serve a report: the `seed` of its bootstrap; `all_methods`, those of all
    its datasets, among which each method keeps one colour; the `reported` rows, which are ranked
    with the rest but have no per-pair values; and `repeats`, which gives the scores of each run
    behind a method that is a mean of several.

    Attributes:
        scores: Every score, with a row for each metric and pair and a column for each method.
        pairs: The pairs that every ranked method has a result for.
        pair_counts: How many of them each method has a result for.
        ranked: The methods that were run and take a rank, best first.
        means: Methods and reported rows × metrics.
        merits: The means as printed, turned so that more is better. NaN where a mean is not over
            all the pairs that count, and so cannot be compared.
        ranks: Ranked and reported rows × the metrics that rank anyone. 1 is best, and ties share
            the mean of their ranks. A reported row that lacks one of these metrics is not here.
        caveats: What was left out of every row, and why.
        gaps: For each method, what it lacks and why.
    """

    def __init__(
        self,
        run: Run,
        *,
        common_pairs: bool = False,
        digits: Mapping[str, int] | None = None,
        seed: int = 0,
        all_methods: Sequence[str] = (),
        reported: Mapping[str, ReportedRow] | None = None,
        repeats: Mapping[str, pd.DataFrame] | None = None,
        presentation: Presentation | None = None,
    ) -> None:
        self.run, self.seed = run, seed
        self.reported, self._repeat_scores = dict(reported or {}), dict(repeats or {})
        self.repeats = {name: list(runs.columns) for name, runs in self._repeat_scores.items()}
        self.presentation = shown = presentation or Presentation()
        self.title = shown.title or run.dataset
        self.ours, self.source_names = shown.ours, list(shown.source_names)
        self.pair_word = "stack" if len(self.source_names) > 2 else "pair"
        self.caveats: list[str] = []
        self.gaps: dict[str, list[str]] = {name: [] for name in run.methods}
        self.metrics = list(run.metrics)
        self.groups = pd.Series(run.groups, dtype=object)
        self.scores, self._has_result = pivoted(run)

        self.controls = [name for name, info in run.methods.items() if info.control]
        methods = [name for name in run.methods if name not in self.controls]
        self.all_methods = list(all_methods) or methods
        self.pairs = self._choose_pairs(common_pairs)
        self.pair_counts = self._has_result.loc[self.pairs].sum()
        self.ranked = [name for name in methods if self.is_complete(name)]
        self.incomplete = [name for name in methods if name not in self.ranked]
        self._note_missing_results()
        self._note_extensions()

        self._values = {key: self._counted_values(key) for key in self.metrics}
        self.means = self._by_metric(self._means)
        self.digits = {key: (digits or {}).get(key, self._decimals(key)) for key in self.metrics}
        self.merits = self._by_metric(self._merits)

        merits = self.merits.loc[self.ranked].dropna(axis="columns", how="all")
        quoted = self.merits.loc[list(self.reported), merits.columns].dropna()
        merits = self.merits.loc[[*self.ranked, *quoted.index], merits.columns]
        ranks = merits.rank(ascending=False, na_option="bottom")
        self.mean_rank = ranks.mean(axis="columns").astype(float).sort_values(kind="stable")
        self.ranked = [name for name in self.mean_rank.index if name not in self.reported]
        self.ranks = ranks.loc[self.mean_rank.index]

    @property
    def rows(self) -> list[str]:
        """The methods and the reported rows, in the order of the tables."""
        names = dict.fromkeys([*self.mean_rank.index, *self.reported, *self.incomplete])
        return [name for name in self.presentation.order or names if name in names]

    @property
    def notes(self) -> list[str]:
        """All that was left out, and why."""
        return [*self.caveats, *(gap for gaps in self.gaps.values() for gap in gaps)]

    def all_values(self, key: str) -> pd.DataFrame:
        """Pairs × methods of a metric, whether the pairs count or not."""
        return self.scores.loc[key]

    def values(self, key: str) -> pd.DataFrame:
        """Pairs × methods of a metric, without the pairs that do not count for it."""
        return self._values[key]

    def repeat_deviations(self, key: str) -> dict[str, float]:
        """For each method that is a mean of several runs, the standard deviation of their means."""
        pairs = self.values(key).index
        with np.errstate(invalid="ignore"):  # ∞ − ∞
            return {
                name: float(scores.loc[key].loc[pairs].dropna().mean().std())
                for name, scores in self._repeat_scores.items()
            }

    def seconds(self) -> pd.Series:
        """Each timed method's median time for a pair, over the pairs that count."""
        times = self.run.times
        times = times[times["pair"].isin(self.pairs) & np.isfinite(times["seconds"])]
        return times.groupby("method")["seconds"].median().reindex(list(self.run.methods)).dropna()

    def label(self, method: str) -> str:
        return self.presentation.labels.get(method, method)

    def metric_label(self, key: str) -> str:
        return self.presentation.metric_labels.get(key, self.run.metrics[key].label)

    def head(self, key: str) -> str:
        """A metric's label with its arrow."""
        return f"{self.metric_label(key)} {ARROWS[self.run.metrics[key].direction]}"

    def merit(self, key: str, values: Any) -> Any:
        """Turn a value of a metric, or an array of them, so that more is better."""
        direction = self.run.metrics[key].direction
        if direction == "zero":
            return -abs(values)
        return values if direction == "higher" else -values

    def is_complete(self, method: str) -> bool:
        return method in self.reported or 0 < self.pair_counts[method] == len(self.pairs)

    def comparable(self, key: str, methods: Iterable[str] | None = None) -> list[str]:
        """Those of `methods` (by default the ranked) with a value on every pair that counts."""
        with_merit = set(self.merits[key].dropna().index)
        return [n for n in (self.ranked if methods is None else methods) if n in with_merit]

    def winning_controls(self, key: str) -> list[str]:
        """The controls that beat every ranked method on a metric."""
        merits = self.merits[key]
        rivals = self.comparable(key, [*self.ranked, *self.reported])
        best = max((merits[name] for name in rivals), default=math.inf)
        return [name for name in self.controls if merits[name] > best]

    def _choose_pairs(self, common: bool) -> list[str]:
        has_result = self._has_result.loc[:, self._has_result.any()]
        if methods := [name for name in has_result if name not in self.controls]:
            has_result = has_result[methods]
        some = has_result.any(axis="columns")
        shared = some & has_result.all(axis="columns")
        if some.any() and not some.all():
            self.caveats.append(f"Left out, as no method has a result: {pair_list(_true(~some))}.")
        nobody_complete = not has_result[some].all().any()
        if (common or nobody_complete) and shared.any() and (lost := _true(some & ~shared)):
            self.caveats.append(
                f"Left out of every row, as some method has no result: {pair_list(lost)}."
            )
            return _true(shared)
        return _true(some)

    def _note_missing_results(self) -> None:
        failed: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for failure in self.run.failures:
            failed[failure.method][failure.reason.rstrip(". \n")].append(failure.pair)
        for name, has_result in self._has_result.items():
            reasons, gaps, label = list(failed[name].items()), self.gaps[name], self.label(name)
            for reason, pairs in reasons[:_REASONS_SHOWN]:
                gaps.append(f"{label} failed on {pair_list(pairs)}: {reason}.")
            if others := [pair for _, pairs in reasons[_REASONS_SHOWN:] for pair in pairs]:
                gaps.append(f"{label} failed for other reasons on {pair_list(others)}.")
            explained = {pair for _, pairs in reasons for pair in pairs}
            if missing := [pair for pair in _true(~has_result) if pair not in explained]:
                gaps.append(f"{label} has no result for {pair_list(missing)}.")

    def _note_extensions(self) -> None:
        if "sources" not in self.run.signed:  # Only the signature of stacks has this part.
            return
        declared = (c for found in catalogue.metrics().values() for c in found.conventions.values())
        extended = {convention.key for convention in declared if convention.stacks == "extension"}
        if labels := [self.metric_label(key) for key in self.metrics if key in extended]:
            self.caveats.append(f"{', '.join(labels)}: {EXTENDED}")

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
        label = self.metric_label(key)
        for name in culprits if len(culprits) < len(judges) else ():
            where = pair_list(_true(undefined[name]))
            self.gaps[name].append(f"{label} is undefined for {self.label(name)} on {where}.")
        self.caveats.append(
            f"{label} is undefined on {pair_list(_true(dropped))}; "
            f"every row holds its mean over the other {(~dropped).sum()}."
        )
        return values[~dropped]

    def _undefined(self, values: pd.DataFrame) -> pd.DataFrame:
        """Where there is a result, but its score is NaN."""
        return values.isna() & self._has_result.reindex(values.index)

    def _means(self, key: str) -> pd.Series:
        values = self.values(key)
        with np.errstate(invalid="ignore"):  # ∞ − ∞
            means = values.mean().mask(self._undefined(values).any())
        quoted = {name: row.means.get(key, math.nan) for name, row in self.reported.items()}
        return pd.Series(means.to_dict() | quoted, dtype=float)

    def _decimals(self, key: str) -> int:
        """Those that are usual or that the reported rows have, and more if more is then seen.

        That is so where two methods no longer tie, or a deviation is no longer nought.
        """
        means = self.means[key][np.isfinite(self.means[key])]
        quoted = [row.digits[key] for row in self.reported.values() if key in row.digits]
        usual = _usual_decimals(means.abs().median(), self.ours is not None)
        fewest = max(quoted, default=usual)
        own = [mean for name, mean in means.items() if name in self.ranked]
        choices = range(fewest, max(fewest, usual) + _FURTHER_DECIMALS + 1)
        deviations = list(self.repeat_deviations(key).values())

        def seen(digits: int) -> int:
            apart = len({round(mean, digits) for mean in own})
            return apart + sum(round(deviation, digits) > 0 for deviation in deviations)

        return max(choices, key=seen)

    def _merits(self, key: str) -> pd.Series:
        has_result = self._has_result.reindex(self.values(key).index)
        means, label = self.means[key], self.metric_label(key)
        # Python's round agrees with printing; that of pandas does not always.
        printed = means.map(partial(round, ndigits=self.digits[key]))
        merits = self.merit(key, printed).mask(means.index.isin(_true(~has_result.all())))
        for name, row in self.reported.items():
            # A reported 0.59 may be 0.594, so it ties with a method that has that.
            if digits := row.digits.get(key):
                level = [it for it in self.ranked if round(float(means[it]), digits) == means[name]]
                merits[name] = max(merits[level], default=merits[name])
        undefined = [name for name in _true(has_result.any()) if math.isnan(means[name])]
        if undefined and means.isna().all():
            self.caveats.append(f"{label} is undefined (NaN) on these pairs, and ranks nobody.")
            return merits
        for name in undefined:
            last = name in self.ranked and merits[self.ranked].notna().any()
            self.gaps[name].append(
                f"{label} is undefined (NaN) for {self.label(name)} on some or all pairs, "
                f"so there is no mean.{' That ranks last.' if last else ''}"
            )
        return merits

    def _by_metric(self, column: Callable[[str], pd.Series]) -> pd.DataFrame:
        columns = {key: column(key) for key in self.metrics}
        return pd.DataFrame(columns, [*self.run.methods, *self.reported], dtype=float)


def pivoted(run: Run) -> tuple[pd.DataFrame, pd.DataFrame]:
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


def _usual_decimals(size: float, for_a_paper: bool) -> int:
    """Four, as the field prints them, and two from 100 up. A paper has room for four figures."""
    if for_a_paper:
        return 4 - sum(size >= bound for bound in (1, 10, 100))
    return 2 if size >= 100 else 4

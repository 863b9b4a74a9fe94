"""Who may be ranked with whom, over which pairs, and with what means and ranks.

Every table, test and figure starts from here, so all of them leave out the same things and say so.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from fusionmetrics.benchmark.run_folder import Run
from fusionmetrics.catalogue import ARROWS

_Values = TypeVar("_Values", pd.Series, pd.DataFrame)

_NAMES_SHOWN = 6
_REASONS_SHOWN = 3


class Standings:
    """The means and ranks of one run.

    A method that lacks a result which the others have is `incomplete`, and takes no rank. With
    `common_pairs`, or when no method is complete, all are compared on the pairs that they share.
    Ranks compare the means as printed, with `digits` decimals.
    """

    def __init__(self, run: Run, *, common_pairs: bool = False, digits: int | None = None):
        self.run = run
        self.notes: list[str] = []
        self.metrics = list(run.metrics)
        #: Every score, as metrics × pairs × methods.
        self.cube, self._present = _arrange(run)
        real = [name for name, info in run.methods.items() if not info.control]
        self.controls = [name for name in run.methods if name not in real]
        #: The pairs that every ranked method has a result for.
        self.pairs = self._choose_pairs(real, common_pairs)
        self.pair_counts = self._present.loc[self.pairs].sum()
        complete = self.pair_counts.eq(len(self.pairs)) & self.pair_counts.gt(0)
        self.ranked = [name for name in real if complete[name]]
        self.incomplete = [name for name in real if not complete[name]]
        self._note_missing_results()

        #: For each metric, pairs × methods, without the pairs that do not count for it.
        self.values = {key: self._counted(key) for key in self.metrics}
        #: Methods × metrics; NaN where a value that should count is undefined.
        self.means = pd.DataFrame(
            {key: self._means(key) for key in self.metrics}, list(run.methods), dtype=float
        )
        self.digits = {
            key: _decimals(self.means[key]) if digits is None else digits for key in self.metrics
        }
        contested = [key for key in self.metrics if self.means[key][self.ranked].notna().any()]
        merits = pd.DataFrame({key: self.printed_merits(key) for key in contested}, self.ranked)
        #: Ranked methods × metrics; 1 is best, and ties share the mean of their ranks.
        self.ranks = merits.rank(ascending=False, na_option="bottom")
        self.mean_rank = self.ranks.mean(axis=1).astype(float)
        self.ranked = list(self.mean_rank.sort_values(kind="stable").index)

    def all_values(self, key: str) -> pd.DataFrame:
        """Pairs × methods of a metric, whether they count or not."""
        return pd.DataFrame(self.cube[self.metrics.index(key)], *self._present.axes)

    def head(self, key: str) -> str:
        """A metric's label with its arrow."""
        metric = self.run.metrics[key]
        return f"{metric.label} {ARROWS[metric.direction]}"

    def merit(self, key: str, values: _Values) -> _Values:
        """Turn values of a metric so that more is better."""
        direction = self.run.metrics[key].direction
        return (
            values if direction == "higher" else -(values if direction == "lower" else abs(values))
        )

    def printed_merits(self, key: str) -> pd.Series:
        """Each method's mean as a table prints it, turned so that more is better."""
        return self.merit(key, self.means[key].map(lambda x: float(f"{x:.{self.digits[key]}f}")))

    def comparable(self, key: str, methods: Iterable[str] | None = None) -> list[str]:
        """Those of `methods` (by default the ranked) with a value on every pair that counts."""
        whole = self.values[key].notna().all() & self.means[key].notna()
        return [name for name in (self.ranked if methods is None else methods) if whole[name]]

    def winning_controls(self, key: str) -> list[str]:
        """The controls that beat every ranked method on a metric."""
        merits = self.printed_merits(key)
        best = merits[self.ranked].max()
        return [name for name in self.comparable(key, self.controls) if merits[name] > best]

    def _choose_pairs(self, real: list[str], common: bool) -> list[str]:
        present = self._present.loc[:, self._present.any()]
        if any(name in present for name in real):
            present = present[[name for name in real if name in present]]
        chosen, shared = present.any(axis=1), present.all(axis=1)
        if not chosen.all():
            self.notes.append(f"Left out, as no method has a result: {_pairs(~chosen)}.")
        if (
            (common or not present[chosen].all().any())
            and (chosen & ~shared).any()
            and shared.any()
        ):
            self.notes.append(
                f"Left out of every row, as some method has no result: {_pairs(chosen & ~shared)}."
            )
            chosen = shared
        return list(chosen.index[chosen])

    def _note_missing_results(self) -> None:
        failed: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for failure in self.run.failures:
            failed[failure.method][failure.reason.rstrip(". \n")].append(failure.pair)
        for name in self.run.methods:
            reasons = list(failed[name].items())
            for reason, pairs in reasons[:_REASONS_SHOWN]:
                self.notes.append(f"{name} failed on {pair_list(pairs)}: {reason}.")
            if others := [pair for _, pairs in reasons[_REASONS_SHOWN:] for pair in pairs]:
                self.notes.append(f"{name} failed for other reasons on {pair_list(others)}.")
            missing = ~self._present[name]
            missing &= ~missing.index.isin([pair for _, pairs in reasons for pair in pairs])
            if missing.any():
                self.notes.append(f"{name} has no result for {_pairs(missing)}.")
        if self.pair_counts[self.incomplete].any():
            self.notes.append(
                "An incomplete row holds means over its own pairs, so it takes no rank. To rank it "
                "on the pairs that all methods have, use fusionmetrics report --common-pairs."
            )

    def _counted(self, key: str) -> pd.DataFrame:
        """Drop, for all methods alike, the pairs on which a ranked one has no value."""
        values = self.all_values(key).loc[self.pairs]
        judges = self.ranked or [name for name in values if self.pair_counts[name]]
        undefined = (values.isna() & self._present.loc[self.pairs])[judges]
        undefined = undefined.loc[:, ~undefined.all()]  # never defined: n/a, at no cost to others
        dropped = undefined.any(axis=1)
        if dropped.any() and not dropped.all():
            culprits = undefined.columns[undefined.any()]
            who = "" if len(culprits) == len(judges) > 1 else f" for {name_list(culprits)}"
            self.notes.append(
                f"{self.run.metrics[key].label} is undefined{who} on {_pairs(dropped)}; every row "
                f"holds its mean over the other {(~dropped).sum()}."
            )
            return values[~dropped]
        return values

    def _means(self, key: str) -> pd.Series:
        values = self.values[key]
        present = self._present.loc[values.index]
        with np.errstate(invalid="ignore"):  # ∞ − ∞, and methods without results
            means = pd.Series(
                np.where(present, values, 0).sum(axis=0) / present.sum().to_numpy(), values.columns
            )
        undefined = [name for name in values if np.isnan(means[name]) and self.pair_counts[name]]
        if undefined:
            label = self.run.metrics[key].label
            if means.isna().all():
                self.notes.append(f"{label} is undefined (NaN) on these pairs, and ranks nobody.")
            else:
                last = " That ranks last." if set(undefined) & set(self.ranked) else ""
                self.notes.append(
                    f"{label} is undefined (NaN) for {name_list(undefined)} on some or all pairs, "
                    f"so there is no mean.{last}"
                )
        return means


def _arrange(run: Run) -> tuple[np.ndarray, pd.DataFrame]:
    """The scores as metrics × pairs × methods, and as pairs × methods whether there are any."""
    metrics, pairs, methods = (pd.Index(list(x)) for x in (run.metrics, run.groups, run.methods))
    scores = run.scores
    at = np.array(
        [
            metrics.get_indexer(scores["metric"]),
            pairs.get_indexer(scores["pair"]),
            methods.get_indexer(scores["method"]),
        ]
    )
    known = (at >= 0).all(axis=0)
    cube = np.full((len(metrics), len(pairs), len(methods)), np.nan)
    cube[tuple(at[:, known])] = scores["value"].to_numpy(float)[known]
    present = np.zeros(cube.shape[1:], bool)
    present[tuple(at[1:, known])] = True
    return cube, pd.DataFrame(present, pairs, methods)


def _decimals(means: pd.Series) -> int:
    """Four, as the field prints them; two from 100 up."""
    return 2 if means[np.isfinite(means)].abs().median() >= 100 else 4


def name_list(names: Iterable[str]) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names) if more < 2 else f"{', '.join(names[:_NAMES_SHOWN])} and {more} more"


def pair_list(pairs: Sequence[str]) -> str:
    return f"pair {pairs[0]}" if len(pairs) == 1 else f"{len(pairs)} pairs ({name_list(pairs)})"


def _pairs(chosen: pd.Series) -> str:
    return pair_list(list(chosen.index[chosen]))

"""Who may be ranked with whom, over which pairs, and with what means and ranks.

Every table, test and figure starts from here, so all of them leave out the same things and say so.
Every run ends here too, which is why this does without pandas.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from statistics import fmean, median
from typing import Any

import numpy as np

from fusionmetrics._support.names import name_list, pair_list
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.catalogue import ARROWS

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
        real = np.array([not info.control for info in run.methods.values()], bool)
        chosen = self._choose_pairs(real, common_pairs)
        counts = self._present[chosen].sum(axis=0)
        complete = (counts == chosen.sum()) & (counts > 0)

        #: The pairs that every ranked method has a result for.
        self.pairs = list(compress(run.pairs, chosen))
        self.pair_counts = dict(zip(run.methods, counts.tolist(), strict=True))
        self.ranked = self._methods(real & complete)
        self.incomplete = self._methods(real & ~complete)
        self.controls = self._methods(~real)
        self._note_missing_results()

        # Each of these is by metric, and all but the first two then by method.
        self.counted: dict[str, np.ndarray] = {}
        self.digits: dict[str, int] = {}
        self.mean_of: dict[str, dict[str, float]] = {}
        #: The mean as printed, turned so that more is better; only where it is over all that count.
        self.merit_of: dict[str, dict[str, float]] = {}
        #: 1 is best, and ties share the mean of their ranks. Only metrics that rank anyone.
        self.rank_of: dict[str, dict[str, float]] = {}
        judges = real & complete if self.ranked else counts > 0
        for key, values in zip(self.metrics, self.cube, strict=True):
            self.counted[key] = self._count(key, values, chosen, judges)
            self._average(key, values, digits)
            if self.comparable(key):
                self.rank_of[key] = _ranks(self.ranked, self.merit_of[key])

        self.mean_rank_of = {
            name: fmean([ranks[name] for ranks in self.rank_of.values()] or [math.nan])
            for name in self.ranked
        }
        self.ranked.sort(key=self.mean_rank_of.__getitem__)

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

    def comparable(self, key: str, methods: Iterable[str] | None = None) -> list[str]:
        """Those of `methods` (by default the ranked) with a value on every pair that counts."""
        return [n for n in (self.ranked if methods is None else methods) if n in self.merit_of[key]]

    def winning_controls(self, key: str) -> list[str]:
        """The controls that beat every ranked method on a metric."""
        merits = self.merit_of[key]
        best = max((merits[name] for name in self.comparable(key)), default=math.inf)
        return [name for name in self.comparable(key, self.controls) if merits[name] > best]

    def _choose_pairs(self, real: np.ndarray, common: bool) -> np.ndarray:
        active = self._present.any(axis=0)
        present = self._present[:, active & real if (active & real).any() else active]
        chosen = present.sum(axis=1) > 0
        shared = chosen & present.all(axis=1)
        if chosen.any() and not chosen.all():
            self.notes.append(f"Left out, as no method has a result: {self._pairs(~chosen)}.")
        nobody_complete = not present[chosen].all(axis=0).any()
        if (common or nobody_complete) and shared.any() and (lost := chosen & ~shared).any():
            self.notes.append(
                f"Left out of every row, as some method has no result: {self._pairs(lost)}."
            )
            return shared
        return chosen

    def _note_missing_results(self) -> None:
        failed: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for failure in self.run.failures:
            failed[failure.method][failure.reason.rstrip(". \n")].append(failure.pair)
        for name, present in zip(self.run.methods, self._present.T, strict=True):
            reasons = list(failed[name].items())
            for reason, pairs in reasons[:_REASONS_SHOWN]:
                self.notes.append(f"{name} failed on {pair_list(pairs)}: {reason}.")
            if others := [pair for _, pairs in reasons[_REASONS_SHOWN:] for pair in pairs]:
                self.notes.append(f"{name} failed for other reasons on {pair_list(others)}.")
            explained = {pair for _, pairs in reasons for pair in pairs}
            if missing := [p for p in compress(self.run.pairs, ~present) if p not in explained]:
                self.notes.append(f"{name} has no result for {pair_list(missing)}.")
        if any(self.pair_counts[name] for name in self.incomplete):
            self.notes.append(
                "An incomplete row holds means over its own pairs, so it takes no rank. To rank it "
                "on the pairs that all methods have, use fusionmetrics report --common-pairs."
            )

    def _count(
        self, key: str, values: np.ndarray, chosen: np.ndarray, judges: np.ndarray
    ) -> np.ndarray:
        """The pairs that count for a metric: for all alike, those on which `judges` have values."""
        judged = self._present & judges & chosen[:, None]
        undefined = np.isnan(values) & judged
        undefined &= (judged & ~undefined).any(axis=0)  # never defined: n/a, at no cost to others
        dropped, culprits = undefined.any(axis=1), undefined.any(axis=0)
        kept = chosen & ~dropped
        if not (dropped.any() and kept.any()):
            return chosen
        everyone = culprits.sum() == judges.sum() > 1
        who = "" if everyone else f" for {name_list(self._methods(culprits))}"
        self.notes.append(
            f"{self.run.metrics[key].label} is undefined{who} on {self._pairs(dropped)}; every row "
            f"holds its mean over the other {kept.sum()}."
        )
        return kept

    def _average(self, key: str, values: np.ndarray, digits: int | None) -> None:
        present = self._present[self.counted[key]]
        with np.errstate(invalid="ignore"):  # ∞ − ∞, and methods without results
            means = np.where(present, values[self.counted[key]], 0).sum(axis=0) / present.sum(
                axis=0
            )
        self.mean_of[key] = dict(zip(self.run.methods, means.tolist(), strict=True))
        self.digits[key] = _decimals(means) if digits is None else digits
        self.merit_of[key] = {
            name: self.merit(key, round(self.mean_of[key][name], self.digits[key]))
            for name in self._methods(present.all(axis=0) & ~np.isnan(means))
        }
        label = self.run.metrics[key].label
        undefined = self._methods(np.isnan(means) & present.any(axis=0))
        if undefined and np.isnan(means).all():
            self.notes.append(f"{label} is undefined (NaN) on these pairs, and ranks nobody.")
        elif undefined:
            last = set(undefined) & set(self.ranked) and self.comparable(key)
            self.notes.append(
                f"{label} is undefined (NaN) for {name_list(undefined)} on some or all pairs, "
                f"so there is no mean.{' That ranks last.' if last else ''}"
            )

    def _methods(self, chosen: np.ndarray) -> list[str]:
        return list(compress(self.run.methods, chosen))

    def _pairs(self, chosen: np.ndarray) -> str:
        return pair_list(list(compress(self.run.pairs, chosen)))


def _arrange(run: Run) -> tuple[np.ndarray, np.ndarray]:
    """The scores as metrics × pairs × methods, and as pairs × methods whether there are any."""
    methods, pairs, metrics, values = (run.scores[c] for c in ("method", "pair", "metric", "value"))
    axes = (metrics, run.metrics), (pairs, run.pairs), (methods, run.methods)
    at = np.array([_positions(column, names) for column, names in axes], int)
    known = (at >= 0).all(axis=0)
    cube = np.full([len(names) for _, names in axes], np.nan)
    cube[tuple(at[:, known])] = np.asarray(values, float)[known]
    present = np.zeros(cube.shape[1:], bool)
    present[tuple(at[1:, known])] = True
    return cube, present


def _positions(column: Iterable[str], names: Iterable[str]) -> list[int]:
    position = {name: index for index, name in enumerate(names)}
    return [position.get(name, -1) for name in column]


def _ranks(methods: Sequence[str], merits: Mapping[str, float]) -> dict[str, float]:
    """A method without a merit comes after all that have one."""
    keys = [(name in merits, merits.get(name, 0)) for name in methods]
    return {
        name: sum(other > key for other in keys) + (keys.count(key) + 1) / 2
        for name, key in zip(methods, keys, strict=True)
    }


def _decimals(means: np.ndarray) -> int:
    """Four, as the field prints them; two from 100 up."""
    return 2 if median([*abs(means[np.isfinite(means)])] or [0]) >= 100 else 4

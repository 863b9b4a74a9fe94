"""Each method against one reference: Wilcoxon's signed-rank test, with Holm's correction."""

from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.statistics.groups import MIN_GROUPS, group_merits

_PERMUTED_UP_TO = 13


class Difference(NamedTuple):
    """A paired test's two-sided p, and which side the signed ranks favour (+1 the first)."""

    p: float
    side: int


def paired_tests(ranking: Ranking, key: str, reference: str, named: bool = True) -> pd.DataFrame:
    """Each other ranked method against `reference`: p, p_holm, and side (+1: it is the better).

    `named` says that the reference was chosen without a look at the scores.
    """
    merits = group_merits(ranking, key).dropna(axis=1)
    testable = reference in merits and len(merits) >= MIN_GROUPS
    others = [name for name in merits if name != reference] if testable else []
    results = [wilcoxon(merits[n].to_numpy(), merits[reference].to_numpy()) for n in others]
    tests = pd.DataFrame(results, others, ["p", "side"])
    return tests.assign(p_holm=holm(tests["p"], possible_tests(len(others), named)))


def possible_tests(others: int, named: bool) -> int:
    """How many tests to correct for. Any method might have led, so every two count for a leader."""
    return others if named else comb(others + 1, 2)


def wilcoxon(first: np.ndarray, second: np.ndarray) -> Difference:
    """Wilcoxon's signed-rank test on one value for each group. Equal values are dropped."""
    from scipy import stats

    differences = np.subtract(first, second, out=np.zeros(len(first)), where=first != second)
    if not differences.any():
        return Difference(1.0, 0)
    unequal = differences[differences != 0]
    side = np.sign(np.sign(unequal) @ stats.rankdata(abs(unequal)))
    # Given zeros among so few, SciPy would reach the same p by trying every permutation, slowly.
    tested = unequal if len(differences) <= _PERMUTED_UP_TO else differences
    return Difference(float(stats.wilcoxon(tested).pvalue), int(side))


def holm(p_values: ArrayLike, tests: int | None = None) -> np.ndarray:
    """Holm's step-down correction for making all these tests at once, or these among `tests`."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * ((tests or len(p)) - np.arange(len(p))))
    return np.minimum(corrected, 1)

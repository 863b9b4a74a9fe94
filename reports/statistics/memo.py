"""Several tables and figures show one statistic, which is computed once."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from fusionmetrics.benchmark.ranking import Ranking

K = TypeVar("K")
R = TypeVar("R")


def once_per_metric(statistic: Callable[[Ranking, K], R]) -> Callable[[Ranking, K], R]:
    """Unlike `functools.cache`, this does not keep a ranking and all its scores alive."""
    known: WeakKeyDictionary[Ranking, dict[K, R]] = WeakKeyDictionary()

    @wraps(statistic)
    def remembered(ranking: Ranking, key: K) -> R:
        results = known.setdefault(ranking, {})
        if key not in results:
            results[key] = statistic(ranking, key)
        return results[key]

    return remembered

"""The thread pool on which compiled kernels run."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from fusionmetrics.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_this_thread = threading.local()


def thread_count() -> int:
    """`FUSIONMETRICS_THREADS`, or else the usable cores, up to `OMP_NUM_THREADS`. 1 in the pool."""
    if getattr(_this_thread, "in_pool", False):
        return 1
    cap = os.environ.get("FUSIONMETRICS_THREADS", "").strip()
    if not cap:
        return _usable_cores()
    if not cap.isdecimal() or int(cap) < 1:
        raise InputError(f"FUSIONMETRICS_THREADS is {cap!r}. Set it to 1 or more, or unset it.")
    return int(cap)


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    # OpenMP takes a count for each level of nesting, and ignores a value that it cannot read.
    outermost = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return min(cores, int(outermost) or cores) if outermost.isdecimal() else cores


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Apply `function` to each item on the pool, keeping the order. Nested calls run inline."""
    items = list(items)
    threads = thread_count() if len(items) > 1 else 1
    if threads == 1:
        return [function(item) for item in items]
    return list(_pool(threads, os.getpid()).map(function, items))


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, since a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(
        threads, initializer=setattr, initargs=(_this_thread, "in_pool", True)
    )

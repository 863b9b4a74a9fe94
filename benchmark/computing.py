"""Working out the cells that a run folder lacks, and storing each as it finishes."""

import threading
from collections import defaultdict
from collections.abc import Callable, Container, Iterator

from fusionmetrics._support.threads import thread_count
from fusionmetrics.benchmark.plan import Plan
from fusionmetrics.benchmark.progress import progress
from fusionmetrics.benchmark.store import Entry, Store
from fusionmetrics.benchmark.workers.cluster import cluster_pool
from fusionmetrics.benchmark.workers.dispatch import dispatch, local_pool
from fusionmetrics.benchmark.workers.messages import Cell, Failed, Fused, Outcome, Task


def compute(
    plan: Plan,
    store: Store,
    stored: Container[str],
    *,
    jobs: int | None,
    timeout: float | None,
    scheduler: str | None,
) -> list[Failed]:
    """Fill the store, given the paths of the images that it has. Failures are not stored."""
    wanted, kept = _wanted(plan, store, stored)
    if not wanted:
        return []
    job = plan.job(timeout, remote=bool(scheduler))
    with progress(plan.dataset.name, sum(map(len, wanted.values())), kept) as advance:
        keeper = _Keeper(plan, store, advance)
        if scheduler:
            workers = cluster_pool(job, scheduler, jobs)
        else:
            workers = local_pool(job, jobs or thread_count(), keeper)
        with workers as pool:
            dispatch(pool, _tasks(plan, store, wanted, pool.slots()), keeper)
    return keeper.failures


def _wanted(plan: Plan, store: Store, stored: Container[str]) -> tuple[dict[str, list[Cell]], int]:
    """The unfinished cells of each pair, and the number of finished ones."""
    wanted, kept, every_metric = defaultdict(list), 0, tuple(plan.metrics)
    for pair, label, path, _ in plan.places():
        cell = Cell(label, every_metric, plan.results.get(label, {}).get(pair))
        if path in stored:
            scores = store.entry(path).scores
            lacking = tuple(name for name, key in plan.metric_keys.items() if key not in scores)
            cell = cell._replace(metrics=lacking, stored=True)
        if cell.metrics:
            wanted[pair].append(cell)
        else:
            kept += 1
    return wanted, kept


def _tasks(plan: Plan, store: Store, wanted: dict[str, list[Cell]], slots: int) -> Iterator[Task]:
    """A task for each pair, or several where there are too few pairs to keep every core busy."""

    def with_image(pair: str, cell: Cell) -> Cell:
        if not cell.stored or cell.result:
            return cell
        return cell._replace(png=(store.folder / plan.place(pair, cell.label).path).read_bytes())

    shares = max(1, slots // len(wanted))
    for pair, cells in wanted.items():
        for first in range(min(shares, len(cells))):
            share = [with_image(pair, cell) for cell in cells[first::shares]]
            yield Task(pair, *plan.sources[pair], share)


class _Keeper:
    """Takes outcomes from any thread."""

    def __init__(self, plan: Plan, store: Store, advance: Callable[[], None]) -> None:
        self.failures: list[Failed] = []
        self._plan, self._store, self._advance = plan, store, advance
        self._lock = threading.Lock()

    def __call__(self, outcome: Outcome) -> None:
        _, _, path, key = self._plan.place(outcome.pair, outcome.label)
        with self._lock:
            if isinstance(outcome, Fused):
                self._store.write(path, key, outcome.png, Entry(outcome.seconds, outcome.notes))
                return
            if isinstance(outcome, Failed):
                self.failures.append(outcome)
            else:
                keys = self._plan.metric_keys
                self._store.add_scores(path, {keys[k]: it for k, it in outcome.values.items()})
            self._advance()

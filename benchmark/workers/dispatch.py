"""Handing tasks to this machine's cores or to a Dask cluster, through `concurrent.futures`."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from fusionmetrics.benchmark.workers.crew import Crew
from fusionmetrics.benchmark.workers.messages import Job, Outcome, Task

Keep = Callable[[Outcome], None]


@dataclass(frozen=True)
class Pool:
    """A task's future holds those of its outcomes that have not been kept yet."""

    submit: Callable[[Task], Future[list[Outcome]]]
    #: How many tasks may be under way, just now.
    slots: Callable[[], int]


def dispatch(pool: Pool, tasks: Iterable[Task], keep: Keep) -> None:
    """Run the tasks, making each only when there is room for it, so that memory stays flat."""
    tasks = iter(tasks)
    running: set[Future[list[Outcome]]] = set()
    while True:
        running.update(map(pool.submit, islice(tasks, max(0, pool.slots() - len(running)))))
        if not running:
            return
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        for future in finished:
            for outcome in future.result():
                keep(outcome)


@contextmanager
def local_pool(job: Job, jobs: int, keep: Keep) -> Iterator[Pool]:
    """A thread for each worker process. It keeps every outcome at once, not at the task's end."""
    crew = Crew(job)

    def perform(task: Task) -> list[Outcome]:
        for outcome in crew.perform(task):
            keep(outcome)
        return []

    threads = ThreadPoolExecutor(jobs)
    try:
        yield Pool(lambda task: threads.submit(perform, task), lambda: jobs)
    finally:
        crew.stop()
        threads.shutdown(cancel_futures=True)

"""Handing tasks to this machine's cores or to a Dask cluster, through `concurrent.futures`."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue

from fusionmetrics.benchmark.workers.messages import Outcome, Task
from fusionmetrics.benchmark.workers.pool import WAIT_SECONDS, Pool


@dataclass(frozen=True)
class Executor:
    submit: Callable[[Task], Future[list[Outcome]]]
    #: How many there are, just now.
    workers: Callable[[], int]
    #: Outcomes that come ahead of their task's end, and so are not in its future.
    early: SimpleQueue[Outcome] | None = None
    #: A limit on the tasks that are under way.
    most: int | None = None

    def outcomes(self, tasks: Iterable[Task]) -> Iterator[Outcome]:
        """Run the tasks, making each only when there is room for it, so that memory stays flat."""
        tasks = iter(tasks)
        running: set[Future[list[Outcome]]] = set()
        while True:
            # A task waits behind each worker, which so stays busy while its results are stored.
            room = (self.most or 2 * self.workers()) - len(running)
            running.update(map(self.submit, islice(tasks, max(0, room))))
            if not running:
                return
            finished, running = wait(running, WAIT_SECONDS, FIRST_COMPLETED)
            while self.early and not self.early.empty():
                yield self.early.get()
            for future in finished:
                yield from future.result()


@contextmanager
def on_this_machine(pool: Pool, jobs: int) -> Iterator[Executor]:
    """A thread for each worker. The workers end with this."""
    early: SimpleQueue[Outcome] = SimpleQueue()

    def perform(task: Task) -> list[Outcome]:
        for outcome in pool.perform(task):
            early.put(outcome)
        return []

    threads = ThreadPoolExecutor(jobs)
    try:
        yield Executor(lambda task: threads.submit(perform, task), lambda: jobs, early)
    finally:
        pool.close()
        threads.shutdown(cancel_futures=True)

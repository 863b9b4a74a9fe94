"""Seeing a task through, whatever its methods do to the workers. Here and on a cluster."""

import signal
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace

from fusionmetrics.benchmark.workers.messages import Calling, Failed, Fused, Job, Outcome, Task
from fusionmetrics.benchmark.workers.process import Worker, WorkerDied, borrow, hand_back

# What the system sends when memory runs out, and `kill -9`. The method may be blameless.
_KILLED = -9


class Crew:
    """The workers that are busy with one job. Each thread that calls `perform` drives one."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._busy: set[Worker] = set()
        self._stopped = False

    def perform(self, task: Task) -> Iterator[Outcome]:
        """Yield outcomes as they come. A hang or crash fails one cell; a new worker goes on."""
        cells, retried = list(task.cells), None
        while cells:
            worker = borrow(self.job)
            self._busy.add(worker)
            overdue = threading.Event()
            try:
                for outcome in self._outcomes(worker, replace(task, cells=cells[:]), overdue):
                    if not isinstance(outcome, Fused):
                        del cells[0]
                    yield outcome
            except WorkerDied:
                status = worker.close()
                if self._stopped:
                    raise CancelledError from None
                if not worker.job_id and status > 0:
                    raise RuntimeError("A worker could not start; its error is above.") from None
                if overdue.is_set():
                    reason = f"timed out after {self.job.timeout:g} s"
                elif status == _KILLED and retried is not cells[0]:
                    retried = cells[0]
                    continue
                else:
                    reason = _cause_of_death(status)
                yield Failed(task.pair, cells.pop(0).label, reason)
                continue
            except BaseException:
                worker.close()
                raise
            finally:
                self._busy.discard(worker)
            hand_back(worker)

    def stop(self) -> None:
        """End all work now."""
        self._stopped = True
        for worker in list(self._busy):
            worker.kill()

    def _outcomes(self, worker: Worker, task: Task, overdue: threading.Event) -> Iterator[Outcome]:
        def expire() -> None:
            overdue.set()
            worker.kill()

        if self._stopped or not worker.accepts(self.job):
            raise WorkerDied
        worker.send(task)
        unfinished, timed = len(task.cells), False
        while unfinished:
            if timed and self.job.timeout:
                timer = threading.Timer(self.job.timeout, expire)
                timer.start()
                try:
                    message = worker.receive()
                finally:
                    timer.cancel()
                    timer.join()
                if overdue.is_set():  # The reply came just too late to save the worker.
                    raise WorkerDied
            else:
                message = worker.receive()
            timed = isinstance(message, Calling)
            if isinstance(message, Outcome):
                unfinished -= not isinstance(message, Fused)
                yield message


def _cause_of_death(status: int) -> str:
    if status == _KILLED:
        return "its worker was killed, twice; if memory ran out, lower --jobs"
    with suppress(ValueError):
        return f"its worker crashed with {signal.Signals(-status).name}"
    return f"its worker died with exit status {status}"

"""The worker processes of one job on one machine, and seeing a task through whatever they do."""

import math
import signal
import threading
import weakref
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any

from fusionmetrics.benchmark.workers.messages import (
    Calling,
    Describe,
    Description,
    Devices,
    Failed,
    Fused,
    Job,
    Outcome,
    Task,
)
from fusionmetrics.benchmark.workers.process import Worker, WorkerDied
from fusionmetrics.errors import InputError

# What the system sends when memory runs out, and `kill -9`. The method may be blameless.
_KILLED = -9
#: On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
WAIT_SECONDS = 0.2


class Pool:
    """Each thread that calls `perform` drives one worker.

    An isolated method starts with one worker. If that takes a GPU, there will be one worker for
    each GPU; if not, one for each thread.
    """

    def __init__(self, job: Job) -> None:
        self.job = job
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        # The GPU of each worker that may exist, with None for the default. Empty if any number may.
        self._gpus: list[str | None] = [None] if job.isolated else []
        self._devices_known = not job.isolated
        self._changed = threading.Condition()
        self._closed = False
        weakref.finalize(self, _close, self._workers)

    def __reduce__(self) -> tuple[Any, ...]:
        return Pool, (self.job,)  # Each machine starts workers of its own.

    def describe(self, subject: str) -> Description:
        """Load the job's one method in a worker, which stays for its tasks."""
        worker = self._take()

        def answer() -> Any:
            worker.ask(Describe())
            return worker.receive()

        try:
            asking = ThreadPoolExecutor(1).submit(answer)
            while not asking.done():
                wait([asking], WAIT_SECONDS)
            reply = asking.result()
        except WorkerDied:
            raise InputError(f"{subject} does not load: {_cause(self._discard(worker))}.") from None
        self._give_back(worker)
        if isinstance(reply, Failed):
            raise InputError(reply.reason)
        return reply

    def perform(self, task: Task) -> Iterator[Outcome]:
        """Yield outcomes as they come. A hang or crash fails one step; a new worker goes on."""
        steps, retried = list(task.steps), None
        while steps:
            worker, overdue = self._take(), threading.Event()
            try:
                for outcome in self._outcomes(worker, replace(task, steps=steps[:]), overdue):
                    if not isinstance(outcome, Fused):
                        del steps[0]
                    yield outcome
            except WorkerDied:
                status = self._discard(worker)
                if self._closed:
                    raise CancelledError from None
                if not worker.has_started and status > 0:
                    raise RuntimeError("A worker could not start; its error is above.") from None
                if status == _KILLED and not overdue.is_set() and retried is not steps[0]:
                    retried = steps[0]
                    continue
                late = overdue.is_set() and f"timed out after {self.job.timeout:g} s"
                yield Failed(task.pair, steps.pop(0).label, late or _cause(status))
            except BaseException:
                self._discard(worker)
                raise
            else:
                self._give_back(worker)

    def close(self) -> None:
        """End all work now. A busy worker is cleared away by the thread that drives it."""
        with self._changed:
            self._closed = True
            for worker in self._workers:
                worker.kill()
            while self._idle:
                self._discard(self._idle.pop())
            self._changed.notify_all()

    def _take(self) -> Worker:
        with self._changed:
            self._changed.wait_for(
                lambda: (
                    self._closed or self._idle or len(self._workers) < (len(self._gpus) or math.inf)
                )
            )
            if self._closed:
                raise CancelledError
            if self._idle:
                return self._idle.pop()
            taken = {worker.gpu for worker in self._workers}
            worker = Worker(self.job, next((gpu for gpu in self._gpus if gpu not in taken), None))
            self._workers.add(worker)
            return worker

    def _give_back(self, worker: Worker) -> None:
        with self._changed:
            self._idle.append(worker)
            self._changed.notify()

    def _discard(self, worker: Worker) -> int:
        status = worker.close()
        with self._changed:
            self._workers.discard(worker)
            self._changed.notify()
        return status

    def _learn(self, devices: Devices) -> None:
        with self._changed:
            if not self._devices_known:
                self._devices_known = True
                self._gpus = [] if devices.free_gpus is None else [None, *devices.free_gpus]
                self._changed.notify_all()

    def _outcomes(self, worker: Worker, task: Task, overdue: threading.Event) -> Iterator[Outcome]:
        worker.ask(task)
        unfinished, calling = len(task.steps), False
        while unfinished:
            message = self._in_time(worker, overdue) if calling else worker.receive()
            calling = isinstance(message, Calling)
            if isinstance(message, Devices):
                self._learn(message)
            elif isinstance(message, Outcome):
                unfinished -= not isinstance(message, Fused)
                yield message

    def _in_time(self, worker: Worker, overdue: threading.Event) -> Any:
        def expire() -> None:
            overdue.set()
            worker.kill()

        timer = threading.Timer(self.job.timeout or 0, expire)
        timer.start()
        try:
            message = worker.receive()
        finally:
            timer.cancel()
            timer.join()
        if overdue.is_set():  # The reply came just too late to save the worker.
            raise WorkerDied
        return message


def _close(workers: set[Worker]) -> None:
    for worker in list(workers):
        worker.close()


def _cause(status: int) -> str:
    if status == _KILLED:
        return "its worker was killed, twice; if memory ran out, lower --jobs"
    if status < 0:  # Windows has a signal 0, so this must be asked first.
        with suppress(ValueError):
            return f"its worker crashed with {signal.Signals(-status).name}"
    return f"its worker died with exit status {status}"

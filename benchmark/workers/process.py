"""A worker process, as its parent sees it.

It is a fresh interpreter. A fork would break CUDA and OpenMP in users' methods, and
`multiprocessing` would run an unguarded script again and cannot start under a Dask worker.
"""

import atexit
import logging
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

from fusionmetrics.benchmark.workers.messages import Job

#: How long a worker waits for another run, which then need not start one.
IDLE_SECONDS = 30

# Ctrl-C is the parent's to handle. Users' files must not see our arguments.
_PROGRAM = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:], sys.argv[1:] = sys.argv[1:], []
from fusionmetrics.benchmark.workers.child import serve
serve()
"""
# One thread each: workers share the cores, and no sum's order depends on their number.
_THREAD_CAPS = (
    "FUSIONMETRICS_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "VECLIB_MAXIMUM_THREADS",
)


class WorkerDied(Exception):
    """The process ended before it replied."""


class Worker:
    def __init__(self) -> None:
        self.setting = _setting()
        self.job_id = ""
        paths, folder, environment = self.setting
        self._process = (
            _shared(os.getpid())
            .launcher.submit(
                subprocess.Popen,
                [sys.executable, "-P", "-c", _PROGRAM, *paths],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=folder,
                env=environment,
            )
            .result()
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    def accepts(self, job: Job) -> bool:
        """Hand over the job, once. A worker that has served another may no longer be fit."""
        if self.job_id != job.id:
            self.send(job)
            if not self.receive():
                return False
            self.job_id = job.id
        return self._process.poll() is None

    def send(self, request: object) -> None:
        try:
            # Twice pickled, so that the thread which reads requests never imports anything.
            pickle.dump(pickle.dumps(request), self._requests)
            self._requests.flush()
        except OSError as error:
            raise WorkerDied from error

    def receive(self) -> Any:
        try:
            while isinstance(message := pickle.load(self._replies), str):
                _say_once(message)
            return message
        except (EOFError, pickle.UnpicklingError) as error:
            raise WorkerDied from error

    def kill(self) -> None:
        """End the process and any that its method started. Safe from any thread."""
        import psutil

        family = []
        with suppress(psutil.Error):
            if self._process.poll() is None:
                family = psutil.Process(self._process.pid).children(recursive=True)
        self._process.kill()
        for member in family:
            with suppress(psutil.Error):
                member.kill()

    def close(self) -> int:
        """End the process and return its exit status, or minus the signal that ended it."""
        self.kill()
        with suppress(OSError):
            self._requests.close()
        self._replies.close()
        return self._process.wait()


def borrow(job: Job) -> Worker:
    """An idle worker that is fit for the job, or else a new one."""
    while worker := _shared(os.getpid()).take():
        with suppress(WorkerDied):
            if worker.setting == _setting() and worker.accepts(job):
                return worker
        worker.close()
    return Worker()


def hand_back(worker: Worker) -> None:
    _shared(os.getpid()).put(worker)


class _Shared:
    """The idle workers of this process, and the thread that starts them."""

    def __init__(self) -> None:
        # Linux ends a worker with the thread that started it, so that thread has to stay.
        self.launcher = ThreadPoolExecutor(1)
        self._idle: dict[Worker, threading.Timer] = {}
        atexit.register(self._close_all)

    def put(self, worker: Worker) -> None:
        self._idle[worker] = timer = threading.Timer(IDLE_SECONDS, self._close, [worker])
        timer.daemon = True
        timer.start()

    def take(self) -> Worker | None:
        try:
            worker, timer = self._idle.popitem()
        except KeyError:
            return None
        timer.cancel()
        return worker

    def _close(self, worker: Worker) -> None:
        if self._idle.pop(worker, None):
            worker.close()

    def _close_all(self) -> None:
        if self is _shared(os.getpid()):
            while worker := self.take():
                worker.close()


@cache
def _shared(process: int) -> _Shared:
    # Keyed by process, since a forked child must not use its parent's workers.
    return _Shared()


@cache
def _say_once(text: str) -> None:
    """Every worker logs the same, such as that it is compiling."""
    logging.getLogger("fusionmetrics").warning(text)


def _setting() -> tuple[list[str], Path, dict[str, str]]:
    """All that a worker inherits."""
    return list(map(str, sys.path)), Path.cwd(), os.environ | dict.fromkeys(_THREAD_CAPS, "1")

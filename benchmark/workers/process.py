"""A worker process, as its parent sees it.

It is a fresh interpreter. A fork would break CUDA and OpenMP in users' methods, and
`multiprocessing` would run an unguarded script again and cannot start under a Dask worker.
"""

import logging
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import cache
from typing import IO, Any, cast

from fusionmetrics.benchmark.workers.messages import Job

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
    """On Linux it ends with the thread that started it. `gpu` is the only one that it may see."""

    def __init__(self, job: Job, gpu: str | None = None) -> None:
        self.gpu, self._job = gpu, job
        self.has_started = False
        environment = os.environ | dict.fromkeys(_THREAD_CAPS, "1")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | ({"CUDA_VISIBLE_DEVICES": gpu} if gpu else {}),
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    def ask(self, request: object) -> None:
        """Send a request, after the job if it is the first."""
        if not self.has_started:
            self._send(self._job)
            self.has_started = self.receive()
        self._send(request)

    def _send(self, request: object) -> None:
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


@cache
def _say_once(text: str) -> None:
    """Every worker logs the same, such as that it is compiling."""
    logging.getLogger("fusionmetrics").warning(text)

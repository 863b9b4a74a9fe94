"""The life of a worker process: pickled requests on standard input, replies on standard output."""

import ctypes
import logging
import os
import pickle
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, BinaryIO

from fusionmetrics._support.allocator import keep_freed_memory
from fusionmetrics.benchmark.workers.messages import Describe, Job, Task
from fusionmetrics.errors import InputWarning

_PR_SET_PDEATHSIG = 1


def serve() -> None:
    """Take a `Job`, then answer each request until the pipe closes."""
    keep_freed_memory()
    if sys.platform == "linux":
        # Unlike the thread below, this also ends a method that hangs without releasing the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    pipe, replies = _take_standard_streams()
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    def pass_on(record: logging.LogRecord) -> bool:
        reply(record.getMessage())
        return False

    logging.getLogger("fusionmetrics").addFilter(pass_on)

    try:
        _answer(requests, reply)
    except BrokenPipeError:
        pass
    except BaseException:
        traceback.print_exc()
    os._exit(1)  # A normal exit would wait for threads that methods have left behind.


def _answer(requests: SimpleQueue[bytes], reply: Callable[[object], None]) -> None:
    from fusionmetrics.benchmark.workers.method_calls import MethodCalls
    from fusionmetrics.benchmark.workers.pair_work import PairWork

    job: Job = pickle.loads(requests.get())
    reply(True)
    calls, warned = MethodCalls(job, reply), _collect_warnings()
    profile = pickle.loads(job.profile) if job.profile else None
    while True:
        request: Task | Describe = pickle.loads(requests.get())
        if isinstance(request, Describe):
            reply(calls.describe())
            continue
        work = PairWork(request, fuse=calls.fuse, profile=profile, jpeg=job.jpeg, warned=warned)
        for outcome in work.outcomes():
            reply(outcome)


def _collect_warnings() -> Callable[[], list[str]]:
    """Our warnings become the run's notes. The function returns those since its last call."""
    notes: list[str] = []

    def note(message: Warning, category: type[Warning], *place: Any) -> None:
        if issubclass(category, InputWarning):
            notes.append(str(message))
        else:
            sys.stderr.write(warnings.formatwarning(message, category, *place[:2]))

    def warned() -> list[str]:
        taken, notes[:] = notes[:], []
        return taken

    warnings.simplefilter("always", InputWarning)
    warnings.showwarning = note  # type: ignore[assignment]
    return warned


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes to ourselves. What a method prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform != "win32":
        # A method's forked helpers would hold the pipe open, and so hide our death.
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, replies.fileno()))
    return requests, replies


def _listen(pipe: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:  # The parent is gone.
        os._exit(0)

"""The life of a worker process: pickled requests on standard input, replies on standard output."""

import ctypes
import logging
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from fusionmetrics._support.allocator import keep_freed_memory
from fusionmetrics.benchmark.workers.messages import Job, Task

_PR_SET_PDEATHSIG = 1


def serve() -> None:
    """Answer a `Job` with whether it is accepted, and a `Task` with its outcomes."""
    born = time.time()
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
        from fusionmetrics.benchmark.workers.cells import Bench

        bench = None
        while True:
            request: Job | Task = pickle.loads(requests.get())
            if isinstance(request, Job):
                reply(bench is None or _is_current(born))
                bench = Bench(request, reply)
            elif bench:
                bench.perform(request)
    except BrokenPipeError:
        pass
    except BaseException:
        traceback.print_exc()
    os._exit(1)  # A normal exit would wait for threads that methods have left behind.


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


def _is_current(born: float) -> bool:
    """Whether a fresh process would have the same modules: none is a user's, none has changed."""
    from fusionmetrics.source_files import is_users

    modules = list(sys.modules.items())
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in modules}
    return not any(
        Path(file).stat().st_mtime > born if name.startswith("fusionmetrics") else is_users(file)
        for name, file in files.items()
        if file and Path(file).is_absolute()
    )

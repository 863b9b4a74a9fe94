"""Tasks in the caller's own process, for a single method, where a worker would only cost time."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

from fusionmetrics._support.progress import progress
from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.workers.messages import Failed, Fused, Scored, Task
from fusionmetrics.benchmark.workers.pair_work import PairWork
from fusionmetrics.errors import InputError


def in_threads(
    tasks: Sequence[Task],
    what: str,
    *,
    keep: Callable[[Fused], None] | None = None,
    parallel: bool = True,
    **work: Any,
) -> list[Scored]:
    """Each image goes to `keep`, one at a time. A failure ends it all. `work` is for `PairWork`."""
    keeping = threading.Lock()
    with progress(what, len(tasks)) as advance:

        def perform(task: Task) -> Scored:
            *images, last = PairWork(task, **work).outcomes()
            if isinstance(last, Failed):
                about_pair = len(tasks) > 1 and not last.bad_input
                raise InputError(f"On pair {task.pair}: " * about_pair + last.reason)
            for image in images:
                if keep and isinstance(image, Fused):
                    with keeping:
                        keep(image)
            advance()
            assert isinstance(last, Scored)
            return last

        return thread_map(perform, tasks) if parallel else list(map(perform, tasks))

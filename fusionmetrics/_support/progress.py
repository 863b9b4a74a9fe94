"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[..., None]]:
    """Yield `advance(steps=1)`, which any thread may call. Work that is quick prints no line."""
    label = " ".join(label.split())
    if total < 2 or not sys.stderr.isatty():
        yield _in_lines(label, total, done)
        return

    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        refresh_per_second=2,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=total, completed=done)
        yield lambda steps=1: bar.advance(task, steps)


def _in_lines(label: str, total: int, done: int) -> Callable[..., None]:
    last_line, lock = time.monotonic(), threading.Lock()

    def advance(steps: int = 1) -> None:
        nonlocal done, last_line
        with lock:
            done += steps
            if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                print(f"{label}: {done}/{total or '?'}", file=sys.stderr)

    return advance

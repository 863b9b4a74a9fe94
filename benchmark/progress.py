"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from fusionmetrics.tables.model import one_line

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(name: str, total: int, kept: int) -> Iterator[Callable[[], None]]:
    """Yield the function to call for each result that is finished."""
    name = one_line(name)
    earlier = f", {kept} kept from before" if kept else ""
    print(f"{name}: {total} results to compute{earlier}.", file=sys.stderr)
    if not sys.stderr.isatty():
        yield _in_lines(name, total)
        return

    from rich import progress as bars
    from rich.console import Console

    columns = bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()
    with bars.Progress(
        *columns,
        bars.TimeRemainingColumn(elapsed_when_finished=False),
        console=Console(stderr=True),
        refresh_per_second=2,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(name, total=total)
        yield lambda: bar.advance(task)


def _in_lines(name: str, total: int) -> Callable[[], None]:
    finished, last = count(1), time.monotonic()

    def advance() -> None:
        nonlocal last
        done = next(finished)
        if done == total or time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{name}: {done}/{total}", file=sys.stderr)

    return advance

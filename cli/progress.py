"""Working through pairs, with a progress bar where someone is watching."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import typer

from fusionmetrics.errors import InputWarning

T = TypeVar("T")
R = TypeVar("R")


def each(work: Callable[[T], R], items: Sequence[T], label: str, parallel: bool = True) -> list[R]:
    """`work` on every item, in order. Only what it returns is kept, so memory stays flat."""
    from fusionmetrics._support.threads import thread_map

    hidden = len(items) < 2 or not sys.stderr.isatty()
    drawing = threading.Lock()
    with typer.progressbar(
        length=len(items), label=label, show_pos=True, file=sys.stderr, hidden=hidden
    ) as bar:

        def step(item: T) -> R:
            result = work(item)
            with drawing:
                bar.update(1)
            return result

        return thread_map(step, items) if parallel else [step(item) for item in items]


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, InputWarning, stacklevel=2)

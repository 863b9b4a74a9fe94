"""`--rename [RUN:]OLD=NEW`: new labels for rows, before their runs are merged."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError
from fusionmetrics.reports.merging.rows import relabelled

Renames: TypeAlias = str | Iterable[str] | Mapping[str, str]


def renamed(runs: Sequence[Run], renames: Renames) -> list[Run]:
    if isinstance(renames, Mapping):
        renames = [f"{old}={new}" for old, new in renames.items()]
    changes = [_read(text, runs) for text in ([renames] if isinstance(renames, str) else renames)]
    # The one that names its run most closely comes last, and so wins.
    changes.sort(key=lambda change: len(change[0]))
    return [
        _with_labels(run, {old: new for place, old, new in changes if _has(run, place, old)})
        for run in runs
    ]


def _read(text: str, runs: Sequence[Run]) -> tuple[str, str, str]:
    """The place, the old label and the new one.

    Labels and paths may hold ":" and "=", so of all readings take the longest that names a row.
    """
    starts = [0, *(colon.end() for colon in re.finditer(":", text))]
    for end in reversed([equals.start() for equals in re.finditer("=", text)]):
        for start in starts:
            place, old, new = text[: max(start - 1, 0)], text[start:end], text[end + 1 :].strip()
            if new and any(_has(run, place, old.strip()) for run in runs):
                return place, old.strip(), new
    labels = dict.fromkeys(label for run in runs for label in run.methods)
    raise InputError(
        f"--rename {text} names no row. Write OLD=NEW, or RUN:OLD=NEW for the row of one run "
        f"folder. The rows are: {listed(labels, 40)}."
    )


def _has(run: Run, place: str, label: str) -> bool:
    """Whether the run has this row, and lies in `place`: a path, or a part of the run's path."""
    if label not in run.methods:
        return False
    path = Path(place).expanduser()
    is_part = f"/{path.as_posix()}/" in f"{run.folder.as_posix()}/"
    return not place or is_part or run.folder.resolve().is_relative_to(path.resolve())


def _with_labels(run: Run, new_labels: dict[str, str]) -> Run:
    if not new_labels:
        return run
    for label, uses in Counter(new_labels.get(old, old) for old in run.methods).items():
        if uses > 1:
            raise InputError(
                f"--rename would give the run in {run.folder} two rows called {label!r}. "
                "Choose another label."
            )
    notes = [_explained(note, new_labels) for note in run.notes]
    return replace(relabelled(run, new_labels), notes=notes)


def _explained(note: str, new_labels: dict[str, str]) -> str:
    """A label may also be a plain word, so it is not replaced in a sentence."""
    for old, new in new_labels.items():
        if re.search(rf"(?<![\w-]){re.escape(old)}(?![\w-])", note):
            note += f" (The row {old} of that run is {new} here.)"
    return note

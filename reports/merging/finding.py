"""The runs under a folder."""

import os
import warnings
from pathlib import Path

from natsort import natsorted

from fusionmetrics._support.written_files import PRIVATE_FOLDER
from fusionmetrics.benchmark.storage.publishing import EARLIER, last_run
from fusionmetrics.benchmark.storage.run_folder import FUSED, RECORD, read_record
from fusionmetrics.errors import InputError, InputWarning


def find_runs(folder: str | os.PathLike[str]) -> list[Path]:
    """The folder, if it is a run, and every run under it, in the natural order of their paths."""
    top = Path(folder).expanduser().absolute()
    found, unfinished, seen = [], [], set()
    for place, inner, files in os.walk(top, followlinks=True):
        here = Path(place)
        if here.resolve() in seen:  # A link leads to it again.
            inner.clear()
            continue
        seen.add(here.resolve())
        skipped = {FUSED, EARLIER}
        if read_record(here) is not None:
            found.append(here)
        elif _was_a_run(here, {*inner, *files}):
            unfinished.append(here)
        else:  # Outside a run, these names are the user's.
            skipped = set()
        inner[:] = natsorted(n for n in inner if n not in skipped and not n.startswith("."))
    if not found:
        raise InputError(
            f"{top} holds no finished run. Give the --out folder of `fusionmetrics run`, or a "
            "folder above it; if that run was interrupted, give its command again to finish it."
        )
    for here in unfinished:
        warnings.warn(
            f"The run in {here} is unfinished or damaged, and is left out. Give its command "
            "again to finish it.",
            InputWarning,
            stacklevel=2,
        )
    return found


def _was_a_run(folder: Path, names: set[str]) -> bool:
    """A folder with only a report in it has our private folder too."""
    if PRIVATE_FOLDER in names and (FUSED in names or last_run(folder) is not None):
        return True
    return {RECORD, "scores.csv"} <= names

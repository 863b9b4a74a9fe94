"""The runs under a folder."""

import os
import warnings
from pathlib import Path

from natsort import natsorted

from fusionmetrics._support.written_files import PRIVATE_FOLDER
from fusionmetrics.benchmark.storage.publishing import EARLIER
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
        elif {RECORD, "scores.csv"} <= set(files) or (PRIVATE_FOLDER in inner and FUSED in inner):
            unfinished.append(here)
        elif PRIVATE_FOLDER not in inner:  # Outside our folders, these names are the user's.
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

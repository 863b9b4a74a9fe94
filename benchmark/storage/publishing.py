"""Putting a new run in the place of the last one. What it replaces goes to `earlier/N`."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path

from fusionmetrics._support.files import write_atomically
from fusionmetrics._support.written_files import PRIVATE_FOLDER, WrittenFiles
from fusionmetrics.benchmark.storage import format_1
from fusionmetrics.benchmark.storage.run_folder import (
    FUSED,
    RECORD,
    TASK_RECORD,
    TASK_TABLE,
    Run,
    load_run,
    read_record,
)
from fusionmetrics.errors import InputError

EARLIER = "earlier"
#: First the one that is most often open in a spreadsheet, so that failing on it changes nothing.
#: The record comes last: with it the folder counts as a finished run.
TABLES = ("leaderboard.csv", "leaderboard.md", "times.csv", "scores.csv", RECORD)
# Names the folder to which an unfinished run has moved the last one.
_WITHDRAWN = f"{PRIVATE_FOLDER}/withdrawn"
# What these commands wrote must not outlive the scores that it shows.
_DERIVING_WRITERS = ("report", "plots")
_STRAYS = {".DS_Store", "Thumbs.db", "desktop.ini"}

_log = logging.getLogger("fusionmetrics")


def check_folder(folder: Path) -> None:
    """Refuse any folder but a run's, an empty one, or one that does not exist yet."""
    if not folder.exists() or read_record(folder) is not None:
        return
    names = {entry.name for entry in folder.iterdir()} if folder.is_dir() else {folder.name}
    if names - _STRAYS and not (folder / PRIVATE_FOLDER).is_dir():
        raise InputError(
            f"{folder} exists and is not a run folder, so it is left as it is. "
            "Give --out a new or empty folder, or that of an earlier run."
        )


def last_run(folder: Path) -> Run | None:
    """The last run that finished in this folder, even if a later one was interrupted."""
    if read_record(folder) is not None:
        return load_run(folder)
    if (folder / _WITHDRAWN).is_file():
        earlier = folder / (folder / _WITHDRAWN).read_text(encoding="utf-8")
        if read_record(earlier) is not None:
            return replace(load_run(earlier), folder=folder)
    return None


class Publisher:
    """Only files that we wrote, and that are unchanged, are moved."""

    def __init__(self, files: WrittenFiles, images: Collection[str]) -> None:
        """Refuse now, before any work, if the tables or these `images` cannot be written."""
        self._files, self._folder = files, files.folder
        format_1.adopt_files(files)
        files.check_replaceable([*TABLES, *images])
        self._check_closed(self._present())
        for path in files.paths():
            if path.startswith(f"{FUSED}/") and path not in images:
                self.set_aside(path)

    def set_aside(self, path: str) -> None:
        """Move an image of the last run out of the way."""
        if self._files.digest(path):
            self._files.move(path, f"{self._withdraw()}/{path}")

    def publish(self, tables: Mapping[str, bytes]) -> None:
        present = {name: (self._folder / name).read_bytes() for name in self._present()}
        if any(content != tables[name] for name, content in present.items()):
            self._withdraw()
        for name in TABLES:
            if not self._files.digest(name):
                self._files.write(name, tables[name])
        (self._folder / _WITHDRAWN).unlink(missing_ok=True)

    def _withdraw(self) -> str:
        """Move the last run's tables, and all that was drawn from them. Returns their folder."""
        if present := self._present():
            derived = [path for writer in _DERIVING_WRITERS for path in self._files.paths(writer)]
            self._check_closed([*present, *filter(self._files.digest, derived)])
            self._files.check_replaceable(present)
            # Copied first, so that one of the two folders holds a whole run at any moment.
            for name in present:
                copy = self._folder / self._earlier / name
                write_atomically(copy, (self._folder / name).read_bytes())
            if RECORD in present:
                write_atomically(self._folder / _WITHDRAWN, self._earlier.encode())
            # Even an edited one, since it must not stay beside images that it does not describe.
            if (self._folder / TASK_RECORD).exists() and (self._folder / TASK_TABLE).exists():
                (self._folder / TASK_TABLE).replace(self._folder / self._earlier / TASK_TABLE)
            for path in derived:
                self._files.move(path, f"{self._earlier}/{path}")
            for name in sorted(present, key=lambda name: name not in (TABLES[0], RECORD)):
                (self._folder / name).unlink()
        return self._earlier

    def _present(self) -> list[str]:
        return [name for name in TABLES if (self._folder / name).exists()]

    def _check_closed(self, paths: Collection[str]) -> None:
        """On Windows this raises `PermissionError` for a file that Excel has open."""
        for path in paths:
            (self._folder / path).open("r+b").close()

    @cached_property
    def _earlier(self) -> str:
        names = (f"{EARLIER}/{number}" for number in count(1))
        name = next(name for name in names if not (self._folder / name).exists())
        _log.warning(f"What this run replaces is kept in {self._folder / name}.")
        return name

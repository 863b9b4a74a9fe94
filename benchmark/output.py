"""A run folder while a run writes to it."""

import logging
import os
import shutil
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from fusionmetrics.benchmark.storage.run_folder import RECORD, read_record
from fusionmetrics.benchmark.store import STORE, Store
from fusionmetrics.errors import InputError

FUSED = "fused"
EARLIER = "earlier"
#: What a run publishes. The record comes last: with it the folder counts as a finished run.
TABLES = ("scores.csv", "times.csv", "leaderboard.md", "leaderboard.csv", RECORD)
# What reports add. They must not outlive the scores that they show.
_DERIVED = ("plots", "figures", "tables", "report.*")
_STRAYS = {".DS_Store", "Thumbs.db", "desktop.ini"}

_log = logging.getLogger("fusionmetrics")


def check_folder(folder: Path) -> None:
    """Refuse any folder but a run's, an empty one, or one that does not exist yet."""
    if not folder.exists() or read_record(folder) is not None:
        return
    names = {entry.name for entry in folder.iterdir()} if folder.is_dir() else {folder.name}
    if names - _STRAYS and not (folder / STORE).is_dir():
        raise InputError(
            f"{folder} exists and is not a run folder, so it is left as it is. "
            "Give --out a new or empty folder, or that of an earlier run."
        )


@contextmanager
def claim(folder: Path) -> Iterator["Output"]:
    """Be the only run that writes to the folder. The lock cannot outlive the process."""
    from filelock import FileLock, Timeout

    try:
        check_folder(folder)
        (folder / STORE).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / STORE / "lock", timeout=0), closing(Store(folder)) as store:
            yield Output(folder, store)
    except KeyboardInterrupt:
        _log.warning("Interrupted. Finished work is kept: run again to go on.")
        raise
    except Timeout as error:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it to end, or give --out another folder."
        ) from error
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(
            f"Cannot write the run to {folder}: {error}. Free some disk space or check the "
            "permissions, then give the same command again; finished work is kept."
        ) from error


class Output:
    """Nothing here is deleted: what a run replaces goes to `earlier/N`."""

    def __init__(self, folder: Path, store: Store) -> None:
        self.folder, self.store = folder, store

    def clear_images(self, current: Collection[str]) -> None:
        """Leave only the `current` images under `fused`."""
        for parent, _, names in os.walk(self.folder / FUSED, topdown=False):
            prefix = Path(parent).relative_to(self.folder).as_posix()
            for path in (f"{prefix}/{name}" for name in names if name.endswith(".png")):
                if path not in current:
                    self._set_aside(path)
            with suppress(OSError):
                Path(parent).rmdir()

    def clear_tables(self) -> None:
        """Make way for another run's tables and figures."""
        derived = [found for pattern in _DERIVED for found in self.folder.glob(pattern)]
        if not derived and not (self.folder / RECORD).exists():
            return
        # Copied, so that both folders hold a whole run at any moment.
        earlier = self.folder / self._earlier
        earlier.mkdir(parents=True, exist_ok=True)
        tables = [self.folder / name for name in TABLES if (self.folder / name).exists()]
        for table in tables:
            shutil.copyfile(table, earlier / table.name)
        for found in derived:
            found.rename(earlier / found.name)
        for table in tables:
            table.unlink()

    def is_published(self, key: str) -> bool:
        return all(self.store.intact(name, key) for name in TABLES)

    def publish(self, key: str, files: Mapping[str, bytes]) -> None:
        present = [name for name in TABLES if (self.folder / name).exists()]
        if any((self.folder / name).read_bytes() != files[name] for name in present):
            self.clear_tables()
        for name in TABLES:
            self.store.write(name, key, files[name])

    def _set_aside(self, path: str) -> None:
        self.store.move(path, f"{self._earlier}/{path}")

    @cached_property
    def _earlier(self) -> str:
        names = (f"{EARLIER}/{number}" for number in count(1))
        name = next(name for name in names if not (self.folder / name).exists())
        _log.warning(f"What this run replaces is kept in {self.folder / name}.")
        return name

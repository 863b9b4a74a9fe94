"""What a run folder remembers: which work made each file, and each image's scores.

A file counts only while its content is what was stored, so a crash at any moment, or a file
deleted or edited since, costs that file's work again and nothing else.
"""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fusionmetrics._support.hashes import content_digest

STORE = ".fusionmetrics"

# The one process that holds the folder's lock is the only user, and exclusive mode needs no
# shared memory, which network file systems lack.
_SET_UP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (
    path TEXT PRIMARY KEY, key TEXT, stamp TEXT, digest TEXT, seconds REAL, notes TEXT, scores TEXT
);
CREATE INDEX IF NOT EXISTS files_by_key ON files (key);
"""

#: A value, and the reason where it is undefined.
Value = tuple[float, str]


@dataclass(frozen=True)
class Entry:
    """What is known of a fused image. `scores` is keyed by the hash of each metric's definition."""

    seconds: float | None = None
    notes: Iterable[str] = ()
    scores: Mapping[str, Value] = field(default_factory=dict)


class Store:
    """Paths are relative to the run folder. A key stands for all that decides a file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._partial = folder / STORE / "partial"
        self._database = _connect(folder / STORE / "store-1.sqlite")

    def close(self) -> None:
        self._database.close()

    def intact(self, path: str, key: str) -> str | None:
        """The hash of the file's content, if it was stored under `key` and is unchanged."""
        query = "SELECT stamp, digest FROM files WHERE path = ? AND key = ?"
        if not (row := self._database.execute(query, (path, key)).fetchone()):
            return None
        stamp, digest = row
        file = self.folder / path
        try:
            if _stamp(file) == stamp or content_digest(file.read_bytes()) == digest:
                return digest
        except (FileNotFoundError, NotADirectoryError):
            pass
        return None

    def restore(self, path: str, key: str) -> None:
        """Copy to `path` what was made under `key` for another label or an earlier run, if any."""
        for (other,) in self._database.execute("SELECT path FROM files WHERE key = ?", (key,)):
            if self.intact(other, key):
                break
        else:
            return
        self.write(path, key, (self.folder / other).read_bytes(), self.entry(other))

    def entry(self, path: str) -> Entry:
        query = "SELECT seconds, notes, scores FROM files WHERE path = ?"
        seconds, notes, scores = self._database.execute(query, (path,)).fetchone()
        return Entry(seconds, json.loads(notes), json.loads(scores))

    def write(self, path: str, key: str, content: bytes, entry: Entry | None = None) -> None:
        """A reader finds the old file or the whole new one, and never one without its record."""
        entry = entry or Entry()
        try:
            self._partial.write_bytes(content)
            facts = (path, key, _stamp(self._partial), content_digest(content), entry.seconds)
            self._database.execute(
                "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)",
                (*facts, json.dumps(entry.notes), json.dumps(entry.scores)),
            )
            _rename(self._partial, self.folder / path)
        except BaseException:
            self._partial.unlink(missing_ok=True)
            raise

    def add_scores(self, path: str, scores: Mapping[str, Value]) -> None:
        merged = json.dumps({**self.entry(path).scores, **scores})
        self._database.execute("UPDATE files SET scores = ? WHERE path = ?", (merged, path))

    def move(self, path: str, target: str) -> None:
        # Both places have a record meanwhile, so that a kill cannot part the file from it.
        self._database.execute(
            "REPLACE INTO files SELECT ?, key, stamp, digest, seconds, notes, scores "
            "FROM files WHERE path = ?",
            (target, path),
        )
        _rename(self.folder / path, self.folder / target)
        self._database.execute("DELETE FROM files WHERE path = ?", (path,))


def _connect(file: Path) -> sqlite3.Connection:
    def connect() -> sqlite3.Connection:
        return sqlite3.connect(file, isolation_level=None, check_same_thread=False)

    database = connect()
    try:
        database.executescript(_SET_UP)
        if database.execute("PRAGMA quick_check").fetchone() == ("ok",):
            return database
    except sqlite3.OperationalError:  # a full disk is not damage
        database.close()
        raise
    except sqlite3.DatabaseError:
        pass
    # Damaged, as by a copy taken in mid-run. All that it held can be worked out again.
    database.close()
    for part in file.parent.glob(f"{file.name}*"):
        part.unlink()
    database = connect()
    database.executescript(_SET_UP)
    return database


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _rename(file: Path, target: Path) -> None:
    try:
        file.replace(target)
    except FileNotFoundError:
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)

"""The record of the files that we wrote, and of what each was made from.

It answers two questions: is this file up to date, and may we replace it? We replace, move or
delete only what we wrote and is unchanged since.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from fusionmetrics._support.hashes import content_digest
from fusionmetrics._support.names import name_list
from fusionmetrics.errors import InputError

#: Holds the lock and the database of a folder that we write into.
PRIVATE_FOLDER = ".fusionmetrics"

# A path has two rows while it is being replaced, so that a kill leaves either file recognised.
_TABLE = """
CREATE TABLE IF NOT EXISTS files (
    path TEXT, digest TEXT, stamp TEXT, writer TEXT, key TEXT, PRIMARY KEY (path, digest)
);
CREATE INDEX IF NOT EXISTS files_by_key ON files (key);
"""
# The holder of the lock is the only user, and exclusive mode needs no shared memory, which
# network file systems lack.
_SOLE_USER = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
"""


class WrittenFiles:
    """Our files in one folder. A path is relative to it, with `/`.

    `writer` names the command, such as "run" or "report". With `force`, other files may be
    replaced too. Use it from one thread at a time.
    """

    def __init__(
        self, folder: Path, database: sqlite3.Connection, writer: str, force: bool = False
    ) -> None:
        self.folder, self.database, self.writer, self.force = folder, database, writer, force
        database.executescript(_TABLE)

    def digest(self, path: str) -> str | None:
        """The hash of the file's content, if we wrote it and it is unchanged."""
        row = self._row(path)
        return row[0] if row else None

    def is_current(self, path: str, key: str) -> bool:
        """Whether the file is unchanged, and was made from what `key` stands for."""
        return bool(key) and self.key(path) == key

    def key(self, path: str) -> str:
        """What an unchanged file of ours was made from, or else ""."""
        row = self._row(path)
        return row[1] if row else ""

    def find(self, key: str) -> str | None:
        """The path of an unchanged file that was made from what `key` stands for."""
        rows = self.database.execute("SELECT path FROM files WHERE key = ?", (key,)).fetchall()
        return next((path for (path,) in rows if self.is_current(path, key)), None)

    def paths(self, writer: str | None = None) -> list[str]:
        """What one command, by default this one, has written. Some may have changed since."""
        query = "SELECT DISTINCT path FROM files WHERE writer = ? ORDER BY path"
        return [path for (path,) in self.database.execute(query, (writer or self.writer,))]

    def check_replaceable(self, paths: Iterable[str]) -> None:
        """Refuse, before any work, if writing these paths would destroy someone else's file."""
        if theirs := [str(self.folder / path) for path in paths if not self._replaceable(path)]:
            one = len(theirs) == 1
            raise InputError(
                f"{name_list(theirs)} {'was' if one else 'were'} edited, or not written by "
                f"fusionmetrics, and would be replaced. Move {'it' if one else 'them'} away, or "
                "give --force."
            )

    def write(self, path: str, content: bytes, key: str = "") -> None:
        """A reader finds the old file or the whole new one. `key` stands for what it is made of."""
        file = self.folder / path
        if not self._replaceable(path) and file.read_bytes() != content:
            self.check_replaceable([path])
        file.parent.mkdir(parents=True, exist_ok=True)
        partial = file.with_name(f".{file.name[:100]}.part")  # The next try replaces a leftover.
        try:
            partial.write_bytes(content)
            self._place(partial, path, content_digest(content), self.writer, key)
        finally:
            partial.unlink(missing_ok=True)

    def adopt(self, path: str, digest: str, writer: str) -> None:
        """Record that we once wrote content with this hash to `path`."""
        self.database.execute(
            "INSERT OR IGNORE INTO files VALUES (?, ?, '', ?, '')", (path, digest, writer)
        )

    def move(self, path: str, target: str) -> bool:
        """Move a file, if it is ours and unchanged. Says whether it was."""
        if row := self._row(path):
            (self.folder / target).parent.mkdir(parents=True, exist_ok=True)
            self._place(self.folder / path, target, row[0], "", row[1])
        self._forget(path)
        return bool(row)

    def remove(self, path: str) -> None:
        """Delete a file, if it is ours and unchanged."""
        if self._row(path):
            (self.folder / path).unlink()
        self._forget(path)

    def _row(self, path: str) -> tuple[str, str] | None:
        query = "SELECT stamp, digest, key FROM files WHERE path = ?"
        rows = self.database.execute(query, (path,)).fetchall()
        file = self.folder / path
        if not rows or not file.is_file():
            return None
        if len(rows) == 1 and rows[0][0] == _stamp(file):
            return rows[0][1:]
        digest = content_digest(file.read_bytes())
        return next((row[1:] for row in rows if row[1] == digest), None)

    def _replaceable(self, path: str) -> bool:
        file = self.folder / path
        # A power cut can leave our own file empty, and there is nothing in it to lose.
        return self.force or not file.exists() or bool(self._row(path)) or not file.stat().st_size

    def _place(self, file: Path, path: str, digest: str, writer: str, key: str) -> None:
        row = (path, digest, _stamp(file), writer, key)
        self.database.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", row)
        file.replace(self.folder / path)
        self.database.execute("DELETE FROM files WHERE path = ? AND digest != ?", (path, digest))

    def _forget(self, path: str) -> None:
        self.database.execute("DELETE FROM files WHERE path = ?", (path,))
        with suppress(OSError):  # The first folder that still holds something ends this.
            for parent in Path(path).parents[:-1]:
                (self.folder / parent).rmdir()


@contextmanager
def writing_into(folder: Path, writer: str, force: bool = False) -> Iterator[WrittenFiles]:
    """Be the only command that writes to a folder. The lock cannot outlive the process."""
    from filelock import FileLock, Timeout

    private = folder / PRIVATE_FOLDER
    try:
        private.mkdir(parents=True, exist_ok=True)
        with FileLock(private / "lock", timeout=0), closing(_connect(private)) as database:
            yield WrittenFiles(folder, database, writer, force)
    except Timeout as error:
        raise InputError(
            f"Another command is writing to {folder}. Wait for it to end, or give --out another "
            "folder."
        ) from error
    except PermissionError as error:
        # A move fails on the file that it would replace, or else on the one that it moves.
        is_replacing = error.filename2 and Path(error.filename2).exists()
        file = error.filename2 if is_replacing else error.filename
        raise InputError(
            f"Cannot write {file}: it is read-only, or open in another program such as Excel. "
            "Close it or check the permissions, then give the same command again. Finished work "
            "is kept."
        ) from error
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(
            f"Cannot write to {folder}: {error}. Free some disk space or check the permissions, "
            "then give the same command again. Finished work is kept."
        ) from error


@contextmanager
def writing_anywhere(writer: str, force: bool = False) -> Iterator[WrittenFiles]:
    """For files among the user's own. Paths are absolute, and the record is in the user's cache."""
    from platformdirs import user_cache_path

    try:
        file = user_cache_path("fusionmetrics", ensure_exists=True) / "written.sqlite"
        database = sqlite3.connect(file, timeout=60, isolation_level=None, check_same_thread=False)
        database.execute("PRAGMA synchronous = OFF")
        files = WrittenFiles(Path(), database, writer, force)
    except (OSError, sqlite3.Error):  # Without a record no file counts as ours, so none is lost.
        database = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        files = WrittenFiles(Path(), database, writer, force)
    with closing(database):
        yield files


def _connect(private: Path) -> sqlite3.Connection:
    file = private / "record.sqlite"
    database = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
    try:
        database.executescript(_SOLE_USER)
        if database.execute("PRAGMA quick_check").fetchone() == ("ok",):
            return database
    except sqlite3.OperationalError:  # A full disk is not damage.
        database.close()
        raise
    except sqlite3.DatabaseError:
        pass
    # Damaged, as by a copy taken in mid-run. Without it no file counts as ours, so none is lost.
    database.close()
    for part in private.glob(f"{file.name}*"):
        part.unlink()
    return _connect(private)


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size} {status.st_mtime_ns}"

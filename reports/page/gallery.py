"""The images behind the page's viewer: inside the page if they are few, else in its folder."""

import os
from base64 import b64encode
from functools import partial
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import imagecodecs

from fusionmetrics._support.files import write_atomically
from fusionmetrics._support.hashes import digest
from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.images import write_image
from fusionmetrics.reports.pictures import SOURCES, source_picture

EMBEDDED_BYTES = 16_000_000
FOLDER = "report.images"


class Gallery:
    """A run's sources and results, for a page in `folder`. That folder can then be moved whole."""

    def __init__(self, run: Run, folder: Path) -> None:
        self._run, self._folder = run, folder
        failed = {failure[:2] for failure in run.failures}
        cells = ((m, pair) for m in run.methods for pair in run.pairs if (m, pair) not in failed)
        paths = {cell: run.image_path(*cell) for cell in cells}
        self._results = {cell: path for cell, path in paths.items() if path.exists()}
        stats = {path: path.stat() for path in self._results.values()}
        with_sources = 1 + len(SOURCES) / max(1, len(run.methods))
        self.embedded = sum(s.st_size for s in stats.values()) * with_sources <= EMBEDDED_BYTES
        inside = f"{folder}{os.sep}"
        # A name changes with its content, so a file that is already there is right.
        self._copies = {
            path: f"{FOLDER}/{digest([str(path), stat.st_size, stat.st_mtime_ns])[:20]}.png"
            for path, stat in stats.items()
            if not str(path).startswith(inside)
        }
        self._sources = {
            (role, pair): f"{FOLDER}/{info.digest[:20]}-{role}.png"
            for role in SOURCES
            for pair, info in run.pairs.items()
        }
        #: What `addresses` will write, relative to the folder.
        self.files = [] if self.embedded else [*self._copies.values(), *self._sources.values()]

    def addresses(self) -> list[list[str | None]]:
        """For both sources and then each method, the address of its image of each pair."""
        pairs = list(self._run.pairs)
        sources = [thread_map(partial(self._source, role), pairs) for role in SOURCES]
        return sources + [[self._result(m, pair) for pair in pairs] for m in self._run.methods]

    def _source(self, role: Literal["a", "b"], pair: str) -> str | None:
        name = self._sources[role, pair]
        if not self.embedded and (self._folder / name).exists():
            return name
        picture = source_picture(self._run, pair, role)
        if picture is None:
            return None
        if self.embedded:
            return data_address(imagecodecs.png_encode(picture, level=1))
        write_image(self._folder / name, picture)
        return name

    def _result(self, method: str, pair: str) -> str | None:
        path = self._results.get((method, pair))
        if path is None:
            return None
        if self.embedded:
            return data_address(path.read_bytes())
        if path not in self._copies:
            return quote(path.relative_to(self._folder).as_posix(), errors="surrogateescape")
        copy = self._folder / self._copies[path]
        if not copy.exists():
            copy.parent.mkdir(exist_ok=True)
            try:
                copy.hardlink_to(path)  # takes no room, but only within one file system
            except OSError:
                write_atomically(copy, path.read_bytes())
        return self._copies[path]


def data_address(png: bytes | bytearray) -> str:
    return "data:image/png;base64," + b64encode(png).decode()

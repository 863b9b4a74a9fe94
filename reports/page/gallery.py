"""The images behind the page's viewer: inside the page if they are few, else in its folder."""

import os
import threading
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import imagecodecs

from fusionmetrics._support.hashes import digest
from fusionmetrics._support.progress import progress
from fusionmetrics._support.threads import thread_map
from fusionmetrics._support.written_files import WrittenFiles
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.images.writing import encode_image
from fusionmetrics.reports.pictures import SOURCES, source_picture

EMBEDDED_BYTES = 16_000_000
FOLDER = "report.images"


class Gallery:
    """A run's sources and results, for a page in `folder`. That folder can then be moved whole."""

    def __init__(self, run: Run, folder: Path) -> None:
        self._run, self._folder = run, folder
        failed = {failure[:2] for failure in run.failures}
        made = ((m, pair) for m in run.methods for pair in run.pairs if (m, pair) not in failed)
        paths = {result: run.image_path(*result) for result in made}
        self._results = {result: path for result, path in paths.items() if path.exists()}
        stats = {path: path.stat() for path in self._results.values()}
        with_sources = 1 + len(SOURCES) / max(1, len(run.methods))
        self.embedded = sum(s.st_size for s in stats.values()) * with_sources <= EMBEDDED_BYTES
        inside = f"{folder}{os.sep}"
        # A name changes with its content, so it is also the key under which the file is current.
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
        #: What `write` puts into the folder, each with the function that gives its content.
        self.files: dict[str, Callable[[], bytes | None]] = {}
        if not self.embedded:
            self.files |= {name: path.read_bytes for path, name in self._copies.items()}
            self.files |= {name: partial(self._png, *at) for at, name in self._sources.items()}

    def write(self, files: WrittenFiles) -> None:
        """Write the images that the page links to and the folder lacks."""
        lacking = [name for name in self.files if not files.is_current(name, name)]
        one_writer = threading.Lock()

        def write(name: str) -> None:
            if content := self.files[name]():
                with one_writer:
                    files.write(name, content, name)
            advance()

        with progress("Copying images", len(lacking)) as advance:
            thread_map(write, lacking)

    def addresses(self) -> list[list[str | None]]:
        """For both sources and then each method, the address of its image of each pair."""
        pairs = list(self._run.pairs)
        sources = [thread_map(partial(self._source, role), pairs) for role in SOURCES]
        return sources + [[self._result(m, pair) for pair in pairs] for m in self._run.methods]

    def _png(self, role: Literal["a", "b"], pair: str) -> bytes | None:
        picture = source_picture(self._run, pair, role)
        if picture is None:
            return None
        if self.embedded:  # Slower, for a smaller page.
            return bytes(imagecodecs.png_encode(picture, level=1))
        return encode_image(picture, ".png")

    def _source(self, role: Literal["a", "b"], pair: str) -> str | None:
        if self.embedded:
            png = self._png(role, pair)
            return data_address(png) if png else None
        name = self._sources[role, pair]
        return name if (self._folder / name).exists() else None

    def _result(self, method: str, pair: str) -> str | None:
        path = self._results.get((method, pair))
        if path is None:
            return None
        if self.embedded:
            return data_address(path.read_bytes())
        if path in self._copies:
            return self._copies[path]
        return quote(path.relative_to(self._folder).as_posix(), errors="surrogateescape")


def data_address(png: bytes) -> str:
    return "data:image/png;base64," + b64encode(png).decode()

"""The images behind the page's viewer, each under the name by which the page asks for it."""

from functools import partial
from pathlib import Path
from urllib.parse import quote

import imagecodecs

from fusionmetrics._support.hashes import digest
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.images.roles import by_role
from fusionmetrics.reports.page.files import IMAGES, LazyFile
from fusionmetrics.reports.pictures import source_picture


class Gallery:
    """A run's sources and results. The page's folder holds all of them, so it can be moved."""

    def __init__(self, ranking: Ranking) -> None:
        self._run = run = ranking.run
        self._roles = list(by_role(ranking.source_names))
        failed = {failure[:2] for failure in run.failures}
        made = ((m, pair) for pair in run.pairs for m in run.methods if (m, pair) not in failed)
        paths = {result: run.image_path(*result) for result in made}
        self._results = {key: (path, path.stat()) for key, path in paths.items() if path.exists()}
        results = sum(status.st_size for _, status in self._results.values())
        #: In bytes, with the sources taken to be as large as the results.
        self.size = results * (1 + len(self._roles) / max(1, len(run.methods)))

    def place(self, folder: Path | None) -> tuple[dict[str, list[str]], dict[str, LazyFile]]:
        """For a page in `folder`, or with None for one that holds its images.

        Returns each pair's images, sources first and "" for a missing result, and those of them
        that are not in the folder already.
        """
        names: dict[str, list[str]] = {}
        files = {}
        inside = {
            method: folder is not None and self._lies_in(folder, method)
            for method in self._run.methods
        }
        for pair, info in self._run.pairs.items():
            names[pair] = [f"{IMAGES}/{info.digest[:20]}-{role}.png" for role in self._roles]
            for role, name in zip(self._roles, names[pair], strict=True):
                files[name] = LazyFile(partial(self._source, pair, role), name)
            for method, row in self._run.methods.items():
                name = ""
                if (method, pair) in self._results:
                    path, status = self._results[method, pair]
                    if folder and inside[method]:
                        name = quote(path.relative_to(folder).as_posix(), errors="surrogateescape")
                    else:
                        # New content gets a new name, or a browser would show what it has stored.
                        content = digest(method, row.origin.get("images"), pair, info.digest)
                        name = f"{IMAGES}/{content[:20]}.png"
                        stamp = f"{status.st_size} {status.st_mtime_ns}"
                        files[name] = LazyFile(path.read_bytes, stamp)
                names[pair].append(name)
        return names, files

    def _lies_in(self, folder: Path, method: str) -> bool:
        images = self._run.folder / self._run.methods[method].folder
        return images.is_relative_to(folder) and images.resolve().is_relative_to(folder.resolve())

    def _source(self, pair: str, role: str) -> bytes | None:
        picture = source_picture(self._run, pair, role)
        return None if picture is None else bytes(imagecodecs.png_encode(picture, level=1))

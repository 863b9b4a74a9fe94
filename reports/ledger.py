"""The list of the files that reports wrote into a folder, so that no one else's are touched."""

import json
from collections.abc import Mapping
from pathlib import Path

from fusionmetrics._support.files import write_atomically
from fusionmetrics._support.names import name_list
from fusionmetrics.errors import InputError


class Ledger:
    """Each of our files, relative to the folder, with a hash of what it was made from, or ""."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / "report.files"

    def claim(self, wanted: Mapping[str, str]) -> set[str]:
        """Take `wanted` for ours, and delete our other files. Returns those that are up to date."""
        try:
            ours = dict(json.loads(self._path.read_bytes())["files"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            ours = {}
        present = {name for name in wanted if (self._folder / name).exists()}
        if foreign := sorted(present - ours.keys()):
            raise InputError(
                f"{self._folder} already holds {name_list(foreign)}, which no report wrote. "
                "Move them, or choose another folder with --out."
            )
        for name in ours.keys() - wanted.keys():
            if (self._folder / name).parent.resolve().is_relative_to(self._folder.resolve()):
                (self._folder / name).unlink(missing_ok=True)
        done = {name for name in present if wanted[name] and wanted[name] == ours[name]}
        self.record({name: wanted[name] if name in done else "" for name in wanted})
        return done

    def record(self, files: Mapping[str, str]) -> None:
        content = {"format_version": 1, "files": files}
        write_atomically(self._path, json.dumps(content, indent=0, sort_keys=True).encode())

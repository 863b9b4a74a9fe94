"""The images that a run was asked to read, in a form that run.json can hold."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.benchmark.datasets.opening import built_in_named
from fusionmetrics.benchmark.pairing import Dataset, ReadOptions, Results, crop_alike, find_results
from fusionmetrics.errors import InputError

PathLike = str | os.PathLike[str]
ResultFolders = PathLike | Iterable[PathLike | tuple[str | None, Path]] | Mapping[str, PathLike]


@dataclass(frozen=True)
class Inputs:
    #: None is the demo set.
    dataset: PathLike | None
    split: str | None
    limit: int | None
    #: Each folder of results, after its label if it was given one.
    results: list[tuple[str | None, Path]]
    reading: ReadOptions

    @property
    def place(self) -> str:
        return place_of(self._named)

    @property
    def _named(self) -> PathLike:
        return "demo" if self.dataset is None else self.dataset

    def completed_from(self, record: Mapping[str, Any]) -> "Inputs":
        """With an earlier run's settings wherever none was given."""
        earlier, unset = Inputs.from_record(record), ReadOptions()
        given = {k: v for k, v in vars(self.reading).items() if v is not getattr(unset, k)}
        return Inputs(
            earlier.dataset if self.dataset is None else self.dataset,
            self.split or earlier.split,
            self.limit or earlier.limit,
            self.results,
            replace(earlier.reading, **given),
        )

    def open(self) -> tuple[Dataset, list[Results]]:
        """Pair the files and check their sizes."""
        dataset = open_dataset(self._named, self.split, self.limit, self.reading)
        found = [
            results
            for label, folder in self.results
            for results in find_results(folder, dataset, self.reading, label)
        ]
        return crop_alike(dataset, found)

    def sources(self) -> Dataset:
        """The dataset alone, as the run saw it. Results bear on that only by cropping it."""
        if self.reading.fit == "crop":
            return self.open()[0]
        return open_dataset(self._named, self.split, self.limit, self.reading)

    def record(self) -> dict[str, Any]:
        """JSON values. Files are not listed: a scanner may have named them after the patient."""
        return {
            "dataset": self.place,
            "split": self.split,
            "limit": self.limit,
            "results": [[label, str(folder.absolute())] for label, folder in self.results],
            "reading": _plain(asdict(self.reading)),
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Inputs":
        results = [(label, Path(folder)) for label, folder in record["results"]]
        reading = ReadOptions(**record["reading"])
        return cls(record["dataset"], record["split"], record["limit"], results, reading)


def place_of(dataset: PathLike) -> str:
    """A built-in dataset's name, or else an absolute path."""
    built_in = built_in_named(dataset)
    return built_in.name if built_in else str(Path(dataset).expanduser().absolute())


def result_folders(given: ResultFolders | None) -> list[tuple[str | None, Path]]:
    """Labels and folders, from a mapping or from texts of the form `NAME=DIR` or `DIR`."""
    if isinstance(given, Mapping):
        return [(str(label), Path(folder).expanduser()) for label, folder in given.items()]
    found: list[tuple[str | None, Path]] = []
    for each in [given] if isinstance(given, str | os.PathLike) else given or ():
        if isinstance(each, tuple):
            found.append(each)
            continue
        text = str(each)
        parts = [labelled_path(part) for part in text.split(",")]
        if not all(parts):
            parts = [labelled_path(text)]
        if not all(parts):
            raise InputError(
                f"There is no folder {text.rpartition('=')[2]} for --results {text}. "
                "Write NAME=DIR, and check the path."
            )
        found += filter(None, parts)
    return found


def labelled_path(text: str) -> tuple[str | None, Path] | None:
    """Both label and path may hold "=", so take the first reading whose path exists."""
    for cut in (-1, *(index for index, letter in enumerate(text) if letter == "=")):
        path = os.path.expanduser(text[cut + 1 :])  # noqa: PTH111 (Path("") would exist)
        if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a long label)
            return text[: max(cut, 0)] or None, Path(path)
    return None


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value

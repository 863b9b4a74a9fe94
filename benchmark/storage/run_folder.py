"""A finished run, and the files in which its folder holds it."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from fusionmetrics._support.hashes import content_digest, digest
from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.storage import format_1
from fusionmetrics.benchmark.storage.score_files import (
    SCORE_COLUMNS,
    TIME_COLUMNS,
    read_csv,
    to_csv,
)
from fusionmetrics.catalogue import convention
from fusionmetrics.errors import InputError
from fusionmetrics.images import Image, load_image
from fusionmetrics.images.roles import by_role
from fusionmetrics.profiles import Profile

if TYPE_CHECKING:
    from fusionmetrics.benchmark.pairing import ImageRef, Pair

FORMAT = "fusionmetrics run"
FORMAT_VERSION = 2
RECORD = "run.json"
FUSED = "fused"
#: What `detect` and `segment` add to the folder.
TASK_TABLE, TASK_RECORD = "tasks.csv", "tasks.json"


@dataclass(frozen=True, kw_only=True)
class MethodInfo:
    """One row of the leaderboard."""

    title: str
    #: Of its fused images, relative to the run folder.
    folder: str
    control: bool = False
    stretched: bool = False
    lossy: bool = False
    parameters: int | None = None
    #: Multiply-accumulates of one call, by PyTorch's counter, on the run's first pair.
    macs: int | None = None
    trained_on_these_pairs: bool = False
    note: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    #: Where it ran, such as "cpu" or a GPU's name. Empty for a folder of results.
    device: str = ""
    #: When and on what its images were made, such as "2027-01-31". Format 1 did not record them.
    date: str = ""
    hardware: str = ""
    #: Its id, revision, citation and contract, and hashes of its weights and its images.
    origin: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class MetricInfo:
    label: str
    direction: str
    #: Scores can be compared only where this agrees.
    revision: str = "1"


class PairInfo(NamedTuple):
    group: str
    #: The name of its image in each method's folder.
    file: str
    #: Hash of the sources.
    digest: str
    #: Rows and columns. Format 1 did not record them.
    size: list[int] | None = None
    #: Hash of the ground truth, if a metric has compared with it.
    truth: str = ""


class Failure(NamedTuple):
    method: str
    pair: str
    reason: str


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Run:
    """What `run` and `load_run` return. A failed cell is in `failures` and has no score."""

    folder: Path
    dataset: str
    #: Hash of the dataset's content.
    fingerprint: str
    signature: str
    credit: str = ""
    #: The dataset's name in papers, its kind of fusion, and what its sources are, where known.
    title: str = ""
    task: str | None = None
    source_names: list[str] = field(default_factory=list)
    methods: dict[str, MethodInfo]
    metrics: dict[str, MetricInfo]
    pairs: dict[str, PairInfo]
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: The arguments of `run` that bear on the numbers.
    options: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    #: The latest date of its rows, and their hardware.
    date: str = ""
    hardware: str = ""
    #: Columns dataset, method, pair, metric and value. An undefined value is NaN.
    scores: pd.DataFrame
    #: Columns dataset, method, pair and seconds. Folders of results have none.
    times: pd.DataFrame

    def __repr__(self) -> str:
        return (
            f"<Run in {self.folder}: {self.dataset}, {len(self.pairs)} pairs, "
            f"{len(self.methods)} methods, {len(self.failures)} failures>"
        )

    @cached_property
    def groups(self) -> dict[str, str]:
        """Each pair's group, such as its patient, with the pairs in natural order."""
        return {name: pair.group for name, pair in self.pairs.items()}

    @property
    def signed(self) -> dict[str, str]:
        """The parts of the signature by name, such as "profile" and "colour"."""
        return dict(part.split(":", 1) for part in self.signature.split("|") if ":" in part)

    def image_path(self, method: str, pair: str) -> Path:
        """Where the fused image is. There is none if the method failed."""
        return self.folder / self.methods[method].folder / self.pairs[pair].file

    def image(self, method: str, pair: str) -> Image:
        """The fused image, as it was scored."""
        # The run has allowed its size already.
        return load_image(self.image_path(method, pair), 65535, max_pixels=2**62)

    def row_digest(self, method: str) -> str:
        """Stands for all the images that it was scored on. Format 1 did not record it."""
        recorded = self.methods[method].origin.get("images")
        return recorded or digest(*self._digests_now(method).values())

    def image_digests(self, method: str) -> dict[str, str] | None:
        """The hash of each of its images, or None if one was changed or deleted after the run."""
        now = self._digests_now(method)
        is_intact = all(now.values()) and digest(*now.values()) == self.row_digest(method)
        return now if is_intact else None

    def sources(self, pair: str) -> list[Image]:
        """The source images, or none if the dataset has since moved or changed."""
        with suppress(InputError, OSError):
            return [source.read() for source in self.source_files(pair)]
        return []

    def source(self, pair: str, role: str) -> Image | None:
        """One of `sources`, by its role: "a", "b", "c" and so on."""
        with suppress(InputError, OSError, KeyError):
            return by_role(self.source_files(pair))[role].read()
        return None

    def source_files(self, pair: str) -> "tuple[ImageRef, ...]":
        """The sources, not yet read, or none if the dataset has since moved or changed."""
        found = self._sources[pair].sources if pair in self._sources else ()
        return found if digest(*(it.digest() for it in found)) == self.pairs[pair].digest else ()

    def _digests_now(self, method: str) -> dict[str, str]:
        def digest_of(pair: str) -> str:
            file = self.image_path(method, pair)
            return content_digest(file.read_bytes()) if file.is_file() else ""

        failed = {failure.pair for failure in self.failures if failure.method == method}
        pairs = [pair for pair in self.pairs if pair not in failed]
        return dict(zip(pairs, thread_map(digest_of, pairs), strict=True))

    @cached_property
    def _sources(self) -> "dict[str, Pair]":
        from fusionmetrics.benchmark.inputs import Inputs

        try:
            return {pair.id: pair for pair in Inputs.from_record(self.options).sources().pairs}
        except (InputError, KeyError):
            return {}

    def files(self) -> dict[str, bytes]:
        """The content of the files from which `load_run` reads this run, by name."""
        apart = ("folder", "scores", "times")
        record = {"format": FORMAT, "format_version": FORMAT_VERSION}
        record |= {f.name: getattr(self, f.name) for f in fields(self) if f.name not in apart}
        record["pairs"] = {name: pair._asdict() for name, pair in self.pairs.items()}
        record["failures"] = [failure._asdict() for failure in self.failures]
        text = json.dumps(record, indent=1, default=asdict) + "\n"
        return {
            "scores.csv": to_csv(self.scores),
            "times.csv": to_csv(self.times),
            RECORD: text.encode(),
        }


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Read the run that `run` left in `folder`."""
    folder = Path(folder).expanduser().absolute()
    record = read_record(folder)
    if record is None:
        raise InputError(
            f"{folder} holds no finished run. Give the --out folder of `fusionmetrics run`; "
            "if that run was interrupted, give its command again to finish it."
        )
    try:
        record["methods"] = {name: MethodInfo(**it) for name, it in record["methods"].items()}
        record["metrics"] = {key: _as_declared(key, it) for key, it in record["metrics"].items()}
        record["pairs"] = {name: PairInfo(**it) for name, it in record["pairs"].items()}
        record["failures"] = [Failure(**it) for it in record["failures"]]
        scores = read_csv(folder / "scores.csv", SCORE_COLUMNS)
        times = read_csv(folder / "times.csv", TIME_COLUMNS)
        return Run(folder=folder, scores=scores, times=times, **record)
    except (OSError, KeyError, TypeError) as error:
        raise InputError(
            f"The run in {folder} is damaged ({error}). Give its command again to mend it."
        ) from error


def fingerprint_of(pairs: Mapping[str, PairInfo]) -> str:
    """Of a dataset: its pairs' names, groups and content, and how they are read."""
    return digest([(name, pair.group, pair.digest) for name, pair in pairs.items()])


def metric_infos(profile: Profile) -> dict[str, MetricInfo]:
    return {c.key: MetricInfo(c.label, c.direction, c.revision) for c in profile.conventions}


def _as_declared(key: str, stored: dict[str, str]) -> MetricInfo:
    """A built-in metric's label and direction only shape a table, so today's hold."""
    with suppress(InputError):
        if (today := convention(key)).metric.built_in and today.key == key:
            stored = stored | {"label": today.label, "direction": today.direction}
    return MetricInfo(**stored)


def read_record(folder: Path) -> dict[str, Any] | None:
    """The fields of the folder's run.json, or None if it has none of ours."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(record, dict) or record.pop("format", None) != FORMAT:
        return None
    version = record.pop("format_version", None)
    if version == 1:
        with suppress(KeyError):  # `load_run` then says that it is damaged.
            format_1.upgrade(record)
        return record
    if version != FORMAT_VERSION:
        raise InputError(
            f"The run in {folder} has format {version}, and this release reads formats "
            f"up to {FORMAT_VERSION}. Upgrade fusionmetrics, or choose another folder."
        )
    return record

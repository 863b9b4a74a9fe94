"""What a run is to compute, and the keys under which each piece is stored."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from typing import NamedTuple

from fusionmetrics._support.file_names import file_names
from fusionmetrics._support.hashes import digest
from fusionmetrics._support.names import fold, listed
from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.entrants import Entrant
from fusionmetrics.benchmark.output import FUSED
from fusionmetrics.benchmark.pairing import Dataset, ImageRef, Results
from fusionmetrics.benchmark.storage.run_folder import MethodInfo, MetricInfo, PairInfo
from fusionmetrics.benchmark.workers.messages import Input, Job
from fusionmetrics.benchmark.workers.packing import packed
from fusionmetrics.images.levels import range_for
from fusionmetrics.methods import Choice
from fusionmetrics.profiles import Profile
from fusionmetrics.version import VERSION


class Place(NamedTuple):
    """Where a cell's image belongs in the run folder, and the hash of all that decides it."""

    pair: str
    label: str
    path: str
    key: str


class Plan:
    """Making one hashes every input, and fetches any weights that are missing."""

    def __init__(
        self, dataset: Dataset, entrants: dict[str, Entrant], profile: Profile, jpeg: int | None
    ) -> None:
        self.dataset, self.entrants, self.profile, self.jpeg = dataset, entrants, profile, jpeg
        hashed = thread_map(lambda pair: (_hashed(pair.a), _hashed(pair.b)), dataset.pairs)
        self.sources = {pair.id: both for pair, both in zip(dataset.pairs, hashed, strict=True)}
        self.results = {
            label: dict(
                zip(entrant.images, thread_map(_hashed, entrant.images.values()), strict=True)
            )
            for label, entrant in entrants.items()
            if isinstance(entrant, Results)
        }
        files = file_names(self.sources)
        self.pairs = {
            pair.id: PairInfo(pair.group, f"{files[pair.id]}.png", digest(a.digest, b.digest))
            for pair, (a, b) in zip(dataset.pairs, self.sources.values(), strict=True)
        }
        (top,) = file_names([dataset.name]).values()
        self.methods = {
            label: self._describe(entrants[label], f"{FUSED}/{top}/{folder}")
            for label, folder in file_names(entrants).items()
        }
        self.metrics = {
            each.key: MetricInfo(each.label, each.direction, each.revision)
            for each in profile.conventions
        }
        #: What each metric's values are stored under.
        self.metric_keys = {
            key: digest(key, metric.revision, profile.colour, jpeg, VERSION)[:16]
            for key, metric in self.metrics.items()
        }

    @cached_property
    def fingerprint(self) -> str:
        """Of the dataset: its pairs' names, groups and content, and how they are read."""
        return digest([(name, pair.group, pair.digest) for name, pair in self.pairs.items()])

    @cached_property
    def signature(self) -> str:
        images = (source.image for pair in self.sources.values() for source in pair)
        ranges = (each.window or range_for(each.plane.dtype, each.data_range) for each in images)
        signature = self.profile.signature(filter(None, ranges))
        return f"{signature}|jpeg:{self.jpeg}" if self.jpeg else signature

    @cached_property
    def identity(self) -> str:
        """Equal for two runs that ask for the same scores."""
        methods = [(label, asdict(info)) for label, info in self.methods.items()]
        return digest(self.dataset.name, self.fingerprint, methods, self.metric_keys)

    @cached_property
    def notes(self) -> list[str]:
        """What a reader should know, as far as that is clear before any work."""
        folders = [each for each in self.entrants.values() if isinstance(each, Results)]
        notes = [*self.dataset.notes, *(note for each in folders for note in each.notes)]
        lossy = [label for label, method in self.methods.items() if method.lossy]
        lossless = [label for label, it in self.methods.items() if not (it.lossy or it.control)]
        if lossy and lossless:
            notes.append(
                f"JPEG results ({listed(lossy)}) are ranked beside lossless ones "
                f"({listed(lossless)}), so the comparison is not like for like."
            )
        if self.jpeg:
            notes.append(f"Every result is scored after a JPEG round trip at quality {self.jpeg}.")
        return notes

    def places(self) -> Iterator[Place]:
        """Every cell that can have an image, pair by pair."""
        for pair in self.pairs:
            for label in self.methods:
                if label not in self.results or pair in self.results[label]:
                    yield self.place(pair, label)

    def place(self, pair: str, label: str) -> Place:
        method, info = self.methods[label], self.pairs[pair]
        results = self.results.get(label)
        maker = method.origin["fingerprint"] if results is None else results[pair].digest
        key = f"{info.digest} {maker[:32]} {VERSION}"
        return Place(pair, label, f"{method.folder}/{info.file}", key)

    def job(self, timeout: float | None, *, remote: bool) -> Job:
        choices = {label: it for label, it in self.entrants.items() if isinstance(it, Choice)}
        installed = [label for label, it in choices.items() if remote and it.method.builtin]
        return Job(
            {label: packed(choice, f"The method {label}") for label, choice in choices.items()},
            {label: self.methods[label].origin["fingerprint"] for label in installed},
            packed(self.profile, "One of your metrics"),
            self.jpeg,
            timeout,
        )

    def _describe(self, entrant: Entrant, folder: str) -> MethodInfo:
        if isinstance(entrant, Results):
            content = {pair: result.digest for pair, result in self.results[entrant.label].items()}
            return MethodInfo(
                title=entrant.label,
                folder=folder,
                lossy=any(image.lossy for image in entrant.images.values()),
                origin={"fingerprint": digest(content)},
            )
        entrant.prepare()
        origin = entrant.describe()
        shown = ("title", "control", "stretched", "parameters", "note", "options")
        return MethodInfo(
            folder=folder,
            trained_on_these_pairs=any(map(self._overlaps, origin["trained_on"])),
            **{name: origin.pop(name) for name in shown},
            origin=origin,
        )

    def _overlaps(self, trained_on: str) -> bool:
        """Whether "name" or "name:split" may cover a pair. One of no known split may be in any."""
        splits = {fold(pair.split) for pair in self.dataset.pairs}
        name, _, split = trained_on.rpartition(":")
        ours = fold(self.dataset.name)
        if _last_part(trained_on) == ours:
            return True
        return _last_part(name) == ours and bool(splits & {fold(split), ""} or split == "all")


def _last_part(name_or_path: str) -> str:
    return fold(name_or_path.rstrip("/").rpartition("/")[2])


def _hashed(image: ImageRef) -> Input:
    return Input(image, image.digest())

"""What a run is to compute, and where each image belongs."""

from collections.abc import Iterator
from functools import cached_property

from fusionmetrics._support.file_names import file_names
from fusionmetrics._support.hashes import digest
from fusionmetrics._support.names import listed
from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.datasets.overlap import has_seen
from fusionmetrics.benchmark.pairing import Dataset, ImageRef, Results
from fusionmetrics.benchmark.rows import KeptRow, MethodRow, Row
from fusionmetrics.benchmark.storage.run_folder import FUSED, MethodInfo, PairInfo, fingerprint_of
from fusionmetrics.benchmark.workers.messages import Input
from fusionmetrics.profiles import Profile


class Plan:
    """Making one hashes every input. `name` is what the run calls the dataset."""

    def __init__(
        self, dataset: Dataset, name: str, rows: dict[str, Row], profile: Profile, jpeg: int | None
    ) -> None:
        self.dataset, self.name, self.rows = dataset, name, rows
        self.profile, self.jpeg = profile, jpeg
        hashed = thread_map(lambda pair: tuple(map(_hashed, pair.sources)), dataset.pairs)
        self.sources = {pair.id: each for pair, each in zip(dataset.pairs, hashed, strict=True)}
        compared = dataset.pairs if profile.needs_truth else ()
        self.truths = {pair.id: _hashed(pair.truth) for pair in compared if pair.truth}
        self.results = {
            label: dict(zip(row.images, thread_map(_hashed, row.images.values()), strict=True))
            for label, row in rows.items()
            if isinstance(row, Results)
        }
        files = file_names(self.sources)
        self.pairs = {
            pair.id: PairInfo(
                pair.group,
                f"{files[pair.id]}.png",
                digest(*(source.digest for source in self.sources[pair.id])),
                list(pair.a.size),
                self.truths[pair.id].digest if pair.id in self.truths else "",
            )
            for pair in dataset.pairs
        }
        self.fingerprint = fingerprint_of(self.pairs)
        (top,) = file_names([name]).values()
        self.methods = {
            label: self._describe(rows[label], f"{FUSED}/{top}/{folder}")
            for label, folder in file_names(rows).items()
        }
        self._score_keys = {
            each.key: f"{each.key} {each.revision} {profile.colour} {jpeg}"
            for each in profile.conventions
        }
        #: For each row, why it can have no image of some pairs.
        self.absent = {label: self._absent(row) for label, row in rows.items()}

    @cached_property
    def signature(self) -> str:
        ranges = (file.image.range for file in self.inputs())
        signature = self.profile.signature(filter(None, ranges), self.dataset.source_counts)
        return f"{signature}|jpeg:{self.jpeg}" if self.jpeg else signature

    @cached_property
    def notes(self) -> list[str]:
        """What a reader should know, as far as that is clear before any work."""
        folders = [row for row in self.rows.values() if isinstance(row, Results)]
        notes = [*self.dataset.notes, *(note for each in folders for note in each.notes)]
        notes += self.profile.notes(self.dataset.source_counts, self.dataset.has_truth)
        lossy = [label for label, method in self.methods.items() if method.lossy]
        lossless = [label for label, it in self.methods.items() if not (it.lossy or it.control)]
        if lossy and lossless:
            notes.append(
                f"JPEG results ({listed(lossy)}) are ranked beside lossless ones "
                f"({listed(lossless)}), so the comparison is not like for like."
            )
        if self.jpeg:
            notes.append(f"Every result is scored after a JPEG round trip at quality {self.jpeg}.")
        return list(dict.fromkeys(notes))

    def inputs(self) -> Iterator[Input]:
        """Every source, and the ground truth where it is used."""
        yield from (source for sources in self.sources.values() for source in sources)
        yield from self.truths.values()

    def score_keys(self, pair: str) -> dict[str, str]:
        """What each metric's value is stored under: all that decides it, but for the images."""
        if not (truth := self.pairs[pair].truth):
            return self._score_keys
        return {
            each.key: self._score_keys[each.key] + f" {truth}" * (each.compares_with == "truth")
            for each in self.profile.conventions
        }

    def path(self, label: str, pair: str) -> str:
        """Of an image, relative to the run folder."""
        return f"{self.methods[label].folder}/{self.pairs[pair].file}"

    def pairs_of(self, label: str) -> Iterator[str]:
        """The pairs of which a row can have an image."""
        return (pair for pair in self.pairs if pair not in self.absent[label])

    def _absent(self, row: Row) -> dict[str, str]:
        if isinstance(row, KeptRow):
            return {each.pair: each.reason for each in row.run.failures if each.method == row.label}
        if isinstance(row, Results):
            return dict.fromkeys(
                self.pairs.keys() - row.images.keys(), "its result file is missing"
            )
        return {}

    def _describe(self, row: Row, folder: str) -> MethodInfo:
        if isinstance(row, KeptRow):
            return row.run.methods[row.label]
        if isinstance(row, MethodRow):
            origin = dict(row.description.record)
            origin["per_dataset"] = row.per_dataset
            shown = ("title", "control", "stretched", "parameters", "note", "options")
            return MethodInfo(
                folder=folder,
                trained_on_these_pairs=has_seen(origin["trained_on"], self.dataset),
                **{name: origin.pop(name) for name in shown},
                origin=origin,
            )
        lossy = any(image.lossy for image in row.images.values())
        return MethodInfo(title=row.label, folder=folder, lossy=lossy)


def _hashed(image: ImageRef) -> Input:
    return Input(image, image.digest())

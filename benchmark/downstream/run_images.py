"""The rows that a task scores: each method's stored images, and the sources as they are."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from fusionmetrics._support.names import look_up, name_list, pair_list
from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.downstream.frames import Frame
from fusionmetrics.benchmark.downstream.notes import Notes
from fusionmetrics.benchmark.pairing import ImageRef
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError
from fusionmetrics.images import Image
from fusionmetrics.images.roles import source_role


class Picture(NamedTuple):
    """An image that is yet to be read."""

    digest: str
    read: Callable[[], Image]

    def rgb(self) -> np.ndarray:
        """A new H×W×3 array of uint8, which is what models take."""
        pixels = np.atleast_3d(np.rint(self.read().pixels).astype(np.uint8))
        return pixels if pixels.shape[2] == 3 else pixels.repeat(3, axis=2)


class RunImages:
    def __init__(self, run: Run, notes: Notes) -> None:
        self.run, self._notes = run, notes
        run.source_files(next(iter(run.pairs)))  # opens the dataset before the threads ask for it
        self._sources = dict(zip(run.pairs, thread_map(run.source_files, run.pairs), strict=True))
        self.frames = {pair: self._frame(pair) for pair in run.pairs}
        count = min(filter(None, map(len, self._sources.values())), default=2)
        #: The place of each source in a pair, by the label of its row.
        self.sources = {self._source_label(index): index for index in range(count)}
        if cropped := [pair for pair, frame in self.frames.items() if frame.uncropped]:
            notes.add(f"The run cropped {pair_list(cropped)}, so the labels were cut likewise.")

    def row_named(self, name: str) -> str:
        """A method, `source-a`, or the name of a source, such as `infrared`."""
        rows = dict(zip(self.run.source_names, self.sources, strict=False))
        rows |= {label: label for label in (*self.run.methods, *self.sources)}
        return look_up(name, rows, "method")

    def complete(self, rows: Iterable[str], pairs: Collection[str]) -> list[str]:
        """Without the methods that failed on some of `pairs`, as their scores would not compare."""
        rows = list(dict.fromkeys(rows))
        wanted = set(pairs)
        failed = {it.method for it in self.run.failures if it.pair in wanted} - self.sources.keys()
        if left_out := [row for row in rows if row in failed]:
            self._notes.add(f"Left out, as some fused images are missing: {name_list(left_out)}.")
        if len(left_out) == len(rows):
            raise InputError("No method has an image of every labelled pair. Complete the run.")
        return [row for row in rows if row not in failed]

    def pictures(
        self, methods: Iterable[str] | None, pairs: Collection[str]
    ) -> dict[str, dict[str, Picture]]:
        """By row and pair: those of the sources, and of `methods` or else of all."""
        rows = [*(map(self.row_named, methods) if methods else self.run.methods), *self.sources]
        if not all(self._sources[pair] for pair in pairs):
            self._notes.add("The sources are not scored, as they have moved or changed.")
            rows = [row for row in rows if row not in self.sources]
        return {row: self._pictures(row, pairs) for row in self.complete(rows, pairs)}

    def _pictures(self, row: str, pairs: Collection[str]) -> dict[str, Picture]:
        if row in self.sources:
            files = {pair: self._sources[pair][self.sources[row]] for pair in pairs}
            return {pair: Picture(file.digest(), file.read) for pair, file in files.items()}
        if (digests := self.run.image_digests(row)) is None:
            raise InputError(
                f"Images in {self.run.folder / self.run.methods[row].folder} were changed or "
                "deleted after the run. Give the run's command again, with --force."
            )
        return {pair: Picture(digests[pair], partial(self.run.image, row, pair)) for pair in pairs}

    def _frame(self, pair: str) -> Frame:
        files: tuple[ImageRef, ...] = self._sources[pair]
        was_cropped = self.run.options.get("reading", {}).get("fit") == "crop"
        if files:
            sizes = frozenset(file.stored.size for file in files)
            is_cut = was_cropped and sizes != {files[0].size}
            return Frame(files[0].size, sizes if is_cut else frozenset())
        size = self.run.pairs[pair].size
        if was_cropped or size is None:
            raise InputError(
                f"The sources of the run in {self.run.folder} have moved or changed, and their "
                "sizes are needed to place the labels. Put them back, or make the run again."
            )
        return Frame((size[0], size[1]))

    def _source_label(self, index: int) -> str:
        """It takes the place of the run's control, which may have another source's colour."""
        label = f"source-{source_role(index)}"
        method = self.run.methods.get(label)
        is_taken = method is not None and not (method.control and method.origin.get("id") == label)
        return f"{label} (control)" if is_taken else label

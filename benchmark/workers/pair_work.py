"""Fusing and scoring one pair. Runs do this in workers, and `score` and `fuse` in threads."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Any

import imagecodecs
import numpy as np

from fusionmetrics._support.user_code import describe_error
from fusionmetrics.benchmark.probe import probe_pair
from fusionmetrics.benchmark.workers import observing
from fusionmetrics.benchmark.workers.messages import (
    Failed,
    Fused,
    Input,
    Making,
    Outcome,
    Scored,
    Step,
    Task,
)
from fusionmetrics.errors import InputError
from fusionmetrics.images import Image, load_image, result_notes, through_jpeg
from fusionmetrics.images.writing import encode_image
from fusionmetrics.methods.levels import to_levels
from fusionmetrics.profiles import Profile
from fusionmetrics.scoring import Scorer

_REASON_LENGTH = 600

#: Calls a row's method. Gives the image, how it was made, and the files that were imported.
Fuse = Callable[[Step, Sequence[Image]], tuple[np.ndarray, Making, dict[str, str]]]


class _BadInput(Exception):
    """One of the user's image files cannot be read."""


class PairWork:
    """One task. `warned` gives the warnings since it was last called, where they are collected."""

    def __init__(
        self,
        task: Task,
        *,
        fuse: Fuse | None = None,
        profile: Profile | None = None,
        jpeg: int | None = None,
        warned: Callable[[], list[str]] = list,
    ) -> None:
        self._task, self._fuse, self._profile, self._jpeg = task, fuse, profile, jpeg
        self._warned = warned
        self._source_notes: list[str] = []
        self._scorers: dict[tuple[str, ...], Scorer] = {}

    def outcomes(self) -> Iterator[Outcome]:
        for step in self._task.steps:
            try:
                yield from self._take(step)
            except _BadInput as error:
                yield Failed(self._task.pair, step.label, str(error), bad_input=True)
            except (Exception, SystemExit) as error:
                yield Failed(self._task.pair, step.label, reason_for(error))

    def _take(self, step: Step) -> Iterator[Outcome]:
        self._warned()
        sources = self._sources
        making = Making([])
        imported: dict[str, str] = {}
        if step.result:
            image = _read(step.result)
        elif step.png:
            image = _as_image(imagecodecs.png_decode(step.png))
        else:
            assert self._fuse
            levels, making, imported = self._fuse(step, sources)
            image = _as_image(levels)
        notes = [*self._source_notes, *self._warned()]
        notes += result_notes(image, sources, may_equal_source=step.control)
        notes = list(dict.fromkeys(notes))
        if step.send:
            png = encode_image(_levels(image) if step.result else levels, ".png")
            today, hardware = date.today().isoformat(), observing.hardware()
            making = making._replace(notes=notes, date=today, hardware=hardware)
            yield Fused(self._task.pair, step.label, png, making, imported)
        yield Scored(self._task.pair, step.label, self._score(step.metrics, image), notes)

    @cached_property
    def _sources(self) -> tuple[Image, ...]:
        images = tuple(map(_read, self._task.sources)) or probe_pair()
        self._source_notes = self._warned()
        return images

    def _score(self, metrics: tuple[str, ...], fused: Image) -> dict[str, tuple[float, str]]:
        if not (metrics and self._profile):
            return {}
        if metrics not in self._scorers:
            # What is kept of the sources pays only if another result follows.
            memory: dict[str, Any] = {"memory": 0} if len(self._task.steps) == 1 else {}
            profile = self._profile.only(metrics)
            truth = _read(self._task.truth) if self._task.truth and profile.needs_truth else None
            self._scorers[metrics] = Scorer(*self._sources, truth=truth, profile=profile, **memory)
        if self._jpeg:
            fused = _as_image(through_jpeg(fused.pixels, self._jpeg))
        scores = self._scorers[metrics].quietly(fused)
        return {key: (float(value), scores.undefined.get(key, "")) for key, value in scores.items()}


def reason_for(error: BaseException) -> str:
    text = str(error) if isinstance(error, InputError) else describe_error(error)
    return textwrap.shorten(text, _REASON_LENGTH)


def _read(file: Input) -> Image:
    try:
        image = file.image.read()
    except InputError as error:
        raise _BadInput(error) from error
    if file.digest and file.image.digest() != file.digest:
        raise _BadInput(f"{image.name} has changed since the run began. Run again.")
    return image


def _as_image(levels: np.ndarray) -> Image:
    ranges = None if levels.dtype == np.uint8 else 65535
    return load_image(levels, ranges, name="the fused image")


def _levels(image: Image) -> np.ndarray:
    pixels = image.pixels
    return pixels if pixels.dtype == np.uint8 else to_levels(pixels, 255, "plain", 65535)

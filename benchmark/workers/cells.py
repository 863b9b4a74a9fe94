"""Fusing and scoring one pair, inside a worker."""

import pickle
import random
import sys
import textwrap
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import imagecodecs
import numpy as np

from fusionmetrics._support.user_code import FileFunction, describe_error
from fusionmetrics.benchmark.workers.messages import (
    Calling,
    Cell,
    Failed,
    Fused,
    Input,
    Job,
    Scored,
    Task,
)
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images import Image, load_image, through_jpeg
from fusionmetrics.images.writing import encode_image
from fusionmetrics.methods import Choice
from fusionmetrics.methods.levels import to_levels
from fusionmetrics.profiles import Profile
from fusionmetrics.scoring import Scorer

_WARM_UP_SIDE = 64
# A first call that is quicker hides no warm-up, and one that is slower is too dear to repeat.
_REPEATED_SECONDS = (0.05, 10)
_REASON_LENGTH = 600


class _BadInput(Exception):
    """One of the user's image files cannot be read."""


class Bench:
    """What a worker keeps for the length of a job."""

    def __init__(self, job: Job, reply: Callable[[object], None]) -> None:
        self.job, self.reply = job, reply
        self._choices: dict[str, Choice] = {}
        self._warm: set[object] = set()
        self._notes: list[str] = []
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = self._note  # type: ignore[assignment]

    def perform(self, task: Task) -> None:
        source_notes: list[str] = []

        @cache
        def sources() -> tuple[Image, Image]:
            images = _read(task.a), _read(task.b)
            source_notes.extend(self._notes)
            return images

        @cache
        def scorer(metrics: tuple[str, ...]) -> Scorer:
            return Scorer(*sources(), profile=self._profile.only(metrics))

        for cell in task.cells:
            try:
                self._notes = source_notes.copy()
                fused = self._fused(task.pair, cell, *sources())
                values = self._score(scorer(cell.metrics), fused) if cell.metrics else {}
                self.reply(Scored(task.pair, cell.label, values))
            except _BadInput as error:
                self.reply(Failed(task.pair, cell.label, str(error), bad_input=True))
            except BaseException as error:  # `sys.exit()` in a method, too
                self.reply(Failed(task.pair, cell.label, _reason(error)))

    def _fused(self, pair: str, cell: Cell, a: Image, b: Image) -> Image:
        """The image to score. The run is sent it, unless it has it already."""
        if cell.png:
            return _as_image(imagecodecs.png_decode(cell.png))
        seconds = None
        if cell.result:
            image = _read(cell.result)
            levels = image.pixels
            if levels.dtype != np.uint8:
                levels = to_levels(levels, 255, "plain", 65535)
        else:
            levels, seconds = self._timed(self._choice(cell.label), a, b)
            image = _as_image(levels)
        if not cell.stored:
            if _is_constant(levels) and not (_is_constant(a.pixels) and _is_constant(b.pixels)):
                self._notes.append("The result is constant: one flat level, with no picture.")
            notes = list(dict.fromkeys(self._notes))
            self.reply(Fused(pair, cell.label, encode_image(levels, ".png"), seconds, notes))
        return image

    def _score(self, scorer: Scorer, fused: Image) -> dict[str, tuple[float, str]]:
        if self.job.jpeg:
            fused = _as_image(through_jpeg(fused.pixels, self.job.jpeg))
        scores = scorer.quietly(fused)
        return {key: (float(value), scores.undefined.get(key, "")) for key, value in scores.items()}

    def _timed(self, choice: Choice, a: Image, b: Image) -> tuple[np.ndarray, float]:
        """Fuse, with imports, compiling and the loading of weights kept out of the time."""
        method = choice.method
        if method.builtin:
            kind = (choice.label, *((x.pixels.dtype, x.pixels.ndim) for x in (a, b)))
            if kind not in self._warm:
                self._warm.add(kind)
                _warm_up(choice, a, b)
            return self._call(choice, a, b)
        # A user's method may take one size only, or compile for each, so it gets no crop.
        levels, seconds = self._call(choice, a, b)
        if choice.label not in self._warm:
            self._warm.add(choice.label)
            if _REPEATED_SECONDS[0] < seconds < _REPEATED_SECONDS[1]:
                levels, seconds = self._call(choice, a, b)
        return levels, seconds

    def _call(self, choice: Choice, a: Image, b: Image) -> tuple[np.ndarray, float]:
        if not choice.method.builtin:
            _seed()
        if self.job.timeout:
            self.reply(Calling())
        start = time.perf_counter()
        levels = choice.fuse(a, b)
        return levels, time.perf_counter() - start

    def _choice(self, label: str) -> Choice:
        if label not in self._choices:
            choice: Choice = pickle.loads(self.job.methods[label])
            choice.prepare()
            if isinstance(choice.method.function, FileFunction):
                with choice.method.function.opened():
                    pass  # Its imports are not part of any call's time, or timeout.
            expected = self.job.fingerprints.get(label)
            if expected and choice.fingerprint() != expected:
                raise InputError(
                    "A worker's code or weights for this method differ from this machine's. "
                    "Give every machine the same installation, and run again."
                )
            self._choices[label] = choice
        return self._choices[label]

    @cached_property
    def _profile(self) -> Profile:
        return pickle.loads(self.job.profile)

    def _note(self, message: Warning, category: type[Warning], *place: Any) -> None:
        if issubclass(category, InputWarning):
            self._notes.append(str(message))
        else:
            sys.stderr.write(warnings.formatwarning(message, category, *place[:2]))


def _read(file: Input) -> Image:
    try:
        image = file.image.read()
    except InputError as error:
        raise _BadInput(error) from error
    if file.image.digest() != file.digest:
        raise _BadInput(f"{image.name} has changed since the run began. Run again.")
    return image


def _as_image(levels: np.ndarray) -> Image:
    return load_image(levels, None if levels.dtype == np.uint8 else 65535, name="the fused image")


def _is_constant(pixels: np.ndarray) -> bool:
    first = pixels[0, 0]
    # One row settles it for nearly every picture.
    return bool((pixels[len(pixels) // 2] == first).all() and (pixels == first).all())


def _warm_up(choice: Choice, a: Image, b: Image) -> None:
    side = max(_WARM_UP_SIDE, choice.method.min_size)
    top, left = (max(0, (length - side) // 2) for length in a.size)
    middle = np.s_[top : top + side, left : left + side]
    try:
        choice.fuse(*(replace(x, pixels=x.pixels[middle].copy()) for x in (a, b)))
    except InputError:
        return  # The crop is too small for these options. The whole pair may not be.


def _seed() -> None:
    """Make a method that draws random numbers independent of what its worker did before."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)


def _reason(error: BaseException) -> str:
    text = str(error) if isinstance(error, InputError) else describe_error(error)
    return textwrap.shorten(text, _REASON_LENGTH)

"""Loading, calling and timing the methods of a job, inside a worker."""

import pickle
import random
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from fusionmetrics._support.user_code import FileFunction
from fusionmetrics.benchmark.workers import observing
from fusionmetrics.benchmark.workers.costs import count_macs
from fusionmetrics.benchmark.workers.messages import (
    Calling,
    Description,
    Devices,
    Failed,
    Job,
    Making,
    Step,
    description_of,
)
from fusionmetrics.errors import InputError
from fusionmetrics.images import Image
from fusionmetrics.methods import Choice, resolve
from fusionmetrics.methods.torch_models import count_parameters, on_each_model

_WARM_UP_SIDE = 64
# A first call that is quicker hides no warm-up, and one that is slower is too dear to repeat.
_REPEATED_SECONDS = (0.05, 10)


class MethodCalls:
    def __init__(self, job: Job, reply: Callable[[object], None]) -> None:
        self._job, self._reply = job, reply
        self._choices: dict[str, Choice] = {}
        self._warm: set[object] = set()
        self._parameters: int | None = None
        self._imported = observing.watch_imports() if job.isolated else {}

    def describe(self) -> Description | Failed:
        try:
            return description_of(self._choice(""))
        except InputError as error:
            return Failed("", "", str(error))

    def _choice(self, label: str) -> Choice:
        name = "" if self._job.isolated else label
        if name not in self._choices:
            choice = resolve(pickle.loads(self._job.methods[name]))
            choice.prepare()
            if isinstance(function := choice.method.function, FileFunction):
                # Its text came with the job, and may differ from the file by now.
                self._imported.pop(str(function.file.path), None)
            if (expected := self._job.digests.get(name)) and choice.digest() != expected:
                raise InputError(
                    "A worker's revision or weights of this method differ from this machine's. "
                    "Give every machine the same installation, and run again."
                )
            self._choices[name] = choice
        return self._choices[name]

    def fuse(
        self, step: Step, sources: Sequence[Image]
    ) -> tuple[np.ndarray, Making, dict[str, str]]:
        """Imports, compiling and the loading of weights are kept out of the time."""
        choice = self._choice(step.label)
        if choice.method.builtin:
            self._warm_up_on_a_crop(choice, sources)
            levels, seconds = self._call(choice, sources)
        else:
            with choice.opened():
                levels, seconds = self._call_users(choice, sources, step.timed)
        device = observing.device_name()
        macs = self._count(choice, sources) if step.counted and "torch" in sys.modules else None
        return levels, Making([], seconds, device, self._parameters, macs), dict(self._imported)

    def _count(self, choice: Choice, sources: Sequence[Image]) -> int | None:
        from fusionmetrics.methods.networks import runtime

        with runtime.counting():
            return count_macs(lambda: self._call(choice, sources))

    def _warm_up_on_a_crop(self, choice: Choice, sources: Sequence[Image]) -> None:
        kind = (choice.label, *((image.pixels.dtype, image.pixels.ndim) for image in sources))
        if kind in self._warm:
            return
        self._warm.add(kind)
        side = max(_WARM_UP_SIDE, choice.method.min_size)
        top, left = (max(0, (length - side) // 2) for length in sources[0].size)
        middle = np.s_[top : top + side, left : left + side]
        with suppress(InputError):  # The crop is too small for these options. The pair may not be.
            choice.fuse(*(replace(image, pixels=image.pixels[middle].copy()) for image in sources))
            self._reply(Devices(observing.free_gpus()))

    def _call_users(
        self, choice: Choice, sources: Sequence[Image], timed: bool
    ) -> tuple[np.ndarray, float]:
        """A user's method may take one size only, or compile for each, so it gets no crop."""
        _seed()
        if self._warm:
            return self._call(choice, sources)
        models: dict[int, Any] = {}
        with on_each_model(lambda model: models.setdefault(id(model), model)):
            levels, seconds = self._call(choice, sources)
        self._warm.add(choice.label)
        self._parameters = count_parameters(models.values()) or None
        self._reply(Devices(observing.free_gpus()))
        if timed and _REPEATED_SECONDS[0] < seconds < _REPEATED_SECONDS[1]:
            _seed()
            return self._call(choice, sources)
        return levels, seconds

    def _call(self, choice: Choice, sources: Sequence[Image]) -> tuple[np.ndarray, float]:
        if self._job.timeout:
            self._reply(Calling())
        observing.synchronise()
        start = time.perf_counter()
        levels = choice.fuse(*sources)
        observing.synchronise()
        return levels, time.perf_counter() - start


def _seed() -> None:
    """Make a method that draws random numbers independent of what its worker did before."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)

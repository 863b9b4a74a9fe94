"""Decorators that declare a metric, its variants and its quality map."""

import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, Protocol, TypeVar, overload

import numpy as np

from fusionmetrics import catalogue
from fusionmetrics._support.names import fold
from fusionmetrics._support.user_code import code_digest
from fusionmetrics.catalogue.entries import (
    ARROWS,
    UNBOUNDED,
    ComparesWith,
    Convention,
    Direction,
    Metric,
    StackForm,
)
from fusionmetrics.catalogue.functions import (
    MetricOfOneImage,
    MetricOfSources,
    help_text,
    public_function,
)
from fusionmetrics.citations import Citation
from fusionmetrics.errors import InputError
from fusionmetrics.numerics.fusion import Fusion, GreyImage

F = TypeVar("F", bound=Callable[..., Any])


class _Declaration(Protocol):
    """Tells editors and type checkers which signature the public function has."""

    @overload
    def __call__(self, compute: Callable[[Fusion], float], /) -> MetricOfSources: ...
    @overload
    def __call__(self, compute: Callable[[GreyImage], float], /) -> MetricOfOneImage: ...


def metric(
    label: str,
    title: str,
    *,
    citations: Iterable[Citation],
    range: tuple[float, float],
    compares_with: ComparesWith = "sources",
    stacks: StackForm = "none",
    direction: Direction = "higher",
    min_size: int = 1,
    aliases: tuple[str, ...] = (),
    symmetric: bool = True,
    revision: str = "1",
) -> _Declaration:
    """Declare a function as the metric of its name, and replace it by the public function.

    It gets a `Fusion`, or the fused `GreyImage` if it compares with "nothing". Raise `revision`
    whenever its numbers change: stored scores are used again while it stays the same.
    """

    def declare(compute: Callable[[Any], float], /) -> Any:
        declared = Metric(
            compute.__name__,
            label,
            title,
            direction,
            tuple(citations),
            aliases,
        )
        declared.conventions[""] = Convention(
            declared, "", compute, range, min_size, (), revision, compares_with, stacks, symmetric
        )
        declared.function = public_function(declared)
        catalogue.add(declared)
        return declared.function

    return declare


def variant(
    of: MetricOfSources | MetricOfOneImage,
    name: str,
    *,
    range: tuple[float, float] | None = None,
    min_size: int | None = None,
    compares_with: ComparesWith | None = None,
    stacks: StackForm | None = None,
    symmetric: bool = True,
    citations: Iterable[Citation] = (),
    revision: str = "1",
) -> Callable[[F], F]:
    """Declare another convention of a metric. Its docstring says what differs, and who uses it.

    If it compares with the "truth", its `Fusion` has the ground truth as the only source.
    """

    def declare(compute: F) -> F:
        parent = of.metric
        parent.conventions[name] = Convention(
            parent,
            name,
            compute,
            range or parent.default.range,
            min_size or parent.default.min_size,
            tuple(citations),
            revision,
            compares_with or parent.default.compares_with,
            stacks or parent.default.stacks,
            symmetric and parent.default.symmetric,
        )
        of.__doc__ = help_text(parent)
        return compute

    return declare


def quality_map(of: MetricOfSources) -> Callable[[F], F]:
    """Declare the function that gives a metric's per-pixel values and weights."""

    def declare(function: F) -> F:
        of.metric.quality_map = function
        return function

    return declare


def register_metric(
    name: str,
    *,
    direction: Direction,
    label: str | None = None,
    range: tuple[float, float] = UNBOUNDED,
    min_size: int = 1,
) -> Callable[[F], F]:
    """Register `function(a, b, fused)` as a metric that `score` and `run` know by name.

    It gets three grey float64 arrays on 0..255, its own copies, and returns a number.
    `direction` says which values are better: "higher", "lower" or "zero". For more than two
    sources it is NaN.

    >>> @register_metric("peak", direction="higher")
    ... def peak(a, b, fused):
    ...     return fused.max()
    """
    if direction not in ARROWS:
        raise InputError(f"direction is {direction!r}. Choose from: {', '.join(ARROWS)}.")
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(f"A metric's name holds letters, digits, _ and - only, unlike {name!r}.")
    built_in = (m for m in catalogue.metrics().values() if m.built_in)
    if fold(name) in {"all", *(fold(n) for m in built_in for n in (m.id, *m.aliases))}:
        raise InputError(f"The name {name!r} is built in. Give your metric another.")

    def declare(function: F) -> F:
        @wraps(function)
        def compute(fusion: Fusion) -> float:
            return float(function(*(image.pixels.astype(np.float64) for image in fusion.images)))

        declared = Metric(name, label or name, label or name, direction, built_in=False)
        declared.conventions[""] = Convention(
            declared, "", compute, range, min_size, revision=code_digest(function)[:8]
        )
        catalogue.add(declared)
        return function

    return declare

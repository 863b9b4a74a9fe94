"""Decorators that declare a metric and make its public function."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from fusionmetrics import catalogue
from fusionmetrics._support.names import fold
from fusionmetrics._support.user_code import code_digest
from fusionmetrics.catalogue import ARROWS, UNBOUNDED, Convention, Direction, Metric
from fusionmetrics.citations import Citation
from fusionmetrics.errors import InputError
from fusionmetrics.numerics.triple import GreyImage, Triple

F = TypeVar("F", bound=Callable[..., Any])
PublicFunction = Callable[..., Any]


def metric(
    label: str,
    title: str,
    *,
    citation: Citation,
    range: tuple[float, float],
    direction: Direction = "higher",
    min_size: int = 1,
    aliases: tuple[str, ...] = (),
    symmetric: bool = True,
) -> Callable[[Callable[[Any], float]], PublicFunction]:
    """Declare a function of a `Triple`, or of the fused `GreyImage`, as the metric of its name."""

    def declare(compute: Callable[[Any], float]) -> PublicFunction:
        needs_sources = GreyImage not in compute.__annotations__.values()
        declared = Metric(
            compute.__name__, label, title, direction, citation, aliases, needs_sources, symmetric
        )
        declared.conventions[""] = Convention(declared, "", compute, range, min_size)
        catalogue.add(declared)
        declared.function = _public_function(declared)
        return declared.function

    return declare


def variant(
    of: PublicFunction,
    name: str,
    *,
    range: tuple[float, float] | None = None,
    min_size: int | None = None,
    citation: Citation | None = None,
) -> Callable[[F], F]:
    """Declare another convention of a metric. Its docstring says what differs, and who uses it."""

    def declare(compute: F) -> F:
        parent: Metric = of.metric  # type: ignore[attr-defined]
        bounds, size = range or parent.default.range, min_size or parent.default.min_size
        parent.conventions[name] = Convention(parent, name, compute, bounds, size, citation)
        of.__doc__ = _documentation(parent)
        return compute

    return declare


def quality_map(of: PublicFunction) -> Callable[[F], F]:
    """Declare the function that gives a metric's per-pixel values and weights."""

    def declare(local: F) -> F:
        of.metric.local = local  # type: ignore[attr-defined]
        return local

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
    `direction` says which values are better: "higher", "lower" or "zero".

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
        def compute(triple: Triple) -> float:
            return float(function(*(plane.pixels.astype(np.float64) for plane in triple.planes)))

        declared = Metric(name, label or name, label or name, direction, built_in=False)
        declared.conventions[""] = Convention(
            declared, "", compute, range, min_size, revision=code_digest(function)[:8]
        )
        catalogue.add(declared)
        return function

    return declare


def _public_function(declared: Metric) -> PublicFunction:
    def evaluate(images: dict[str, Any], variant: str | None, data_range: Any) -> Any:
        from fusionmetrics.scoring import evaluate_one

        chosen = catalogue.convention(f"{declared.id}:{variant or ''}")
        return evaluate_one(chosen, images, data_range)

    def of_triple(
        a: Any, b: Any, *, fused: Any, variant: str | None = None, data_range: Any = None
    ) -> Any:
        return evaluate({"a": a, "b": b, "fused": fused}, variant, data_range)

    def of_image(fused: Any, *, variant: str | None = None, data_range: Any = None) -> Any:
        return evaluate({"fused": fused}, variant, data_range)

    function: Any = of_triple if declared.needs_sources else of_image
    function.__name__ = function.__qualname__ = declared.id
    function.__module__ = declared.default.compute.__module__
    function.__doc__ = _documentation(declared)
    function.metric = declared
    return function


def _documentation(declared: Metric) -> str:
    default, source = declared.default, declared.citation
    best = (
        "Best at 0" if declared.direction == "zero" else f"{declared.direction.title()} is better"
    )
    order = "does not matter" if declared.symmetric else "can matter"
    facts = [
        f"{best}. Range {default.range[0]:g} to {default.range[1]:g}.",
        f"NaN under {default.min_size} pixels a side." * (default.min_size > 1),
        f"The order of the sources {order}." * declared.needs_sources,
    ]
    parts = [
        inspect.getdoc(default.compute),
        " ".join(filter(None, facts)),
        *(f'variant="{name}": {found.description}' for name, found in declared.variants.items()),
        "Images are arrays, tensors, PIL images or paths, and floats need `data_range`.\n"
        "A batch gives an array with one value for each image.",
        f"{source}" + (f", doi:{source.doi}" if source and source.doi else ""),
    ]
    return "\n\n".join(filter(None, parts))

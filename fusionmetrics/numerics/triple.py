"""The images that a metric sees, and the intermediates that metrics share through them."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
Transform = Callable[[np.ndarray], np.ndarray]


class Undefined(Exception):
    """Raised by a metric that has no value on its images. The text says why."""


@dataclass
class MemoryBudget:
    """How many more bytes of work on the sources may be kept for later fused images."""

    bytes_left: int = 0


@dataclass(eq=False)
class GreyImage:
    """One grey image on 0..255, C-contiguous."""

    pixels: np.ndarray
    memo: dict[Hashable, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Sources:
    a: GreyImage
    b: GreyImage
    budget: MemoryBudget = field(default_factory=MemoryBudget)
    memo: dict[Hashable, Any] = field(default_factory=dict)

    def __iter__(self) -> Iterator[GreyImage]:
        return iter((self.a, self.b))

    def keep(self, key: Hashable, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """Compute a bulky array, and keep it for later fused images while the budget lasts."""
        if key in self.memo:
            return self.memo[key]
        array = compute()
        if array.nbytes <= self.budget.bytes_left:
            self.budget.bytes_left -= array.nbytes
            self.memo[key] = array
        return array


@dataclass(eq=False)
class Triple:
    sources: Sources
    fused: GreyImage
    memo: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def planes(self) -> tuple[GreyImage, GreyImage, GreyImage]:
        return self.sources.a, self.sources.b, self.fused

    @property
    def shape(self) -> tuple[int, ...]:
        return self.fused.pixels.shape

    def each(self, function: Callable[..., np.ndarray], *arguments: Hashable) -> list[np.ndarray]:
        """`function(plane, *arguments)` of A, B and F. The sources' results may be kept."""
        kept = (
            self.sources.keep((function, s, *arguments), partial(function, s, *arguments))
            for s in self.sources
        )
        return [*kept, function(self.fused, *arguments)]


def shared(function: F) -> F:
    """Compute once for the plane, sources or triple that is the first argument."""

    @wraps(function)
    def remembered(owner: GreyImage | Sources | Triple, *arguments: Hashable) -> Any:
        key = function, *arguments
        if key not in owner.memo:
            owner.memo[key] = function(owner, *arguments)
        return owner.memo[key]

    return cast(F, remembered)


def reusable(function: F) -> F:
    """Pass a function of the sources through `Sources.keep`."""

    @wraps(function)
    def remembered(sources: Sources, *arguments: Hashable) -> Any:
        return sources.keep((function, *arguments), lambda: function(sources, *arguments))

    return cast(F, remembered)


@shared
def transformed(triple: Triple, transform: Transform) -> Triple:
    """The triple with each image halved, stretched or the like."""
    fused = GreyImage(transform(triple.fused.pixels))
    return Triple(_transformed_sources(triple.sources, transform), fused)


@shared
def _transformed_sources(sources: Sources, transform: Transform) -> Sources:
    a, b = (GreyImage(transform(source.pixels)) for source in sources)
    return Sources(a, b, sources.budget)


@shared
def is_constant(plane: GreyImage) -> bool:
    pixels = plane.pixels
    middle = pixels[len(pixels) // 2]  # settles it for nearly every real image
    return bool(middle.min() == middle.max() and pixels.min() == pixels.max())


def require_variation(triple: Triple, fused_too: bool = True) -> None:
    """Raise `Undefined` if a source, or the fused image, is constant."""
    names = ("source A", "source B", "the fused image")[: 2 + fused_too]
    for name, plane in zip(names, triple.planes, strict=False):
        if is_constant(plane):
            raise Undefined(f"{name} is constant")


Plane, Allowance = GreyImage, MemoryBudget  # until scoring.py uses evaluation.py

"""The images that a metric sees, and the one way to share work on them: `@cached`."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, TypeVar, overload

import numpy as np

from fusionmetrics.images.comparing import is_constant
from fusionmetrics.images.roles import source_role

F = TypeVar("F", bound=Callable[..., Any])
Transform = Callable[[np.ndarray], np.ndarray]


class Undefined(Exception):
    """Raised by a metric that has no value on its images. The text says why."""


@dataclass
class MemoryBudget:
    """How many more bytes of work on the sources may be kept for later fused images."""

    bytes_left: int = 0

    def take(self, size: int) -> bool:
        """Spend `size` bytes, if that many are left."""
        fits = size <= self.bytes_left
        if fits:
            self.bytes_left -= size
        return fits


@dataclass(eq=False)
class GreyImage:
    """Pixels on 0..255, C-contiguous. Only a source has a budget to spend."""

    pixels: np.ndarray
    budget: MemoryBudget = field(default_factory=MemoryBudget)
    cache: dict[Hashable, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Sources:
    """What a fused image is compared with: its sources, or else the ground truth alone."""

    images: tuple[GreyImage, ...]
    cache: dict[Hashable, Any] = field(default_factory=dict)

    def __iter__(self) -> Iterator[GreyImage]:
        return iter(self.images)

    def __len__(self) -> int:
        return len(self.images)

    @property
    def budget(self) -> MemoryBudget:
        return self.images[0].budget

    @property
    def shape(self) -> tuple[int, ...]:
        return self.images[0].pixels.shape


@dataclass(eq=False)
class Fusion:
    """A fused image with its sources."""

    sources: Sources
    fused: GreyImage
    cache: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def images(self) -> tuple[GreyImage, ...]:
        return *self.sources, self.fused

    @property
    def shape(self) -> tuple[int, ...]:
        return self.fused.pixels.shape


@overload
def cached(function: F, /) -> F: ...
@overload
def cached(*, bulky: bool) -> Callable[[F], F]: ...
def cached(function: Any = None, /, *, bulky: bool = False) -> Any:
    """Keep a function's result with its first argument: a `GreyImage`, `Sources` or `Fusion`.

    Other metrics then get it for nothing, and so do later fused images if it is of the sources.
    A `bulky` result, of an image or of the sources, is kept only while their budget lasts.
    """
    if function is None:
        return partial(cached, bulky=bulky)

    @wraps(function)
    def cached_function(owner: Any, *arguments: Hashable, **options: Hashable) -> Any:
        key = function, *arguments, *options.items()
        if key in owner.cache:
            return owner.cache[key]
        result = function(owner, *arguments, **options)
        if not bulky or owner.budget.take(result.nbytes):
            owner.cache[key] = result
        return result

    return cached_function


@cached
def transformed(fusion: Fusion, transform: Transform) -> Fusion:
    """The fusion with each image halved, stretched or the like."""
    fused = GreyImage(transform(fusion.fused.pixels))
    return Fusion(_transformed_sources(fusion.sources, transform), fused)


@cached
def _transformed_sources(sources: Sources, transform: Transform) -> Sources:
    return Sources(tuple(GreyImage(transform(x.pixels), x.budget) for x in sources))


@cached
def _is_constant(image: GreyImage) -> bool:
    return is_constant(image.pixels)


def require_varied_sources(fusion: Fusion) -> None:
    """Raise `Undefined` if a source is constant."""
    for index, source in enumerate(fusion.sources):
        if _is_constant(source):
            raise Undefined(f"source {source_role(index).upper()} is constant")


def require_varied_images(fusion: Fusion) -> None:
    """Raise `Undefined` if a source or the fused image is constant."""
    require_varied_sources(fusion)
    if _is_constant(fusion.fused):
        raise Undefined("the fused image is constant")

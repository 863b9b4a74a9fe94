"""Running a network tile by tile, which bounds its memory and keeps its maps in the cache."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

from torch import Tensor

from fusionmetrics.methods.networks import runtime

# A map of this size fits the last cache, and the allocator uses its memory again for the next.
MAP_BYTES = 20 << 20


def side_for(channels: int) -> int:
    """The side of the tiles for a network whose widest map has so many channels."""
    return math.isqrt(MAP_BYTES // (4 * channels))


class OverlappingTile(NamedTuple):
    """Indices of the last two axes: `image[outer][inner]` is `image[core]`."""

    core: tuple[Any, slice, slice]
    outer: tuple[Any, slice, slice]
    inner: tuple[Any, slice, slice]


def overlapping_tiles(shape: tuple[int, ...], side: int, reach: int) -> list[OverlappingTile]:
    """Near-equal tiles of at most `side`² pixels, with margins of `reach` within the image."""
    spans = [_spans(length, side, reach) for length in shape[-2:]]
    return [
        OverlappingTile(*((..., y, x) for y, x in zip(rows, columns, strict=True)))
        for rows, columns in product(*spans)
    ]


def _spans(length: int, side: int, reach: int) -> Iterator[tuple[slice, slice, slice]]:
    count = 1 if runtime.is_counting() else -(-length // side)
    for start, stop in pairwise(length * i // count for i in range(count + 1)):
        first, last = max(start - reach, 0), min(stop + reach, length)
        yield slice(start, stop), slice(first, last), slice(start - first, stop - first)


def tiled(function: Callable[..., Tensor], *images: Tensor, reach: int, side: int = 256) -> Tensor:
    """`function(*images)`, tile by tile.

    Exact for a function that keeps the size and looks no farther than `reach` pixels.
    """
    result = None
    for tile in overlapping_tiles(images[0].shape, side, reach):
        part = function(*(image[tile.outer] for image in images))[tile.inner]
        if result is None:
            result = runtime.new_map(part, part.shape[1], images[0].shape[2:])
        result[tile.core] = part
    assert result is not None
    return result

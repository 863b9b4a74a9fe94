"""Running a network tile by tile, which bounds its memory and keeps its maps in the cache."""

from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

import torch
from torch import Tensor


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
    count = -(-length // side)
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
            result = torch.empty(
                (*part.shape[:2], *images[0].shape[2:]),
                dtype=part.dtype,
                device=part.device,
                memory_format=torch.channels_last,
            )
        result[tile.core] = part
    assert result is not None
    return result

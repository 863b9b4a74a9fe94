"""The boxes that the comparison grid enlarges: those that a user gives, or where methods differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fusionmetrics.errors import InputError

_BOXES_ACROSS = 6  # A chosen box has this share of the picture's width and height.
_STEPS = 4  # places that are tried within the width of a box
# Methods differ in the brightness of any plain sky, which an inset would not show any better.
_WEIGHT_OF_BRIGHTNESS = 0.02


@dataclass(frozen=True)
class Region:
    """A box to zoom in on, in pixels from the top left corner; of every pair if none is named."""

    x: int
    y: int
    width: int
    height: int
    pair: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Region":
        """Read `X,Y,WIDTH,HEIGHT` or `PAIR:X,Y,WIDTH,HEIGHT`."""
        cut = max(map(text.rfind, ":="))  # A table in a config file gives PAIR=X,Y,W,H.
        pair, numbers = text[: max(cut, 0)], text[cut + 1 :]
        if not re.fullmatch(r"(\s*\d+\s*,){3}\s*\d+\s*", numbers):
            raise InputError(
                f"Cannot read the region {text!r}. Write X,Y,WIDTH,HEIGHT in pixels from the top "
                "left, or PAIR:X,Y,WIDTH,HEIGHT for one pair."
            )
        x, y, width, height = map(int, numbers.split(","))
        return cls(x, y, width, height, pair or None)


Regions = Sequence[Region | str | tuple[int, int, int, int]]


def as_regions(given: Regions) -> list[Region]:
    """Regions from their text or their four numbers. One may come by itself."""
    alone = isinstance(given, str | Region) or any(isinstance(item, int) for item in given)
    return [
        item
        if isinstance(item, Region)
        else Region.parse(item if isinstance(item, str) else ",".join(map(str, item)))
        for item in cast(Regions, [given] if alone else given)
    ]


def most_different(greys: Sequence[np.ndarray], shape: tuple[int, int], count: int) -> list[Region]:
    """Up to `count` boxes, apart from each other, in whose detail the pictures differ most.

    `greys` may be smaller copies of pictures that have this `shape`.
    """
    cells = _BOXES_ACROSS * _STEPS
    if min(greys[0].shape) < cells:
        return []
    stack = np.array(greys, np.float32)
    stack -= stack.mean(axis=0)
    row_edges, column_edges = (np.arange(cells + 1) * side // cells for side in stack.shape[1:])
    areas = np.outer(np.diff(row_edges), np.diff(column_edges))

    def box_means(values: np.ndarray) -> np.ndarray:
        sums = np.add.reduceat(np.add.reduceat(values, row_edges[:-1], 1), column_edges[:-1], 2)
        return sliding_window_view(sums / areas, (_STEPS, _STEPS), (1, 2)).mean(axis=(3, 4))

    spread = (box_means(stack**2) - (1 - _WEIGHT_OF_BRIGHTNESS) * box_means(stack) ** 2).sum(axis=0)
    tall, wide = shape
    boxes = []
    for _ in range(count):
        row, column = map(int, np.unravel_index(spread.argmax(), spread.shape))
        x, y = column * wide // cells, row * tall // cells
        boxes.append(Region(x, y, wide // _BOXES_ACROSS, tall // _BOXES_ACROSS))
        near = [slice(max(0, at - _STEPS), at + _STEPS + 1) for at in (row, column)]
        spread[near[0], near[1]] = -np.inf
    # From left to right, as their insets stand.
    return sorted(boxes, key=lambda box: box.x)

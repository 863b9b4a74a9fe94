"""Where a picture and its enlarged regions stand in one tile of the comparison grid."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from fusionmetrics.reports.figures.regions import Region

PLACES = ("below", "inside", "none")
LEAST_ZOOM = 2

_GAP = 0.025  # of the tile's width
_TALLEST = 0.6  # inset below a picture, as a share of that picture's height
_INSIDE = 0.4  # of the picture's width or height, whichever binds


class Frame(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Tile(NamedTuple):
    """All lengths are in pixels of the picture."""

    width: float
    height: float
    picture: Frame
    insets: list[Frame]


def tile_for(shape: tuple[int, int], boxes: Sequence[Region], place: str) -> Tile:
    """Insets that could not be enlarged twice in a quarter of the picture stand below it."""
    tall, wide = shape
    filling = [min(wide / box.width, tall / box.height) for box in boxes]
    if not boxes or (place == "inside" and min(filling) >= 2 * LEAST_ZOOM):
        zooms = [max(LEAST_ZOOM, _INSIDE * zoom) for zoom in filling]
        return Tile(wide, tall, Frame(0, 0, wide, tall), _in_corners(shape, boxes, zooms))
    return _below(shape, boxes)


def _below(shape: tuple[int, int], boxes: Sequence[Region]) -> Tile:
    """As many side by side as leave room to enlarge them. A very wide one widens the tile."""
    tall, wide = shape
    least = LEAST_ZOOM * max(box.width for box in boxes)
    width = max(wide, least)
    gap = _GAP * width
    across = max(1, min(len(boxes), int((width + gap) // (least + gap))))
    pitch = (width + gap) / across
    insets: list[Frame] = []
    bottom: float = tall
    for first in range(0, len(boxes), across):
        top = bottom + gap
        for column, box in enumerate(boxes[first : first + across]):
            zoom = max(LEAST_ZOOM, min((pitch - gap) / box.width, _TALLEST * tall / box.height))
            left = column * pitch + (pitch - gap - zoom * box.width) / 2
            insets.append(Frame(left, top, zoom * box.width, zoom * box.height))
            bottom = max(bottom, top + zoom * box.height)
    return Tile(width, bottom, Frame((width - wide) / 2, 0, wide, tall), insets)


def _in_corners(shape: tuple[int, int], boxes: Sequence[Region], zooms: list[float]) -> list[Frame]:
    """For each box, a corner of its own, covering as little of the boxes as can be."""
    tall, wide = shape
    corners = list(product((1, 0), (0, 1)))
    insets = []
    for box, zoom in zip(boxes, zooms, strict=True):
        w, h = zoom * box.width, zoom * box.height
        frames = {
            (low, right): Frame(right * (wide - w), low * (tall - h), w, h)
            for low, right in corners
        }
        corner = min(corners, key=lambda c: sum(_overlap(frames[c], other) for other in boxes))
        corners.remove(corner)
        insets.append(frames[corner])
    return insets


def _overlap(frame: Frame, box: Region) -> float:
    across = min(frame.left + frame.width, box.x + box.width) - max(frame.left, box.x)
    down = min(frame.top + frame.height, box.y + box.height) - max(frame.top, box.y)
    return max(across, 0) * max(down, 0)

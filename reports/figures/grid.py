"""The sources and every method's result side by side, with zoomed insets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil
from typing import cast

import numpy as np
import PIL.Image
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from fusionmetrics._support.names import look_up
from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.canvas import DPI, EDGE, FAINT, PAGE_WIDTH, RULE, new_canvas
from fusionmetrics.reports.figures.lettering import fitted
from fusionmetrics.reports.pictures import SOURCES, example_pairs, fused_picture, source_picture
from fusionmetrics.reports.selection import Runs, as_list, compare

MAX_PAIRS = 12
MAX_REGIONS = 4

_MAX_COLUMNS = 8
_WIDEST_PICTURE = 2.2
_GAP = 0.035
_CAPTION = 0.16
_INSET = 0.46  # of a picture's width or height, whichever binds
_BOX_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7")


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
        pair, _, numbers = text.rpartition(":")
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


@dataclass(frozen=True)
class _Thumbnail:
    """A picture, made no larger than it prints, and its regions at full resolution."""

    pixels: np.ndarray | None = None
    shape: tuple[int, int] = (0, 0)
    crops: Sequence[np.ndarray] = ()


def comparison_figure(
    runs: Runs,
    pairs: Sequence[str] | None = None,
    regions: Regions = (),
    *,
    width: float = PAGE_WIDTH,
) -> Figure:
    """The grid of `pairs`: by default those that `regions` name, or three spread over the set."""
    ranking = compare(runs)
    shown = _regions_by_pair(ranking, as_list(pairs), as_regions(regions))
    methods = [name for name in ranking.run.methods if name not in ranking.controls]
    methods = methods or ranking.controls
    count = len(SOURCES) + len(methods)
    rows = ceil(count / max(2, round(_MAX_COLUMNS * width / PAGE_WIDTH)))
    columns = ceil(count / rows)
    picture_width = min(_WIDEST_PICTURE, (width - 2 * EDGE + _GAP) / columns - _GAP)
    width = columns * (picture_width + _GAP) - _GAP + 2 * EDGE

    with new_canvas(ranking, width) as canvas:
        captions = [*SOURCES.values(), *(canvas.label(name, picture_width) for name in methods)]
        for pair, boxes in shown.items():
            thumbnails = _thumbnails(ranking, pair, methods, boxes, round(picture_width * DPI))
            tall, wide = next(
                (thumbnail.shape for thumbnail in thumbnails if thumbnail.pixels is not None),
                (3, 4),
            )
            scale = min(picture_width / wide, 2 * picture_width / tall)
            pitch = tall * scale + _CAPTION
            # Both axes are in inches.
            axes = canvas.axes(rows * pitch, left=EDGE, right=EDGE, above=0.14, below=0)
            axes.set_axis_off()
            axes.text(0, -0.04, fitted(pair, width - 2 * EDGE), weight="bold")
            for index, thumbnail in enumerate(thumbnails):
                row, column = divmod(index, columns)
                left = column * (picture_width + _GAP) + (picture_width - wide * scale) / 2
                _draw(axes, thumbnail, boxes, (left, row * pitch, wide * scale, tall * scale))
                at = left + wide * scale / 2, (row + 1) * pitch - 0.055
                axes.text(*at, captions[index], ha="center")
            axes.set(xlim=(0, width - 2 * EDGE), ylim=(rows * pitch, 0))
        return canvas.finish()


def _regions_by_pair(
    ranking: Ranking, pairs: list[str], regions: list[Region]
) -> dict[str, list[Region]]:
    known = {pair: pair for pair in ranking.run.groups}
    owners = [look_up(region.pair, known, "pair") if region.pair else None for region in regions]
    chosen = as_list([*(look_up(pair, known, "pair") for pair in pairs), *filter(None, owners)])
    shown = {
        pair: [r for r, owner in zip(regions, owners, strict=True) if owner in (pair, None)]
        for pair in chosen or example_pairs(ranking)
    }
    if len(shown) > MAX_PAIRS or any(len(boxes) > MAX_REGIONS for boxes in shown.values()):
        raise InputError(
            f"A grid holds up to {MAX_PAIRS} pairs, with up to {MAX_REGIONS} regions each. "
            "Choose fewer; the report's page shows every pair."
        )
    return shown


def _thumbnails(
    ranking: Ranking, pair: str, methods: list[str], boxes: list[Region], pixels_across: int
) -> list[_Thumbnail]:
    def thumbnail(picture: np.ndarray | None) -> _Thumbnail:
        if picture is None:
            return _Thumbnail()
        tall, wide = picture.shape[:2]
        for box in boxes:
            if not (
                0 <= box.x < box.x + box.width <= wide and 0 <= box.y < box.y + box.height <= tall
            ):
                raise InputError(
                    f"The region {box.x},{box.y},{box.width},{box.height} does not lie within pair "
                    f"{pair}, which is {wide} wide and {tall} high. Give X,Y,WIDTH,HEIGHT inside "
                    "it; PAIR:X,Y,WIDTH,HEIGHT applies to one pair alone."
                )
        small = PIL.Image.fromarray(picture)
        small.thumbnail((pixels_across, 2 * pixels_across), PIL.Image.Resampling.LANCZOS)
        crops = [picture[b.y : b.y + b.height, b.x : b.x + b.width].copy() for b in boxes]
        return _Thumbnail(np.asarray(small), (tall, wide), crops)

    run = ranking.run
    sources = [thumbnail(source_picture(run, pair, role)) for role in SOURCES]
    return sources + thread_map(lambda name: thumbnail(fused_picture(run, name, pair)), methods)


def _draw(
    axes: Axes, thumbnail: _Thumbnail, boxes: list[Region], frame: tuple[float, float, float, float]
) -> None:
    left, top, width, height = frame
    if thumbnail.pixels is None:
        axes.add_artist(Rectangle((left, top), width, height, color=RULE, linewidth=0))
        axes.text(
            left + width / 2, top + height / 2, "no image", ha="center", va="center", color=FAINT
        )
        return
    _show(axes, thumbnail.pixels, *frame)
    scale = width / thumbnail.shape[1]
    for box, crop, inset, colour in zip(
        boxes, thumbnail.crops, _insets(boxes, *thumbnail.shape), _BOX_COLOURS, strict=False
    ):
        for (x, y, wide, tall), zoomed in (
            ((box.x, box.y, box.width, box.height), False),
            (inset, True),
        ):
            place = left + x * scale, top + y * scale, wide * scale, tall * scale
            if zoomed:
                _show(axes, crop, *place)
            outline = Rectangle(
                place[:2], *place[2:], fill=False, edgecolor=colour, linewidth=0.8, clip_on=False
            )
            axes.add_artist(outline)


def _show(
    axes: Axes, pixels: np.ndarray, left: float, top: float, width: float, height: float
) -> None:
    # As RGB, so that grey levels are shown as they are, never stretched to a colour map.
    rgb = pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
    axes.imshow(rgb, extent=(left, left + width, top + height, top), aspect="auto")


def _insets(boxes: list[Region], tall: int, wide: int) -> list[tuple[float, float, float, float]]:
    """For each box, a place in a corner of its own, covering as little of the boxes as can be."""
    corners = list(product((1, 0), (1, 0)))
    places = []
    for box in boxes:
        zoom = _INSET * min(wide / box.width, tall / box.height)
        w, h = zoom * box.width, zoom * box.height
        options = {
            (low, right): (right * (wide - w), low * (tall - h), w, h) for low, right in corners
        }
        corner = min(corners, key=lambda c: sum(_overlap(options[c], other) for other in boxes))
        corners.remove(corner)
        places.append(options[corner])
    return places


def _overlap(place: tuple[float, float, float, float], box: Region) -> float:
    x, y, width, height = place
    across = min(x + width, box.x + box.width) - max(x, box.x)
    down = min(y + height, box.y + box.height) - max(y, box.y)
    return max(across, 0) * max(down, 0)

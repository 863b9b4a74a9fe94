"""One pair's pictures for the comparison grid, made no larger than they print."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import PIL.Image

from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.regions import Region, most_different
from fusionmetrics.reports.pictures import fused_picture, source_pictures

_CHOSEN_BOXES = 2
_SEARCHED_SIZE = (384, 384)
_SHAPE_OF_NO_IMAGE = (3, 4)

_Reader = Callable[[], np.ndarray | None]


class Thumbnail(NamedTuple):
    pixels: np.ndarray
    #: Rows and columns of the whole picture.
    shape: tuple[int, int]
    #: The regions, at full resolution.
    crops: list[np.ndarray]


class Thumbnails(NamedTuple):
    """None stands for a picture that cannot be read."""

    source_names: list[str]
    sources: list[Thumbnail | None]
    results: list[Thumbnail | None]
    boxes: Sequence[Region]

    @property
    def shape(self) -> tuple[int, int]:
        return next((it.shape for it in (*self.sources, *self.results) if it), _SHAPE_OF_NO_IMAGE)


def thumbnails_of(
    ranking: Ranking, pair: str, methods: list[str], boxes: Sequence[Region] | None, across: int
) -> Thumbnails:
    """At most so many pixels `across`. With None for `boxes`, they are chosen."""
    pictures: list[np.ndarray | None] = [*source_pictures(ranking.run, pair)]
    pictures = pictures or [None] * len(ranking.source_names)
    sources: list[_Reader] = [partial(pictures.__getitem__, i) for i in range(len(pictures))]
    # Read when needed, since a board of large images would not fit in memory.
    results: list[_Reader] = [partial(fused_picture, ranking.run, name, pair) for name in methods]
    if boxes is None:
        boxes = _chosen_boxes(results if len(results) > 1 else sources + results)
    shrink = partial(_thumbnail, pair=pair, boxes=boxes, across=across)
    made = thread_map(shrink, sources + results)
    names = ranking.source_names[: len(sources)]
    return Thumbnails(names, made[: len(sources)], made[len(sources) :], boxes if any(made) else [])


def _chosen_boxes(readers: list[_Reader]) -> list[Region]:
    def small_grey(read: _Reader) -> tuple[np.ndarray, tuple[int, int]] | None:
        if (picture := read()) is None:
            return None
        grey = PIL.Image.fromarray(picture).convert("L")
        size = min(grey.width, _SEARCHED_SIZE[0]), min(grey.height, _SEARCHED_SIZE[1])
        return np.asarray(grey.resize(size, PIL.Image.Resampling.BOX)), (grey.height, grey.width)

    found = list(filter(None, thread_map(small_grey, readers)))
    if not found:
        return []
    shape = found[0][1]
    return most_different([grey for grey, own in found if own == shape], shape, _CHOSEN_BOXES)


def _thumbnail(read: _Reader, pair: str, boxes: Sequence[Region], across: int) -> Thumbnail | None:
    if (picture := read()) is None:
        return None
    tall, wide = picture.shape[:2]
    for box in boxes:
        if not (0 <= box.x < box.x + box.width <= wide and 0 <= box.y < box.y + box.height <= tall):
            raise InputError(
                f"The region {box.x},{box.y},{box.width},{box.height} does not lie within pair "
                f"{pair}, which is {wide} wide and {tall} high. Give X,Y,WIDTH,HEIGHT inside "
                "it; PAIR:X,Y,WIDTH,HEIGHT applies to one pair alone."
            )
    small = PIL.Image.fromarray(picture)
    small.thumbnail((across, 3 * across), PIL.Image.Resampling.LANCZOS)
    crops = [picture[b.y : b.y + b.height, b.x : b.x + b.width].copy() for b in boxes]
    return Thumbnail(np.asarray(small), (tall, wide), crops)

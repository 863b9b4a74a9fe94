"""Boxes, and whether they fit their images."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from fusionmetrics.benchmark.downstream.frames import Frame
from fusionmetrics.errors import InputError
from fusionmetrics.images.sizes import size_text

#: A figure shows the boxes that have at least this score. AP uses all of them.
SHOWN_SCORE = 0.5

# A detector that does not clip its boxes puts a few of them outside the image.
_MOST_OUTSIDE = 0.01


class Box(NamedTuple):
    """In pixels from the top left corner of the image."""

    name: str
    x: float
    y: float
    width: float
    height: float
    score: float = 1.0
    #: COCO's mark for a region with many objects, and Pascal VOC's for an object that is hard
    #: to see. Finding either is neither right nor wrong.
    crowd: bool = False
    difficult: bool = False

    @property
    def place(self) -> list[float]:
        return [self.x, self.y, self.width, self.height]

    @property
    def counts(self) -> bool:
        return not (self.crowd or self.difficult)


#: The boxes of each pair.
Boxes = Mapping[str, list[Box]]


def placed(boxes: Boxes, frames: Mapping[str, Frame], what: object) -> dict[str, list[Box]]:
    """The boxes on the run's images. Refused if they are plainly of another form or size."""
    every = [(pair, box) for pair, own in boxes.items() for box in own]
    for pair, box in every:
        if not all(map(math.isfinite, (*box.place, box.score))) or min(box.width, box.height) < 0:
            raise InputError(
                f"In {what}, pair {pair} has a box of negative size, or a value that is not "
                f"finite: {_text(box)}, score {box.score:g}. Check the order of its numbers."
            )
    if every and all(max(box.place) <= 1.5 for _, box in every):
        raise InputError(f"The boxes of {what} are fractions of the image. Give them in pixels.")
    outside = [(pair, box) for pair, box in every if not _has_centre_in(box, frames[pair])]
    if len(outside) > _MOST_OUTSIDE * len(every):
        pair, box = outside[0]
        raise InputError(
            f"{len(outside)} of the {len(every)} boxes of {what} lie outside their image, such "
            f"as {_text(box)} in pair {pair}, which is {size_text(frames[pair].largest)}. Check "
            "that they were made for images of this size, and the order of their numbers."
        )
    return {pair: _cut(own, frames[pair]) for pair, own in boxes.items()}


def _has_centre_in(box: Box, frame: Frame) -> bool:
    rows, columns = frame.largest
    return 0 <= box.x + box.width / 2 <= columns and 0 <= box.y + box.height / 2 <= rows


def _cut(boxes: list[Box], frame: Frame) -> list[Box]:
    if not frame.uncropped:
        return boxes
    rows, columns = frame.size
    return [
        box._replace(width=min(box.width, columns - box.x), height=min(box.height, rows - box.y))
        for box in boxes
        if box.x < columns and box.y < rows
    ]


def _text(box: Box) -> str:
    return "x {:g}, y {:g}, width {:g}, height {:g}".format(*box.place)

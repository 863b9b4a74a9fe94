"""Telling whether two runs used the same model: by what it makes of one drawn pair."""

import base64

import imagecodecs
import numpy as np

from fusionmetrics.benchmark.reuse import look_alike
from fusionmetrics.images import Image, load_image

_SIDE = 256
# Only one pixel in 8×8 is recorded, which keeps run.json small.
_STEP = 8
# A GPU moves 0.1% of the pixels by one level, so it may move several of these thousand.
_SHARE_OFF_BY_ONE = 0.01


def probe_pair() -> tuple[Image, Image]:
    """Rings and stripes of all widths, in whole numbers so that every machine draws the same."""
    y, x = np.indices((_SIDE, _SIDE))
    rings, stripes = (x * x + y * y) // 37, x * y // 23 + 3 * x
    a, b = (np.abs(pattern % 510 - 255).astype(np.uint8) for pattern in (rings, stripes))
    return load_image(a), load_image(b)


def sample_of(png: bytes) -> str:
    """What a run records of a method's result on the probe pair."""
    levels = imagecodecs.png_decode(png)[_STEP // 2 :: _STEP, _STEP // 2 :: _STEP]
    return base64.b64encode(imagecodecs.png_encode(np.ascontiguousarray(levels))).decode()


def samples_agree(one: str, other: str) -> bool:
    return look_alike(base64.b64decode(one), base64.b64decode(other), _SHARE_OFF_BY_ONE)

"""The Sobel gradient of doubles on 0..1, with the rounding errors of Shreyamsha Kumar's script.

Few grey levels are exact on that scale. Edges that are equal in whole levels then differ in their
last bit, and which is the stronger depends on the order of the sums. So that order is the script's.
"""

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import atan
from fusionmetrics.numerics.fusion import GreyImage, cached
from fusionmetrics.numerics.gradients import ANGLE, STRENGTH
from fusionmetrics.numerics.tiles import Tile, read

_MAGNIFIED = 2.0**20  # so that a product of two rounding errors stays within float32


@cached(bulky=True)
def unit_polar(image: GreyImage, tile: Tile) -> np.ndarray:
    """Like `polar` with a reflected border, but of the image divided by 255, and in float64."""
    out = np.empty((2, *tile.shape))
    patch = read(image.pixels, tile.grown(1), "reflect", np.float64) / 255
    _unit_polar(patch, out[STRENGTH], out[ANGLE])
    return out


@kernel(strict=True)
def _unit_polar(patch: np.ndarray, lengths: np.ndarray, angles: np.ndarray) -> None:
    """The script adds up each column of the 3×3 block, and then the columns."""
    for i in range(lengths.shape[0]):
        upper, middle, lower = patch[i], patch[i + 1], patch[i + 2]
        for j in range(lengths.shape[1]):
            left = (upper[j] + 2 * middle[j]) + lower[j]
            across = ((upper[j + 2] + 2 * middle[j + 2]) + lower[j + 2]) - left
            down = (lower[j] - upper[j]) + 2 * (lower[j + 1] - upper[j + 1])
            down += lower[j + 2] - upper[j + 2]
            lengths[i, j] = np.sqrt(across * across + down * down)
            angles[i, j] = atan(float32(-down * _MAGNIFIED), float32(across * _MAGNIFIED))

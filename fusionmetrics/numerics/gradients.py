"""Sobel and Prewitt gradients. For 8-bit images float32 holds them, and their ties, exactly."""

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.borders import Border
from fusionmetrics.numerics.elementary import ONE, TWO, ZERO, atan
from fusionmetrics.numerics.fusion import GreyImage, cached
from fusionmetrics.numerics.tiles import Tile, read

SOBEL, PREWITT = TWO, ONE  # the weight of the middle row of the mask
STRENGTH, ANGLE = range(2)  # the layers of `polar`
# The angle jumps by π at Sx = 0. Rescaling 12- or 16-bit data leaves less than this of a zero,
# and makes no other Sx smaller than 0.0039.
ROUNDING = float32(2e-4)


def strength(pixels: np.ndarray, tile: Tile, border: Border, centre: float32 = SOBEL) -> np.ndarray:
    """The length of the gradient. `centre` is SOBEL or PREWITT."""
    out = np.empty(tile.shape, float32)
    _strength(read(pixels, tile.grown(1), border), centre, out)
    return out


@cached(bulky=True)
def polar(image: GreyImage, tile: Tile, border: Border, zero_sx: float = 0) -> np.ndarray:
    """Two layers: Sobel strength, and atan(−Sy / Sx) with `zero_sx` standing in for a zero Sx."""
    out = np.empty((2, *tile.shape), float32)
    _polar(read(image.pixels, tile.grown(1), border), float32(zero_sx), out[STRENGTH], out[ANGLE])
    return out


@kernel(inline=True)
def gradient_at(patch: np.ndarray, i: int, j: int, centre: float32) -> tuple[float32, float32]:
    """(Sx, Sy) at the middle of the 3×3 block whose top-left corner is (i, j)."""
    upper, middle, lower = patch[i], patch[i + 1], patch[i + 2]
    falling, rising = lower[j + 2] - upper[j], upper[j + 2] - lower[j]
    across = (falling + rising) + centre * (middle[j + 2] - middle[j])
    down = (falling - rising) + centre * (lower[j + 1] - upper[j + 1])
    return across, down


@kernel
def _strength(patch: np.ndarray, centre: float32, out: np.ndarray) -> None:
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            across, down = gradient_at(patch, i, j, centre)
            out[i, j] = np.sqrt(across * across + down * down)


@kernel
def _polar(patch: np.ndarray, zero_sx: float32, lengths: np.ndarray, angles: np.ndarray) -> None:
    for i in range(lengths.shape[0]):
        for j in range(lengths.shape[1]):
            across, down = gradient_at(patch, i, j, SOBEL)
            lengths[i, j] = np.sqrt(across * across + down * down)
            angles[i, j] = atan(
                -down if abs(down) > ROUNDING else ZERO,
                zero_sx if abs(across) < ROUNDING else across,
            )

"""Putting the sources' colour back on a fused luma."""

import math

import numpy as np

from fusionmetrics.compiling import kernel
from fusionmetrics.images import LUMA

_RED, _GREEN, _BLUE = (float(weight) for weight in LUMA)


def with_chroma(luma: np.ndarray, top: int, colours: list[np.ndarray]) -> np.ndarray:
    """Colour `luma`, whole levels on 0..top, from one or two H×W×3 sources on 0..255.

    Two sources' chroma is averaged by saturation. Where the colour would leave the gamut its
    chroma is reduced, so that the result's luma is still `luma`.
    """
    result = np.empty((*luma.shape, 3), luma.dtype)
    first, last = colours[0].reshape(-1, 3), colours[-1].reshape(-1, 3)
    _colour(luma.reshape(-1), float(top), first, last, result.reshape(-1, 3))
    return result


@kernel(inline=True)
def _chroma(pixels: np.ndarray, index: int) -> tuple[float, float, float, float]:
    """The three channels less their luma, and the saturation: the length of (Cb, Cr)."""
    red, green, blue = float(pixels[index, 0]), float(pixels[index, 1]), float(pixels[index, 2])
    luma = _RED * red + _GREEN * green + _BLUE * blue
    cb, cr = (blue - luma) * (0.5 / (1 - _BLUE)), (red - luma) * (0.5 / (1 - _RED))
    return red - luma, green - luma, blue - luma, math.sqrt(cb * cb + cr * cr)


@kernel
def _colour(
    luma: np.ndarray, top: float, first: np.ndarray, second: np.ndarray, result: np.ndarray
) -> None:
    # Each channel moves by less than half a level in rounding, and so then does the luma.
    half = 0.5 - 1e-6
    for index in range(len(luma)):
        red_1, green_1, blue_1, weight_1 = _chroma(first, index)
        red_2, green_2, blue_2, weight_2 = _chroma(second, index)
        gain = top / 255 / max(weight_1 + weight_2, 1e-9)
        red = (weight_1 * red_1 + weight_2 * red_2) * gain
        green = (weight_1 * green_1 + weight_2 * green_2) * gain
        blue = (weight_1 * blue_1 + weight_2 * blue_2) * gain
        level = float(luma[index])
        rise = max(red, green, blue) / (top - level + 0.5)
        fall = -min(red, green, blue) / (level + 0.4999)
        kept = 1 / max(1.0, rise, fall)
        result[index, 0] = int(level + kept * red + half)
        result[index, 1] = int(level + kept * green + half)
        result[index, 2] = int(level + kept * blue + half)

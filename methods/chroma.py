"""Putting the sources' colour back on a fused luma."""

import math

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.images import LUMA

_RED, _GREEN, _BLUE = (float(weight) for weight in LUMA)


def with_chroma(luma: np.ndarray, top: int, colours: list[np.ndarray]) -> np.ndarray:
    """Colour `luma`, whole levels on 0..top, from H×W×3 sources on 0..255.

    Several sources' chroma is averaged by saturation. Where the colour would leave the gamut its
    chroma is reduced, so that the result's luma is still `luma`.
    """
    result = np.empty((*luma.shape, 3), luma.dtype)
    stack = np.stack(colours).reshape(len(colours), -1, 3)
    _add_chroma(luma.ravel(), float(top), stack, result.reshape(-1, 3))
    return result


@kernel(inline=True)
def _chroma(stack: np.ndarray, source: int, index: int) -> tuple[float, float, float]:
    """The three channels less their luma."""
    red, green = float(stack[source, index, 0]), float(stack[source, index, 1])
    blue = float(stack[source, index, 2])
    luma = _RED * red + _GREEN * green + _BLUE * blue
    return red - luma, green - luma, blue - luma


@kernel(inline=True)
def _saturation(red: float, blue: float) -> float:
    """The length of (Cb, Cr)."""
    cb, cr = blue * (0.5 / (1 - _BLUE)), red * (0.5 / (1 - _RED))
    return math.sqrt(cb * cb + cr * cr)


@kernel
def _add_chroma(luma: np.ndarray, top: float, stack: np.ndarray, result: np.ndarray) -> None:
    # Each channel moves by less than half a level in rounding, and so then does the luma.
    half = 0.5 - 1e-6
    for index in range(len(luma)):
        red, green, blue = _chroma(stack, 0, index)
        total = _saturation(red, blue) if len(stack) > 1 else 0.0
        for source in range(1, len(stack)):  # A running mean, weighted by saturation.
            red_2, green_2, blue_2 = _chroma(stack, source, index)
            saturation = _saturation(red_2, blue_2)
            total += saturation
            share = saturation / max(total, 1e-9)
            red += share * (red_2 - red)
            green += share * (green_2 - green)
            blue += share * (blue_2 - blue)
        # The chroma's gain is the largest with which every channel still rounds into 0..top.
        level, gain = float(luma[index]), top / 255
        rise, room_above = max(red, green, blue), top - level + 0.5
        fall, room_below = -min(red, green, blue), level + 0.4999
        if gain * rise > room_above:
            gain = room_above / rise
        if gain * fall > room_below:
            gain = room_below / fall
        result[index, 0] = int(level + gain * red + half)
        result[index, 1] = int(level + gain * green + half)
        result[index, 2] = int(level + gain * blue + half)

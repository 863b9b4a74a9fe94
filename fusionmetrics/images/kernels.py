"""One-pass loops over flat arrays. Importing this loads Numba, so it is imported late."""

from typing import Any

import numpy as np
from numpy import int32

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import larger, smaller

# A value this close to a whole grey level is that level.
TOLERANCE = 1e-3
# A loop that can exit is not vectorised, so the exits come between blocks.
BLOCK = 3 * 2048


@kernel
def to_whole_levels(values: np.ndarray, low: float, gain: float, out: np.ndarray) -> bool:
    """Fill uint8 `out`, giving up at the first value that is no whole level of 0..255."""
    for start in range(0, values.size, BLOCK):
        block, levels = values[start : start + BLOCK], out[start : start + BLOCK]
        hits = 0
        for i in range(block.size):
            level = (block[i] - low) * gain
            whole = np.rint(level)
            hits += (abs(level - whole) <= TOLERANCE) & (abs(level - 127.5) < 128.0)
            levels[i] = np.int32(whole)
        if hits < block.size:
            return False
    return True


@kernel
def to_fractional_levels(values: np.ndarray, low: Any, gain: Any, out: np.ndarray) -> bool:
    """Fill float32 `out`, and say whether every value was a number on 0..255.

    The arithmetic has the precision of `low` and `gain`.
    """
    real, outside = type(gain), int32(0)
    for i in range(values.size):
        level = (real(values[i]) - low) * gain
        inside = abs(level - real(127.5)) <= real(127.5 + TOLERANCE)
        outside = int32(outside | int32(not inside))
        out[i] = smaller(larger(level, real(0)), real(255))
    return outside == 0


@kernel
def first_channel_if_grey(rgb: np.ndarray, out: np.ndarray) -> bool:
    """Fill `out`, giving up at the first pixel whose channels differ."""
    for start in range(0, out.size, BLOCK):
        block, levels = rgb[3 * start : 3 * (start + BLOCK)], out[start : start + BLOCK]
        coloured = False
        for i in range(levels.size):
            red = block[3 * i]
            coloured |= (red != block[3 * i + 1]) | (red != block[3 * i + 2])
            levels[i] = red
        if coloured:
            return False
    return True


@kernel
def weigh_channels(
    rgb: np.ndarray, red: float, green: float, blue: float, offset: float, out: np.ndarray
) -> None:
    """An offset of 0.5 rounds where `out` holds integers."""
    for i in range(out.size):
        out[i] = red * rgb[3 * i] + green * rgb[3 * i + 1] + blue * rgb[3 * i + 2] + offset

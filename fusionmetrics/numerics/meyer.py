"""One level of the 2-D discrete Meyer transform, with MATLAB's 102-tap filter."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy import uint64

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_map
from fusionmetrics.numerics.tiles import Tile, read, spans

_TAPS = 102
_OVERHANG = _TAPS - 2
_BAND, _STRIP = 128, 768


def meyer_transform(pixels: np.ndarray) -> np.ndarray:
    """[cA, cH; cV, cD] with half-sample symmetric extension: cH is high-pass down the columns."""
    height, width = ((n + _TAPS - 1) // 2 for n in pixels.shape)
    out = np.empty((2, height, 2, width))

    def transform_band(band: tuple[int, int]) -> None:
        top, rows = band
        down = np.empty((2 * rows, pixels.shape[1]))
        for left, columns in spans(pixels.shape[1], _STRIP, 16):
            strip = Tile(2 * top - _OVERHANG, left, 2 * rows + _OVERHANG, columns)
            samples = read(pixels, strip, "symmetric", np.float64).ravel()
            _filter_down(samples, np.arange(_TAPS) * columns, _filters(), left, columns, down)
        for left, columns in spans(width, _STRIP, 16):
            strip = Tile(0, 2 * left - _OVERHANG, 2 * rows, 2 * columns + _OVERHANG)
            # A row is split into its even and odd samples, so that decimating needs no stride.
            offsets = np.arange(_TAPS) // 2 + np.arange(_TAPS) % 2 * (strip.columns // 2)
            samples, split = read(down, strip, "symmetric", np.float64), np.empty(strip.columns)
            _filter_across(samples, offsets, _filters(), split, top, left, out)

    thread_map(transform_band, spans(height, _BAND))
    return out.reshape(2 * height, 2 * width)


@cache
def _filters() -> np.ndarray:
    low = np.loadtxt(Path(__file__).with_name("meyer_taps.txt"))
    return np.stack([low, low[::-1] * (-1) ** np.arange(_TAPS)])


@kernel(inline=True)
def _filter_both(
    samples: np.ndarray, offsets: np.ndarray, filters: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    """low[j] = Σ filters[0, k] · samples[offsets[k] + j], and high likewise; six taps a pass."""
    for j in range(len(low)):
        low[j] = high[j] = 0
    for k in range(0, _TAPS, 6):
        starts, lows, highs = _six(offsets, k), _six(filters[0], k), _six(filters[1], k)
        for j in range(len(low)):
            low_sum, high_sum = low[j], high[j]
            for tap in range(6):
                sample = samples[uint64(starts[tap] + j)]  # unsigned, so that the loop vectorises
                low_sum += lows[tap] * sample
                high_sum += highs[tap] * sample
            low[j], high[j] = low_sum, high_sum


@kernel(inline=True)
def _six(values: np.ndarray, k: int) -> tuple[Any, ...]:
    """As a tuple, they stay in registers."""
    return values[k], values[k + 1], values[k + 2], values[k + 3], values[k + 4], values[k + 5]


@kernel
def _filter_down(
    strip: np.ndarray,
    offsets: np.ndarray,
    filters: np.ndarray,
    left: int,
    columns: int,
    out: np.ndarray,
) -> None:
    """Even rows of `out` get the low-pass and odd rows the high-pass."""
    for i in range(0, len(out), 2):
        low, high = out[i, left : left + columns], out[i + 1, left:]
        _filter_both(strip[i * columns :], offsets, filters, low, high)


@kernel
def _filter_across(
    rows: np.ndarray,
    offsets: np.ndarray,
    filters: np.ndarray,
    split: np.ndarray,
    top: int,
    left: int,
    out: np.ndarray,
) -> None:
    odd, right = split[len(split) // 2 :], left + (len(split) - _OVERHANG) // 2
    for i in range(len(rows)):
        for j in range(len(odd)):
            split[j], odd[j] = rows[i, 2 * j], rows[i, 2 * j + 1]
        low, high = out[0, top + i // 2, i % 2, left:right], out[1, top + i // 2, i % 2, left:]
        _filter_both(split, offsets, filters, low, high)

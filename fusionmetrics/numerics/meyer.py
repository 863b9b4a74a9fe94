"""One level of the 2-D discrete Meyer transform, with MATLAB's 102-tap filter."""

from functools import cache
from pathlib import Path

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_map
from fusionmetrics.numerics.tiles import Tile, read, spans

_TAPS = 102
_OVERHANG = _TAPS - 2
_BAND, _STRIP = 64, 384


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
    return np.stack([low, low[::-1] * (-1) ** np.arange(_TAPS)], axis=1)


@kernel(inline=True)
def _filter_both(
    samples: np.ndarray, offsets: np.ndarray, filters: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    """low[j] = Σ filters[k, 0] · samples[offsets[k] + j], and high likewise; six taps a pass."""
    for j in range(len(low)):
        low[j] = high[j] = 0
    for k in range(0, _TAPS, 6):
        x0, x1, x2 = samples[offsets[k] :], samples[offsets[k + 1] :], samples[offsets[k + 2] :]
        x3, x4, x5 = samples[offsets[k + 3] :], samples[offsets[k + 4] :], samples[offsets[k + 5] :]
        lows, highs = _six(filters, k, 0), _six(filters, k, 1)
        for j in range(len(low)):
            values = x0[j], x1[j], x2[j], x3[j], x4[j], x5[j]
            low[j], high[j] = (
                _add_products(low[j], lows, values),
                _add_products(high[j], highs, values),
            )


@kernel(inline=True)
def _six(filters: np.ndarray, k: int, which: int) -> tuple[float, ...]:
    taps = filters[k:, which]
    return taps[0], taps[1], taps[2], taps[3], taps[4], taps[5]


@kernel(inline=True)
def _add_products(total: float, taps: tuple[float, ...], values: tuple[float, ...]) -> float:
    for k in range(6):
        total += taps[k] * values[k]
    return total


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

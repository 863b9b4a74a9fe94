"""One level of the 2-D discrete Meyer transform, with MATLAB's 102-tap filter."""

from functools import cache
from pathlib import Path

import numpy as np

from fusionmetrics.compiling import kernel
from fusionmetrics.numerics.filters import add_correlation, clear
from fusionmetrics.numerics.tiles import SYMMETRIC, Tile, read, spans
from fusionmetrics.threads import thread_map

_TAPS = 102
_OVERHANG = _TAPS - 2
_BAND, _STRIP = 64, 160


def meyer_transform(pixels: np.ndarray) -> np.ndarray:
    """[cA, cH; cV, cD] with half-sample symmetric extension: cH is high-pass down the columns."""
    height, width = ((n + _TAPS - 1) // 2 for n in pixels.shape)
    out = np.empty((2, height, 2, width))
    filters = _filters()
    phases = np.stack([filters[:, 0::2], filters[:, 1::2]], axis=1)

    def transform_band(band: tuple[int, int]) -> None:
        top, rows = band
        down = np.empty((2 * rows, pixels.shape[1]))
        for left, columns in spans(pixels.shape[1], _STRIP, 16):
            strip = Tile(2 * top - _OVERHANG, left, 2 * rows + _OVERHANG, columns)
            _filter_down(
                read(pixels, strip, SYMMETRIC, np.float64).ravel(), filters, left, columns, down
            )
        extended = read(
            down, Tile(0, -_OVERHANG, 2 * rows, 2 * width + _OVERHANG), SYMMETRIC, np.float64
        )
        _filter_across(extended, phases, np.empty(extended.shape[1]), top, out)

    thread_map(transform_band, spans(height, _BAND))
    return out.reshape(2 * height, 2 * width)


@cache
def _filters() -> np.ndarray:
    low = np.loadtxt(Path(__file__).with_name("meyer_taps.txt"))
    return np.stack([low, low[::-1] * (-1) ** np.arange(_TAPS)])


@kernel
def _filter_down(
    strip: np.ndarray, filters: np.ndarray, left: int, columns: int, out: np.ndarray
) -> None:
    """Even rows of `out` get the low-pass and odd rows the high-pass."""
    for i in range(len(out)):
        target = out[i, left : left + columns]
        clear(target)
        add_correlation(strip, i // 2 * 2 * columns, columns, filters[i % 2], target)


@kernel
def _filter_across(
    rows: np.ndarray, phases: np.ndarray, split: np.ndarray, top: int, out: np.ndarray
) -> None:
    """Even and odd samples are filtered apart, so that decimation needs no strided loads."""
    half = len(split) // 2
    odd = split[half:]
    for i in range(len(rows)):
        for j in range(half):
            split[j], odd[j] = rows[i, 2 * j], rows[i, 2 * j + 1]
        for high in range(2):
            target = out[high, top + i // 2, i % 2]
            clear(target)
            for phase in range(2):
                add_correlation(split, phase * half, 1, phases[high, phase], target)

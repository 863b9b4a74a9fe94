"""Separable filtering in float64, by symmetric taps of odd length.

The sums run in the order of `scipy.ndimage.correlate1d`, down the columns first, and round as
it does. Where a metric branches on a moment that is 0 but for rounding, it branches alike.
"""

from functools import cache

import numpy as np

from fusionmetrics.compiling import kernel
from fusionmetrics.numerics.tiles import REPLICATE, ZEROS, Tile, assemble, read, window_grid


@cache
def gaussian(size: int, sigma: float) -> tuple[float, ...]:
    """The taps of a Gaussian window that sums to 1."""
    taps = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / sigma) ** 2)
    return tuple(taps / taps.sum())


def filter_valid(pixels: np.ndarray, taps: tuple[float, ...]) -> np.ndarray:
    """Correlate an image with taps ⊗ taps wherever they fit."""

    def filter_tile(tile: Tile) -> np.ndarray:
        return filter_patch(read(pixels, tile.under_windows(len(taps)), ZEROS, np.float64), taps)

    return assemble(window_grid(pixels.shape, len(taps)), filter_tile, np.float64)


def filter_patch(patch: np.ndarray, taps: tuple[float, ...]) -> np.ndarray:
    return filter_products(patch[None], ((0, -1),), taps)[0]


def filter_products(
    patches: np.ndarray, factors: tuple[tuple[int, int], ...], taps: tuple[float, ...]
) -> np.ndarray:
    """Filter the product of each listed pair of patches. A second factor of −1 stands for 1."""
    _, rows, columns = patches.shape
    out = np.empty((len(factors), *window_grid((rows, columns), len(taps))))
    scratch = np.empty((rows + 1) * columns)
    _filter_products(patches.reshape(len(patches), -1), _array(factors), _array(taps), scratch, out)
    return out


def halve(pixels: np.ndarray) -> np.ndarray:
    """The mean of each 2×2 block. An odd last row or column counts twice."""

    def halve_tile(tile: Tile) -> np.ndarray:
        out = np.empty(tile.shape, np.float32)
        _block_means(read(pixels, Tile(*(2 * n for n in tile)), REPLICATE), out)
        return out

    return assemble(tuple((n + 1) // 2 for n in pixels.shape), halve_tile, np.float32)


_array = cache(np.array)


@kernel(inline=True, strict=True)
def _correlate(
    source: np.ndarray, start: int, stride: int, taps: np.ndarray, out: np.ndarray
) -> None:
    """out[j] = Σ taps[k] · source[start + k · stride + j], three pairs of taps to a pass."""
    half = len(taps) // 2
    weight, middle = taps[half], source[start + half * stride :]
    for k in range(0, half, 3):
        w0, x0, y0 = _tap_pair(source, start, stride, taps, k)
        w1, x1, y1 = _tap_pair(source, start, stride, taps, k + 1)
        w2, x2, y2 = _tap_pair(source, start, stride, taps, k + 2)
        for j in range(len(out)):
            total = middle[j] * weight if k == 0 else out[j]
            out[j] = total + (x0[j] + y0[j]) * w0 + (x1[j] + y1[j]) * w1 + (x2[j] + y2[j]) * w2


@kernel(inline=True)
def _tap_pair(
    source: np.ndarray, start: int, stride: int, taps: np.ndarray, k: int
) -> tuple[float, np.ndarray, np.ndarray]:
    weight = taps[k] if k < len(taps) // 2 else 0.0
    k = k if k < len(taps) // 2 else 0
    return weight, source[start + k * stride :], source[start + (len(taps) - 1 - k) * stride :]


@kernel(strict=True)
def _filter_products(
    patches: np.ndarray, factors: np.ndarray, taps: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> None:
    rows, columns = out.shape[1] + len(taps) - 1, out.shape[2] + len(taps) - 1
    down = scratch[rows * columns :]
    for layer in range(len(factors)):
        first, second = patches[factors[layer, 0]], patches[factors[layer, 1]]
        is_product = factors[layer, 1] >= 0
        for i in range(rows):
            if is_product:
                x, y, product = first[i * columns :], second[i * columns :], scratch[i * columns :]
                for j in range(columns):
                    product[j] = x[j] * y[j]
            top = i + 1 - len(taps)
            if top >= 0:
                _correlate(scratch if is_product else first, top * columns, columns, taps, down)
                _correlate(down, 0, 1, taps, out[layer, top])


@kernel
def _block_means(patch: np.ndarray, out: np.ndarray) -> None:
    for i in range(out.shape[0]):
        upper, lower = patch[2 * i], patch[2 * i + 1]
        for j in range(out.shape[1]):
            block = (upper[2 * j] + upper[2 * j + 1]) + (lower[2 * j] + lower[2 * j + 1])
            out[i, j] = block * np.float32(0.25)

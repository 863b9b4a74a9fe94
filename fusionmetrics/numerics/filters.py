"""Separable filtering in float64, and the two resamplings that metrics use."""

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
    _filter_products(patches, _array(factors), _array(taps), scratch, out)
    return out


def halve(pixels: np.ndarray) -> np.ndarray:
    """The mean of each 2×2 block. An odd last row or column counts twice."""

    def halve_tile(tile: Tile) -> np.ndarray:
        out = np.empty(tile.shape, np.float32)
        _block_means(read(pixels, Tile(*(2 * n for n in tile)), REPLICATE), out)
        return out

    return assemble(tuple((n + 1) // 2 for n in pixels.shape), halve_tile, np.float32)


_array = cache(np.array)


@kernel(inline=True)
def add_correlation(
    source: np.ndarray, start: int, stride: int, taps: np.ndarray, out: np.ndarray
) -> None:
    """out[j] += Σ taps[k] · source[start + k · stride + j], six taps to a pass over `out`."""
    for k in range(0, len(taps), 6):
        w0, x0 = _tap(source, start, stride, taps, k)
        w1, x1 = _tap(source, start, stride, taps, k + 1)
        w2, x2 = _tap(source, start, stride, taps, k + 2)
        w3, x3 = _tap(source, start, stride, taps, k + 3)
        w4, x4 = _tap(source, start, stride, taps, k + 4)
        w5, x5 = _tap(source, start, stride, taps, k + 5)
        for j in range(len(out)):
            out[j] = (
                out[j] + w0 * x0[j] + w1 * x1[j] + w2 * x2[j] + w3 * x3[j] + w4 * x4[j] + w5 * x5[j]
            )


@kernel(inline=True)
def _tap(
    source: np.ndarray, start: int, stride: int, taps: np.ndarray, k: int
) -> tuple[float, np.ndarray]:
    weight = taps[k] if k < len(taps) else 0.0
    return weight, source[start + (k if k < len(taps) else 0) * stride :]


@kernel(inline=True)
def clear(row: np.ndarray) -> None:
    for j in range(len(row)):
        row[j] = 0


@kernel
def _filter_products(
    patches: np.ndarray, factors: np.ndarray, taps: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> None:
    _, rows, columns = patches.shape
    width = out.shape[2]
    product = scratch[rows * columns :]
    for layer in range(len(factors)):
        first, second = factors[layer, 0], factors[layer, 1]
        for i in range(rows):
            row = patches[first, i]
            if second >= 0:
                other = patches[second, i]
                for j in range(columns):
                    product[j] = row[j] * other[j]
                row = product
            across = scratch[i * width : (i + 1) * width]
            clear(across)
            add_correlation(row, 0, 1, taps, across)
            top = i + 1 - len(taps)
            if top >= 0:
                clear(out[layer, top])
                add_correlation(scratch, top * width, width, taps, out[layer, top])


@kernel
def _block_means(patch: np.ndarray, out: np.ndarray) -> None:
    for i in range(out.shape[0]):
        upper, lower = patch[2 * i], patch[2 * i + 1]
        for j in range(out.shape[1]):
            block = (upper[2 * j] + upper[2 * j + 1]) + (lower[2 * j] + lower[2 * j + 1])
            out[i, j] = block * np.float32(0.25)

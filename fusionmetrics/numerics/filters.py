"""Separable filtering in float64, by symmetric taps.

The sums run in the order of `scipy.ndimage.correlate1d`, down the columns first, and round as
it does. Where a metric branches on a moment that is 0 but for rounding, it branches alike.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy import uint64

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.borders import Border
from fusionmetrics.numerics.elementary import larger, smaller
from fusionmetrics.numerics.tiles import Tile, assemble, flat, read, window_grid

Taps = tuple[float, ...]
ALONE = -1  # as a second factor: the first is filtered as it is
_GROUP_SIZES = 5, 4, 3  # pairs of taps in one pass; more would not stay in registers


@cache
def gaussian(size: int, sigma: float) -> Taps:
    """The taps of a Gaussian window that sums to 1."""
    taps = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / sigma) ** 2)
    return tuple(taps / taps.sum())


def correlate(
    image: np.ndarray, taps: Iterable[float], border: Border | None, step: int = 1
) -> np.ndarray:
    """Correlate an image with taps ⊗ taps, and keep every `step`-th row and column from the first.

    With no `border`, the result covers only the places where the whole window fits.
    """
    weights = tuple(map(float, taps))
    if len(weights) < 3 or len(weights) % 2 == 0 or not np.allclose(weights, weights[::-1]):
        raise ValueError(f"The taps must be symmetric, and 3, 5, 7, ... in number: {weights}")
    image, size = np.ascontiguousarray(image), len(weights)
    margin = size // 2 if border else 0

    def filter_tile(tile: Tile) -> np.ndarray:
        rows, columns = (step * (n - 1) + size for n in tile.shape)
        under = Tile(step * tile.top - margin, step * tile.left - margin, rows, columns)
        patch = read(image, under, border or "zero", np.float64)
        return filter_patch(patch, weights, row_step=step)[:, ::step]

    grid = image.shape if border else window_grid(image.shape, size)
    return assemble(tuple(-(-n // step) for n in grid), filter_tile, np.float64)


def filter_patch(patch: np.ndarray, taps: Taps, row_step: int = 1) -> np.ndarray:
    """Filter a float64 patch wherever the whole window fits."""
    return filter_products(patch[None], ((0, ALONE),), taps, row_step)[0]


def filter_products(
    patches: np.ndarray, factors: tuple[tuple[int, int], ...], taps: Taps, row_step: int = 1
) -> np.ndarray:
    """Filter the product of each listed pair of patches."""
    rows, columns = window_grid(patches.shape[1:], len(taps))
    out = np.empty((len(factors), -(-rows // row_step), columns))
    product, down = np.empty(patches[0].size), np.empty(patches.shape[2])
    _filter_products(flat(patches), _array(factors), *_grouped(taps), row_step, product, down, out)
    return out


def halve(pixels: np.ndarray) -> np.ndarray:
    """The mean of each 2×2 block. An odd last row or column counts twice."""

    def halve_tile(tile: Tile) -> np.ndarray:
        out = np.empty(tile.shape, np.float32)
        _block_means(read(pixels, Tile(*(2 * n for n in tile)), "replicate"), out)
        return out

    return assemble(tuple((n + 1) // 2 for n in pixels.shape), halve_tile, np.float32)


_array = cache(np.array)


@cache
def _grouped(taps: Taps) -> tuple[float, np.ndarray, tuple[int, ...]]:
    """The middle tap, if any; those before it, followed by zeros; and the places in a group.

    A tuple's length is compiled in, so few sizes of group mean little compiling.
    """
    half = len(taps) // 2
    size = min(_GROUP_SIZES, key=lambda n: -(-half // n) * (n + 1))
    before = np.pad(np.array(taps[:half], np.float64), (0, max(_GROUP_SIZES)))
    return float(taps[half]) * (len(taps) % 2), before, tuple(range(size))


@kernel(inline=True, strict=True)
def _correlate(
    source: np.ndarray,
    stride: int,
    length: int,
    middle: float,
    before: np.ndarray,
    group: tuple[int, ...],
    out: np.ndarray,
) -> None:
    """out[j] = Σ taps[k] · source[k · stride + j], with one pass for each group of pairs."""
    half = length // 2
    centre, last = half * stride, (length - 1) * stride
    for n in range(0, half, len(group)):
        weights = before[n], before[n + 1], before[n + 2], before[n + 3], before[n + 4]
        for j in range(len(out)):
            # Unsigned indices cannot count from the end, so the loop vectorises.
            total = source[uint64(centre + j)] * middle if n == 0 else out[j]
            for k in range(len(group)):
                near = smaller(n + k, half) * stride
                pair = source[uint64(near + j)] + source[uint64(last - near + j)]
                total += pair * weights[k]
            out[j] = total


@kernel(strict=True)
def _filter_products(
    patches: np.ndarray,
    factors: np.ndarray,
    middle: float,
    before: np.ndarray,
    group: tuple[int, ...],
    row_step: int,
    product: np.ndarray,
    down: np.ndarray,
    out: np.ndarray,
) -> None:
    columns = len(down)
    length = columns - out.shape[2] + 1
    for layer in range(len(factors)):
        first, second = patches[factors[layer, 0]], patches[factors[layer, 1]]
        is_product = factors[layer, 1] > ALONE
        source, multiplied = product if is_product else first, 0 if is_product else len(first)
        for i in range(out.shape[1]):
            needed = (i * row_step + length) * columns
            for j in range(needed - multiplied):
                at = uint64(multiplied + j)
                product[at] = first[at] * second[at]
            multiplied = larger(multiplied, needed)
            _correlate(
                source[i * row_step * columns :], columns, length, middle, before, group, down
            )
            _correlate(down, 1, length, middle, before, group, out[layer, i])


@kernel
def _block_means(patch: np.ndarray, out: np.ndarray) -> None:
    for i in range(out.shape[0]):
        upper, lower = patch[2 * i], patch[2 * i + 1]
        for j in range(out.shape[1]):
            block = (upper[2 * j] + upper[2 * j + 1]) + (lower[2 * j] + lower[2 * j + 1])
            out[i, j] = block * np.float32(0.25)

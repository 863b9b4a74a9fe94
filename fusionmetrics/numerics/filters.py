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
from fusionmetrics.numerics.elementary import smaller
from fusionmetrics.numerics.tiles import Tile, assemble, read, window_grid

Taps = tuple[float, ...]
Factors = tuple[tuple[int, int], ...]  # pairs of patches, by their numbers
ALONE = -1  # as a second factor: the first is filtered as it is
_GROUP_SIZES = 5, 4, 3  # pairs of taps in one pass; more would not stay in registers
_LINE = 8  # float64 values in a cache line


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
    weights = _checked(tuple(map(float, taps)))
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
    patches: np.ndarray, factors: Factors, taps: Taps, row_step: int = 1
) -> np.ndarray:
    """Filter the product of each listed pair of patches."""
    rows, columns = window_grid(patches.shape[1:], len(taps))
    out = np.empty((len(factors), -(-rows // row_step), columns))
    stride = -(-patches.shape[2] // _LINE) * _LINE
    room = np.zeros((len(taps) + 1) * stride + _LINE)
    _filter_products(patches, _array(factors), *_grouped(taps), row_step, stride, room, out)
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
def _checked(taps: Taps) -> Taps:
    if len(taps) < 3 or len(taps) % 2 == 0 or not np.allclose(taps, taps[::-1]):
        raise ValueError(f"The taps must be symmetric, and 3, 5, 7, ... in number: {taps}")
    return taps


@cache
def _grouped(taps: Taps) -> tuple[float, np.ndarray, tuple[int, ...]]:
    """The middle tap, if any; those before it, followed by zeros; and the places in a group.

    A tuple's length is compiled in, so few sizes of group mean little compiling.
    """
    half = len(taps) // 2
    size = min(_GROUP_SIZES, key=lambda n: -(-half // n) * (n + 1))
    before = np.pad(np.array(taps[:half], np.float64), (0, max(_GROUP_SIZES)))
    return float(taps[half]) * (len(taps) % 2), before, tuple(range(size))


@kernel(inline=True)
def _wrapped(place: int, length: int) -> int:
    return place - length if place >= length else place


@kernel(inline=True, strict=True)
def _correlate(
    source: np.ndarray,
    first: int,
    stride: int,
    length: int,
    middle: float,
    before: np.ndarray,
    group: tuple[int, ...],
    out: np.ndarray,
) -> None:
    """out[j] = Σ taps[k] · source[(first + k) % length · stride + j], in a pass for each group."""
    half = length // 2
    centre = _wrapped(first + half, length) * stride
    for n in range(0, half, len(group)):
        weights = before[n], before[n + 1], before[n + 2], before[n + 3], before[n + 4]
        for j in range(len(out)):
            # Unsigned indices cannot count from the end, so the loop vectorises.
            total = source[uint64(centre + j)] * middle if n == 0 else out[j]
            for k in range(len(group)):
                tap = smaller(n + k, half)
                near = _wrapped(first + tap, length) * stride
                far = _wrapped(first + length - 1 - tap, length) * stride
                total += (source[uint64(near + j)] + source[uint64(far + j)]) * weights[k]
            out[j] = total


@kernel(strict=True)
def _filter_products(
    patches: np.ndarray,
    factors: np.ndarray,
    middle: float,
    before: np.ndarray,
    group: tuple[int, ...],
    row_step: int,
    stride: int,
    room: np.ndarray,
    out: np.ndarray,
) -> None:
    """A ring in the `room` holds a window's rows of the product, and each replaces the oldest.

    Its rows start on cache lines, since a vector that lies across two is slow to load.
    """
    columns = patches.shape[2]
    length = columns - out.shape[2] + 1
    aligned = room[-np.int64(room.ctypes.data) // room.itemsize % _LINE :]
    down, ring = aligned[:stride], aligned[stride:]
    for layer in range(len(factors)):
        first, second = patches[factors[layer, 0]], patches[factors[layer, 1]]
        is_product, row, oldest = factors[layer, 1] > ALONE, 0, 0
        for i in range(out.shape[1]):
            while row < i * row_step + length:
                for j in range(columns):
                    factor = second[uint64(row), j] if is_product else 1.0
                    ring[uint64(oldest * stride + j)] = first[uint64(row), j] * factor
                row, oldest = row + 1, _wrapped(oldest + 1, length)
            _correlate(ring, oldest, stride, length, middle, before, group, down)
            _correlate(down, 0, 1, length, middle, before, group, out[layer, i])


@kernel
def _block_means(patch: np.ndarray, out: np.ndarray) -> None:
    for i in range(out.shape[0]):
        upper, lower = patch[2 * i], patch[2 * i + 1]
        for j in range(out.shape[1]):
            block = (upper[2 * j] + upper[2 * j + 1]) + (lower[2 * j] + lower[2 * j + 1])
            out[i, j] = block * np.float32(0.25)

"""Metrics work tile by tile: intermediates stay in cache, and threads share the tiles.

The tiling depends on the image's shape alone, so sums do not depend on the thread count.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import DTypeLike

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_map
from fusionmetrics.numerics.borders import Border

Shape = tuple[int, ...]

# A kernel takes a border as a number.
_BORDER_CODES = {border: code for code, border in enumerate(get_args(Border))}
_ZERO, _REPLICATE, _SYMMETRIC = (_BORDER_CODES[name] for name in ("zero", "replicate", "symmetric"))

# The most rows and columns of a tile. Quick float32 kernels take large ones, or two threads
# would spend their time handing the interpreter to each other.
SMALL, LARGE = (128, 384), (256, 768)
_LANES = 32
_BAND_PIXELS = 2**20  # these kernels are so quick that less would not pay for a thread


class Tile(NamedTuple):
    top: int
    left: int
    rows: int
    columns: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.rows), slice(self.left, self.left + self.columns)

    def grown(self, margin: int) -> "Tile":
        top, left, rows, columns = self
        return Tile(top - margin, left - margin, rows + 2 * margin, columns + 2 * margin)

    def under_windows(self, size: int) -> "Tile":
        """The pixels covered by the windows whose top-left corners are this tile."""
        return Tile(self.top, self.left, self.rows + size - 1, self.columns + size - 1)


def window_grid(shape: Shape, size: int) -> Shape:
    """How many windows of this size fit inside an image."""
    return shape[0] - size + 1, shape[1] - size + 1


def spans(length: int, longest: int, multiple: int = 1) -> list[tuple[int, int]]:
    """Cut a length into nearly equal (start, length) pieces."""
    pieces = -(-length // longest)
    step = -(-length // (pieces * multiple)) * multiple
    return [(start, min(step, length - start)) for start in range(0, length, step)]


@lru_cache(64)
def tiles(shape: Shape, largest: Shape) -> list[Tile]:
    return [
        Tile(top, left, rows, columns)
        for top, rows in spans(shape[0], largest[0])
        for left, columns in spans(shape[1], largest[1], _LANES)
    ]


def sum_layers(
    shape: Shape, layers: Callable[[Tile], np.ndarray], largest: Shape = SMALL
) -> np.ndarray:
    """Sum each layer of the layers × rows × columns arrays that `layers` gives for the tiles."""

    def sum_tile(tile: Tile) -> np.ndarray:
        return _layer_totals(layers(tile))

    first, *others = thread_map(sum_tile, tiles(shape, largest))
    return sum(others, first)


def mean_layers(
    shape: Shape, layers: Callable[[Tile], np.ndarray], largest: Shape = SMALL
) -> np.ndarray:
    return sum_layers(shape, layers, largest) / math.prod(shape)


def sum_bands(add: Callable[..., None], count: int, *images: np.ndarray) -> np.ndarray:
    """Total the `count` sums that `add(*images, top, bottom, sums)` makes over bands of rows."""
    rows, columns = images[0].shape

    def sum_band(band: tuple[int, int]) -> np.ndarray:
        sums = np.zeros(count)
        add(*images, band[0], sum(band), sums)
        return sums

    first, *others = thread_map(sum_band, spans(rows, -(-_BAND_PIXELS // columns)))
    return sum(others, first)


def flat(layers: np.ndarray) -> np.ndarray:
    """A view with one row for each layer, so that a kernel needs a single loop over pixels."""
    return layers.reshape(*layers.shape[:-2], -1)


def _layer_totals(layers: np.ndarray) -> np.ndarray:
    totals = np.empty(len(layers))
    _add_rows(flat(layers), totals)
    return totals


def assemble(
    shape: Shape, layer: Callable[[Tile], np.ndarray], dtype: DTypeLike, largest: Shape = SMALL
) -> np.ndarray:
    """Join the tiles' results into one array, whose last two axes are the image's."""
    whole = np.empty(shape, dtype)

    def place(tile: Tile) -> None:
        whole[..., *tile.slices] = layer(tile)

    thread_map(place, tiles(shape[-2:], largest))
    return whole


def read(
    pixels: np.ndarray, tile: Tile, border: Border = "zero", dtype: DTypeLike = np.float32
) -> np.ndarray:
    """Copy a tile, which may reach past the image."""
    out = np.empty(tile.shape, dtype)
    _copy(pixels, tile.top, tile.left, _BORDER_CODES[border], out)
    return out


def read_each(
    images: Sequence[np.ndarray], tile: Tile, border: Border = "zero", dtype: DTypeLike = np.float64
) -> np.ndarray:
    """The same tile of several images, as layers."""
    out = np.empty((len(images), *tile.shape), dtype)
    for pixels, layer in zip(images, out, strict=True):
        _copy(pixels, tile.top, tile.left, _BORDER_CODES[border], layer)
    return out


@kernel(inline=True)
def _source_index(index: int, length: int, border: int) -> int:
    """The position that stands in for `index`, or −1 for a zero."""
    if 0 <= index < length:
        return index
    if border == _ZERO:
        return -1
    if border == _REPLICATE:
        return 0 if index < 0 else length - 1
    repeated = 1 if border == _SYMMETRIC else 0
    period = max(2 * (length - 1 + repeated), 1)
    index %= period
    return index if index < length else period - repeated - index


@kernel
def _copy(pixels: np.ndarray, top: int, left: int, border: int, out: np.ndarray) -> None:
    height, width = pixels.shape
    rows, columns = out.shape
    first = -left if left < 0 else 0
    last = width - left if width - left < columns else columns
    for i in range(rows):
        y = _source_index(top + i, height, border)
        if y < 0:
            for j in range(columns):
                out[i, j] = 0
            continue
        inside, target = pixels[y, left + first :], out[i, first:]
        for j in range(last - first):
            target[j] = inside[j]
        for outside in range(first + columns - last):
            j = outside if outside < first else outside - first + last
            x = _source_index(left + j, width, border)
            out[i, j] = pixels[y, x] if x >= 0 else 0


@kernel(fastmath=True)
def _add_rows(rows: np.ndarray, totals: np.ndarray) -> None:
    for i in range(rows.shape[0]):
        total = 0.0
        for j in range(rows.shape[1]):
            total += rows[i, j]
        totals[i] = total

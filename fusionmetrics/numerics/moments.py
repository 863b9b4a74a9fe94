"""Local means, variances and covariances of the images, one tile of windows at a time."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.filters import ALONE, Factors, Taps, filter_products
from fusionmetrics.numerics.fusion import Fusion, Sources, cached
from fusionmetrics.numerics.tiles import SMALL, Shape, Tile, flat, read_each

# The rows of one image's moments: weighted sums over each window, in float64.
SUM, SUM_OF_SQUARES = range(2)
_FEWEST_ROWS = 8  # of a tile; with fewer, reading its margins would take most of the time


class Statistics(NamedTuple):
    """Of one image in one window."""

    mean: float
    variance: float


def largest_tile(fusion: Fusion) -> Shape:
    """Each source adds layers of moments, so a stack gets fewer rows, and still fits the cache."""
    rows, columns = SMALL
    return max(2 * rows // max(len(fusion.sources), 2), _FEWEST_ROWS), columns


def source_patches(sources: Sources, tile: Tile, size: int) -> np.ndarray:
    """Each source's pixels under a tile of windows of this size."""
    return read_each([source.pixels for source in sources], tile.under_windows(size))


def own_moments(patches: np.ndarray, taps: Taps) -> np.ndarray:
    """Each patch's moments: patches × 2 × windows."""
    return filter_products(patches, _own_factors(len(patches)), taps).reshape(len(patches), 2, -1)


def pair_products(patches: np.ndarray, taps: Taps) -> np.ndarray:
    """The window sums of the products of patches 0 and 1, 0 and 2, ..., 1 and 2, and so on."""
    return flat(filter_products(patches, _pairs(len(patches)), taps))


def joint_moments(patches: np.ndarray, taps: Taps) -> tuple[np.ndarray, np.ndarray]:
    """`own_moments` and `pair_products`, in one call of the filter."""
    count = len(patches)
    sums = flat(filter_products(patches, _own_factors(count) + _pairs(count), taps))
    return sums[: 2 * count].reshape(count, 2, -1), sums[2 * count :]


@cache
def _own_factors(count: int) -> Factors:
    return tuple((k, other) for k in range(count) for other in (ALONE, k))


@cache
def _pairs(count: int) -> Factors:
    return tuple(combinations(range(count), 2))


@cached(bulky=True)
def source_moments(sources: Sources, tile: Tile, taps: Taps) -> np.ndarray:
    return own_moments(source_patches(sources, tile, len(taps)), taps)


def fused_moments(fusion: Fusion, tile: Tile, taps: Taps) -> tuple[np.ndarray, np.ndarray]:
    """The moments of F, and the window sums of its product with each source."""
    patches = read_each([image.pixels for image in fusion.images], tile.under_windows(len(taps)))
    fused = len(fusion.sources)
    factors = (fused, ALONE), (fused, fused), *((source, fused) for source in range(fused))
    sums = flat(filter_products(patches, factors, taps))
    return sums[:2], sums[2:]


@kernel(inline=True, strict=True)
def covariance(first_mean: float, second_mean: float, mean_product: float) -> float:
    return mean_product - first_mean * second_mean


@kernel(inline=True)
def statistics(moments: np.ndarray, j: int, floor: float) -> Statistics:
    """Of window `j`. A variance under `floor` is rounding noise, and counts as 0."""
    mean = moments[SUM, j]
    variance = covariance(mean, mean, moments[SUM_OF_SQUARES, j])
    return Statistics(mean, 0.0 if variance < floor else variance)

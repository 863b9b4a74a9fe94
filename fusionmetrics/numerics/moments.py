"""Local means, variances and covariances of a triple, one tile of windows at a time."""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.filters import Taps, filter_products
from fusionmetrics.numerics.tiles import Tile, read_each
from fusionmetrics.numerics.triple import GreyImage, Sources, Triple, reusable

_A, _B, _F, _ONE = 0, 1, 2, -1
_OF_SOURCES = (_A, _ONE), (_B, _ONE), (_A, _A), (_B, _B), (_A, _B)
_OF_FUSED = (_F, _ONE), (_F, _F), (_A, _F), (_B, _F)


def source_moments(sources: Sources, tile: Tile, taps: Taps, joint: bool) -> np.ndarray:
    """The windows' weighted sums of a, b, a², b² and, if `joint`, ab, in float64."""
    patches = _patches((sources.a, sources.b), tile.under_windows(len(taps)))
    return filter_products(patches, _OF_SOURCES[: 4 + joint], taps)


kept_source_moments = reusable(source_moments)


def fused_moments(triple: Triple, tile: Tile, taps: Taps) -> np.ndarray:
    """The windows' weighted sums of f, f², af and bf."""
    return filter_products(_patches(triple.planes, tile.under_windows(len(taps))), _OF_FUSED, taps)


def _patches(planes: tuple[GreyImage, ...], tile: Tile) -> np.ndarray:
    return read_each([plane.pixels for plane in planes], tile)


@kernel(inline=True, strict=True)
def covariance(first_mean: float, second_mean: float, mean_product: float) -> float:
    return mean_product - first_mean * second_mean


@kernel(inline=True)
def variance(mean: float, mean_square: float, floor: float) -> float:
    """The variance, and 0 where it is under `floor` and so only rounding noise."""
    value = covariance(mean, mean, mean_square)
    return 0.0 if value < floor else value

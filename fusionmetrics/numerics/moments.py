"""Local means, variances and covariances of a triple, one tile of windows at a time."""

from typing import NamedTuple

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.filters import ALONE, Taps, filter_products
from fusionmetrics.numerics.tiles import Tile, read_each
from fusionmetrics.numerics.triple import Sources, Triple, cached

# The layers of `source_moments` and of `fused_moments`: weighted sums over each window.
SUM_A, SUM_B, SUM_AA, SUM_BB, SUM_AB = range(5)
SUM_F, SUM_FF, SUM_AF, SUM_BF = range(4)

_A, _B, _F = range(3)
_OF_EACH_SOURCE = (_A, ALONE), (_B, ALONE), (_A, _A), (_B, _B)
_OF_FUSED = (_F, ALONE), (_F, _F), (_A, _F), (_B, _F)


class Statistics(NamedTuple):
    """Of one image in one window."""

    mean: float
    variance: float


def source_moments(sources: Sources, tile: Tile, taps: Taps, *, with_ab: bool) -> np.ndarray:
    """The layers SUM_A to SUM_BB, and SUM_AB if it is wanted, in float64."""
    patches = read_each([source.pixels for source in sources], tile.under_windows(len(taps)))
    factors = (*_OF_EACH_SOURCE, (_A, _B)) if with_ab else _OF_EACH_SOURCE
    return filter_products(patches, factors, taps)


cached_source_moments = cached(bulky=True)(source_moments)


def fused_moments(triple: Triple, tile: Tile, taps: Taps) -> np.ndarray:
    """The layers SUM_F to SUM_BF, in float64."""
    patches = read_each([image.pixels for image in triple.images], tile.under_windows(len(taps)))
    return filter_products(patches, _OF_FUSED, taps)


@kernel(inline=True, strict=True)
def covariance(first_mean: float, second_mean: float, mean_product: float) -> float:
    return mean_product - first_mean * second_mean


@kernel(inline=True)
def statistics(
    sources: np.ndarray, fused: np.ndarray, j: int, floor: float
) -> tuple[Statistics, Statistics, Statistics]:
    """Of A, B and F in window `j`. A variance under `floor` is rounding noise, and counts as 0."""
    a = _statistics(sources[SUM_A, j], sources[SUM_AA, j], floor)
    b = _statistics(sources[SUM_B, j], sources[SUM_BB, j], floor)
    return a, b, _statistics(fused[SUM_F, j], fused[SUM_FF, j], floor)


@kernel(inline=True)
def _statistics(mean: float, mean_square: float, floor: float) -> Statistics:
    variance = covariance(mean, mean, mean_square)
    return Statistics(mean, 0.0 if variance < floor else variance)

"""SSIM maps of the fused image against each source, and the ways of mixing the two."""

import math
from dataclasses import dataclass

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import larger, smaller
from fusionmetrics.numerics.filters import Taps, gaussian
from fusionmetrics.numerics.moments import (
    covariance,
    fused_moments,
    kept_source_moments,
    variance,
)
from fusionmetrics.numerics.tiles import Tile, sum_layers, window_grid
from fusionmetrics.numerics.triple import Triple, shared

# The layers that `similarity_layers` gives, and those that it gives if `selective`.
SSIM_A, SSIM_B, STRUCTURE_A, STRUCTURE_B, MIXED, SALIENCE, SALIENT_MIXED = range(7)
BY_AGREEMENT, BY_COVARIANCE = range(2)

_NOISE = 1e-8


@dataclass(frozen=True)
class Window:
    taps: Taps
    c1: float
    c2: float

    @property
    def size(self) -> int:
        return len(self.taps)


WANG = Window(gaussian(11, 1.5), 2.55**2, 7.65**2)


@shared
def similarity_means(triple: Triple, window: Window, selective: bool = False) -> np.ndarray:
    grid = window_grid(triple.shape, window.size)
    sums = sum_layers(grid, lambda tile: similarity_layers(triple, tile, window, selective))
    return sums / math.prod(grid)


def similarity_layers(
    triple: Triple, tile: Tile, window: Window, selective: bool = False
) -> np.ndarray:
    """The seven layers named above or, if `selective`, the two that also compare the sources."""
    sources = kept_source_moments(triple.sources, tile, window.taps, selective)
    fused = fused_moments(triple, tile, window.taps)
    out = np.empty((2 if selective else 7, *tile.shape))
    sources, fused, flat = (layers.reshape(len(layers), -1) for layers in (sources, fused, out))
    (_select if selective else _weigh)(sources, fused, flat, window.c1, window.c2)
    return out


@kernel(inline=True)
def _compare(
    x: tuple[float, float], y: tuple[float, float], product: float, c1: float, c2: float
) -> tuple[float, float, float]:
    """SSIM, its contrast-structure factor and the covariance, from two (mean, variance)."""
    together = covariance(x[0], y[0], product) if smaller(x[1], y[1]) > 0 else 0.0
    structure = (2 * together + c2) / (x[1] + y[1] + c2)
    luminance = (2 * x[0] * y[0] + c1) / (x[0] * x[0] + y[0] * y[0] + c1)
    return luminance * structure, structure, together


@kernel(inline=True)
def _statistics(sources: np.ndarray, fused: np.ndarray, j: int) -> tuple[tuple[float, float], ...]:
    a = sources[0, j], variance(sources[0, j], sources[2, j], _NOISE)
    b = sources[1, j], variance(sources[1, j], sources[3, j], _NOISE)
    return a, b, (fused[0, j], variance(fused[0, j], fused[1, j], _NOISE))


@kernel(inline=True)
def _mix(first: float, second: float, first_weight: float, second_weight: float) -> float:
    total = first_weight + second_weight
    share = smaller(larger(first_weight / total, 0.0), 1.0) if total != 0 else 0.5
    return second + share * (first - second)


@kernel
def _weigh(sources: np.ndarray, fused: np.ndarray, out: np.ndarray, c1: float, c2: float) -> None:
    for j in range(out.shape[1]):
        a, b, f = _statistics(sources, fused, j)
        with_a, with_b = _compare(a, f, fused[2, j], c1, c2), _compare(b, f, fused[3, j], c1, c2)
        mixed = _mix(with_a[0], with_b[0], a[1], b[1])
        salience = larger(a[1], b[1]) if a[1] + b[1] > 0 else 0.5
        out[SSIM_A, j], out[SSIM_B, j] = with_a[0], with_b[0]
        out[STRUCTURE_A, j], out[STRUCTURE_B, j] = with_a[1], with_b[1]
        out[MIXED, j], out[SALIENCE, j], out[SALIENT_MIXED, j] = mixed, salience, salience * mixed


@kernel
def _select(sources: np.ndarray, fused: np.ndarray, out: np.ndarray, c1: float, c2: float) -> None:
    for j in range(out.shape[1]):
        a, b, f = _statistics(sources, fused, j)
        with_a, with_b = _compare(a, f, fused[2, j], c1, c2), _compare(b, f, fused[3, j], c1, c2)
        agree = _compare(a, b, sources[4, j], c1, c2)[0] >= 0.75
        mixed = _mix(with_a[0], with_b[0], a[1], b[1])
        out[BY_AGREEMENT, j] = mixed if agree else larger(with_a[0], with_b[0])
        out[BY_COVARIANCE, j] = _mix(with_a[0], with_b[0], with_a[2], with_b[2])

"""SSIM maps of the fused image against each source, and Piella's mixture of them."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import TINY, larger, smaller, so_far
from fusionmetrics.numerics.filters import Taps, gaussian
from fusionmetrics.numerics.fusion import Fusion, cached
from fusionmetrics.numerics.moments import (
    Statistics,
    covariance,
    fused_moments,
    largest_tile,
    source_moments,
    statistics,
)
from fusionmetrics.numerics.tiles import Tile, flat, mean_layers, window_grid

# The layers of `similarity_layers`: Piella's three, then two for each source. CS is SSIM's factor
# of contrast and structure.
MIXED, SALIENCE, SALIENT_MIXED, _FIRST_SSIM = range(4)
_SSIM, _CS = range(2)
SSIMS, CS_FACTORS = slice(_FIRST_SSIM + _SSIM, None, 2), slice(_FIRST_SSIM + _CS, None, 2)
# While the sources are being added, Piella's layers hold Σ v SSIM, max v and Σ v.
_WEIGHTED, _LARGEST, _TOTAL = MIXED, SALIENCE, SALIENT_MIXED

VARIANCE_FLOOR = 1e-8
FLAT_SALIENCE = 0.5  # of a window in which all sources are constant


@dataclass(frozen=True)
class SsimWindow:
    taps: Taps
    c1: float
    c2: float

    @property
    def size(self) -> int:
        return len(self.taps)


WANG_WINDOW = SsimWindow(gaussian(11, 1.5), c1=2.55**2, c2=7.65**2)


class Similarity(NamedTuple):
    """Of two images in one window."""

    ssim: float
    cs: float
    covariance: float


@cached
def similarity_means(fusion: Fusion, window: SsimWindow) -> np.ndarray:
    grid = window_grid(fusion.shape, window.size)
    return mean_layers(grid, partial(similarity_layers, fusion, window), largest_tile(fusion))


def similarity_layers(fusion: Fusion, window: SsimWindow, tile: Tile) -> np.ndarray:
    sources = source_moments(fusion.sources, tile, window.taps)
    fused, products = fused_moments(fusion, tile, window.taps)
    out = np.empty((_FIRST_SSIM + 2 * len(sources), *tile.shape))
    piella, own = flat(out[:_FIRST_SSIM]), out[_FIRST_SSIM:].reshape(len(sources), 2, -1)
    for k, source in enumerate(sources):
        _add_source(source, fused, products[k], window.c1, window.c2, k == 0, own[k], piella)
    _mix(piella)
    return out


@kernel(inline=True)
def compare(x: Statistics, y: Statistics, mean_product: float, c1: float, c2: float) -> Similarity:
    varied = smaller(x.variance, y.variance) > 0
    together = covariance(x.mean, y.mean, mean_product) if varied else 0.0
    cs = (2 * together + c2) / (x.variance + y.variance + c2)
    luminance = (2 * x.mean * y.mean + c1) / (x.mean * x.mean + y.mean * y.mean + c1)
    return Similarity(luminance * cs, cs, together)


@kernel
def _add_source(
    source: np.ndarray,
    fused: np.ndarray,
    products: np.ndarray,
    c1: float,
    c2: float,
    is_first: bool,
    own: np.ndarray,
    piella: np.ndarray,
) -> None:
    for j in range(len(products)):
        s, f = statistics(source, j, VARIANCE_FLOOR), statistics(fused, j, VARIANCE_FLOOR)
        ssim, cs, _ = compare(s, f, products[j], c1, c2)
        own[_SSIM, j], own[_CS, j], weight = ssim, cs, s.variance + TINY
        piella[_WEIGHTED, j] = so_far(piella[_WEIGHTED, j], is_first) + weight * ssim
        piella[_LARGEST, j] = larger(so_far(piella[_LARGEST, j], is_first), s.variance)
        piella[_TOTAL, j] = so_far(piella[_TOTAL, j], is_first) + weight


@kernel
def _mix(piella: np.ndarray) -> None:
    for j in range(piella.shape[1]):
        mixed, largest = piella[_WEIGHTED, j] / piella[_TOTAL, j], piella[_LARGEST, j]
        salience = largest if largest > 0 else FLAT_SALIENCE
        piella[MIXED, j], piella[SALIENCE, j] = mixed, salience
        piella[SALIENT_MIXED, j] = salience * mixed

"""SSIM maps of the fused image against each source, and Piella's mixture of them."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import uint64

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import TINY, larger, smaller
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
from fusionmetrics.numerics.tiles import STRIP, Tile, flat, mean_layers, window_grid

# The layers of `similarity_layers`: Piella's three, then two for each source. CS is SSIM's factor
# of contrast and structure.
MIXED, SALIENCE, SALIENT_MIXED, _FIRST_SSIM = range(4)
SSIMS, CS_FACTORS = slice(_FIRST_SSIM, None, 2), slice(_FIRST_SSIM + 1, None, 2)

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
    _fill_layers(sources, fused, products, window.c1, window.c2, flat(out))
    return out


@kernel(inline=True)
def compare(x: Statistics, y: Statistics, mean_product: float, c1: float, c2: float) -> Similarity:
    varied = smaller(x.variance, y.variance) > 0
    together = covariance(x.mean, y.mean, mean_product) if varied else 0.0
    cs = (2 * together + c2) / (x.variance + y.variance + c2)
    luminance = (2 * x.mean * y.mean + c1) / (x.mean * x.mean + y.mean * y.mean + c1)
    return Similarity(luminance * cs, cs, together)


@kernel
def _fill_layers(
    sources: np.ndarray,
    fused: np.ndarray,
    products: np.ndarray,
    c1: float,
    c2: float,
    out: np.ndarray,
) -> None:
    for start in range(0, out.shape[1], STRIP):
        count, first = smaller(STRIP, out.shape[1] - start), uint64(start)
        # Until the last loop, these three layers hold Σ v SSIM, max v and Σ v.
        weighted, largest, total = (
            out[MIXED, start:],
            out[SALIENCE, start:],
            out[SALIENT_MIXED, start:],
        )
        for j in range(count):
            weighted[j] = largest[j] = total[j] = 0
        for k in range(len(sources)):
            source, product = sources[k], products[k, start:]
            ssim, cs = out[_FIRST_SSIM + 2 * k, start:], out[_FIRST_SSIM + 2 * k + 1, start:]
            for j in range(count):
                s = statistics(source, first + uint64(j), VARIANCE_FLOOR)
                f = statistics(fused, first + uint64(j), VARIANCE_FLOOR)
                similarity = compare(s, f, product[j], c1, c2)
                ssim[j], cs[j] = similarity.ssim, similarity.cs
            for j in range(count):
                variance = statistics(source, first + uint64(j), VARIANCE_FLOOR).variance
                weighted[j] += (variance + TINY) * ssim[j]
                total[j] += variance + TINY
                largest[j] = larger(largest[j], variance)
        for j in range(count):
            mixed, salience = (
                weighted[j] / total[j],
                largest[j] if largest[j] > 0 else FLAT_SALIENCE,
            )
            weighted[j], largest[j], total[j] = mixed, salience, salience * mixed

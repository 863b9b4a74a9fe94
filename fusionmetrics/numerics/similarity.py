"""SSIM maps of the fused image against each source, and Piella's mixture of the two."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import larger, smaller
from fusionmetrics.numerics.filters import Taps, gaussian
from fusionmetrics.numerics.moments import (
    SUM_AF,
    SUM_BF,
    Statistics,
    cached_source_moments,
    covariance,
    fused_moments,
    statistics,
)
from fusionmetrics.numerics.tiles import Tile, flat, mean_layers, window_grid
from fusionmetrics.numerics.triple import Triple, cached

# The layers of `similarity_layers`. CS is SSIM's factor of contrast and structure.
LAYERS = SSIM_A, SSIM_B, CS_A, CS_B, MIXED, SALIENCE, SALIENT_MIXED = range(7)

VARIANCE_FLOOR = 1e-8
FLAT_SALIENCE = 0.5  # of a window in which both sources are constant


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
def similarity_means(triple: Triple, window: SsimWindow) -> np.ndarray:
    grid = window_grid(triple.shape, window.size)
    return mean_layers(grid, partial(similarity_layers, triple, window))


def similarity_layers(triple: Triple, window: SsimWindow, tile: Tile) -> np.ndarray:
    sources = cached_source_moments(triple.sources, tile, window.taps, with_ab=False)
    fused = fused_moments(triple, tile, window.taps)
    out = np.empty((len(LAYERS), *tile.shape))
    _fill_layers(flat(sources), flat(fused), window.c1, window.c2, flat(out))
    return out


@kernel(inline=True)
def compare(x: Statistics, y: Statistics, mean_product: float, c1: float, c2: float) -> Similarity:
    varied = smaller(x.variance, y.variance) > 0
    together = covariance(x.mean, y.mean, mean_product) if varied else 0.0
    cs = (2 * together + c2) / (x.variance + y.variance + c2)
    luminance = (2 * x.mean * y.mean + c1) / (x.mean * x.mean + y.mean * y.mean + c1)
    return Similarity(luminance * cs, cs, together)


@kernel(inline=True)
def mix(first: float, second: float, first_weight: float, second_weight: float) -> float:
    """A weighted mean. The first share is held within 0..1, and is ½ if the weights sum to 0."""
    total = first_weight + second_weight
    share = smaller(larger(first_weight / total, 0.0), 1.0) if total != 0 else 0.5
    return second + share * (first - second)


@kernel
def _fill_layers(
    sources: np.ndarray, fused: np.ndarray, c1: float, c2: float, out: np.ndarray
) -> None:
    for j in range(out.shape[1]):
        a, b, f = statistics(sources, fused, j, VARIANCE_FLOOR)
        af, bf = compare(a, f, fused[SUM_AF, j], c1, c2), compare(b, f, fused[SUM_BF, j], c1, c2)
        mixed = mix(af.ssim, bf.ssim, a.variance, b.variance)
        salience = larger(a.variance, b.variance) if a.variance + b.variance > 0 else FLAT_SALIENCE
        out[SSIM_A, j], out[SSIM_B, j] = af.ssim, bf.ssim
        out[CS_A, j], out[CS_B, j] = af.cs, bf.cs
        out[MIXED, j], out[SALIENCE, j], out[SALIENT_MIXED, j] = mixed, salience, salience * mixed

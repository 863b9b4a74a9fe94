"""Visual information fidelity."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue import POSITIVE
from fusionmetrics.citations import Citation
from fusionmetrics.declaring import metric
from fusionmetrics.numerics.elementary import larger, log1p
from fusionmetrics.numerics.filters import Taps, correlate, gaussian
from fusionmetrics.numerics.moments import (
    covariance,
    fused_moments,
    kept_source_moments,
    variance,
)
from fusionmetrics.numerics.tiles import Tile, sum_layers, window_grid
from fusionmetrics.numerics.triple import Triple, Undefined, require_variation, shared, transformed

SHEIKH = Citation(
    "Sheikh, H. R. and Bovik, A. C.",
    2006,
    "Image information and visual quality",
    "IEEE Transactions on Image Processing",
    "10.1109/TIP.2005.859378",
)
HAN = Citation(
    "Han, Y. and Cai, Y. and Cao, Y. and Xu, X.",
    2013,
    "A new image fusion performance metric based on visual information fidelity",
    "Information Fusion",
    "10.1016/j.inffus.2011.08.002",
)
_WINDOWS = [gaussian(size, size / 5) for size in (17, 9, 5, 3)]
_TINY = 1e-10
_VIF_NOISE, _VIFF_NOISE = 2.0, 0.005 * 255**2
_VIFF_WEIGHTS = np.array([1, 0, 0.15, 1]) / 2.15


@metric("VIF", "Visual information fidelity", citation=SHEIKH, range=POSITIVE, min_size=41)
def vif(triple: Triple) -> float:
    """Pixel-domain VIF against each source, summed: the share of its information that F carries.

    It has four scales. Raising the contrast can take a source's share above 1.
    """
    require_variation(triple, fused_too=False)
    (kept_a, offered_a), (kept_b, offered_b), _, _ = _information(triple).sum(axis=0)
    if min(offered_a, offered_b) == 0:
        raise Undefined("a source is constant wherever the windows reach")
    return kept_a / offered_a + kept_b / offered_b


@metric(
    "VIFF",
    "Visual information fidelity for fusion",
    citation=HAN,
    range=POSITIVE,
    min_size=41,
    symmetric=False,
)
def viff(triple: Triple) -> float:
    """VIF with, in each window, the source that has the smaller gain; four scales are weighted.

    Ties go to B, so the order of the sources can move it slightly.
    """
    levels = _information(triple)
    kept, offered = (levels[:, 2] / np.log(10) + 1e-7 * levels[:, 3]).T
    return _VIFF_WEIGHTS @ (kept / offered)


@shared
def _information(triple: Triple) -> np.ndarray:
    """For each level, the (kept, offered) nats of A, of B and of VIFF's choice; then the count."""
    sums = []
    for level, taps in _levels(triple):
        grid = window_grid(level.shape, len(taps))
        totals = sum_layers(grid, partial(_tile_information, level, taps))
        sums.append([*totals.reshape(3, 2), [grid[0] * grid[1]] * 2])
    return np.array(sums)


def _levels(triple: Triple) -> Iterator[tuple[Triple, Taps]]:
    yield triple, _WINDOWS[0]
    for taps, reduction in zip(_WINDOWS[1:], _REDUCTIONS, strict=True):
        triple = transformed(triple, reduction)
        yield triple, taps


_REDUCTIONS = [partial(correlate, taps=taps, border=None, step=2) for taps in _WINDOWS[1:]]


def _tile_information(triple: Triple, taps: Taps, tile: Tile) -> np.ndarray:
    sources = kept_source_moments(triple.sources, tile, taps, False)
    out = np.empty((6, *tile.shape), float32)
    _signal_to_noise(
        sources.reshape(4, -1), fused_moments(triple, tile, taps).reshape(4, -1), out.reshape(6, -1)
    )
    _capacity(out.ravel())
    return out


@kernel(inline=True)
def _channel(sources: np.ndarray, fused: np.ndarray, source: int, j: int) -> tuple[float, ...]:
    """F as gain × source + distortion: (gain, gain² vS, the distortion's variance, vS)."""
    offered = variance(sources[source, j], sources[2 + source, j], _TINY)
    spread = variance(fused[0, j], fused[1, j], _TINY)
    together = covariance(sources[source, j], fused[0, j], fused[2 + source, j])
    usable = (offered > 0) & (spread > 0) & (together > 0)
    gain = together / (offered + _TINY) if usable else 0.0
    return gain, gain * gain * offered, larger(spread - gain * together, _TINY), offered


@kernel
def _signal_to_noise(sources: np.ndarray, fused: np.ndarray, out: np.ndarray) -> None:
    for j in range(out.shape[1]):
        a, b = _channel(sources, fused, 0, j), _channel(sources, fused, 1, j)
        chosen = a if a[0] < b[0] else b
        out[0, j], out[1, j] = float32(a[1]) / float32(a[2] + _VIF_NOISE), a[3] * (1 / _VIF_NOISE)
        out[2, j], out[3, j] = float32(b[1]) / float32(b[2] + _VIF_NOISE), b[3] * (1 / _VIF_NOISE)
        out[4, j] = float32(chosen[1]) / float32(chosen[2] + _VIFF_NOISE)
        out[5, j] = chosen[3] * (1 / _VIFF_NOISE)


@kernel
def _capacity(ratios: np.ndarray) -> None:
    for j in range(len(ratios)):
        ratios[j] = log1p(ratios[j])

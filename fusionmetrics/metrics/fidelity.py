"""Visual information fidelity."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric
from fusionmetrics.catalogue.entries import POSITIVE
from fusionmetrics.citations import Citation
from fusionmetrics.numerics.elementary import larger, log1p
from fusionmetrics.numerics.filters import Taps, correlate, gaussian
from fusionmetrics.numerics.moments import (
    SUM_AF,
    SUM_BF,
    Statistics,
    cached_source_moments,
    covariance,
    fused_moments,
    statistics,
)
from fusionmetrics.numerics.tiles import Tile, flat, sum_layers, window_grid
from fusionmetrics.numerics.triple import (
    Triple,
    Undefined,
    cached,
    require_varied_sources,
    transformed,
)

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
WINDOWS = [gaussian(size, size / 5) for size in (17, 9, 5, 3)]  # one for each scale
VARIANCE_FLOOR = 1e-10
VIF_NOISE = 2.0  # the variance of the noise in the viewer's eye
VIFF_NOISE = 0.005 * 255**2
VIFF_OFFSET = 1e-7  # added to each window's information, which is in decimal digits
VIFF_WEIGHTS = np.array([1, 0, 0.15, 1]) / 2.15

# The information that A, B and VIFF's choice of them offer, and how much of it F keeps.
_LAYERS = _KEPT_A, _OFFERED_A, _KEPT_B, _OFFERED_B, _KEPT_CHOSEN, _OFFERED_CHOSEN = range(6)
_REDUCTIONS = [partial(correlate, taps=taps, border=None, step=2) for taps in WINDOWS]


@metric("VIF", "Visual information fidelity", citations=[SHEIKH], range=POSITIVE, min_size=41)
def vif(triple: Triple) -> float:
    """Visual information fidelity: the share of each source's information that F keeps, summed.

        VIF = V(A) + V(B)
        V(S) = Σ log(1 + g² vS / (vF − g c + 2)) / Σ log(1 + vS / 2)
        g = max(c, 0) / vS

    v is a variance and c the covariance of S and F in a window, and 2 is the variance of the noise
    in the eye. The sums run over all windows of four scales. The windows are Gaussian, of side
    n = 17, 9, 5 and 3, with σ = n / 5. Each scale after the first filters the last with its own
    window, and keeps every second row and column. Variances under 1e-10 count as 0.

    This is the pixel-domain form. Raising the contrast can take V above 1.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.vif(a, b, fused=a // 2 + b // 2), 4)
    0.7911
    """
    require_varied_sources(triple)
    total = np.sum([scale.nats for scale in _scales(triple)], axis=0)
    if min(total[_OFFERED_A], total[_OFFERED_B]) == 0:
        raise Undefined("a source is constant wherever the windows reach")
    return total[_KEPT_A] / total[_OFFERED_A] + total[_KEPT_B] / total[_OFFERED_B]


@metric(
    "VIFF",
    "Visual information fidelity for fusion",
    citations=[HAN],
    range=POSITIVE,
    min_size=41,
    symmetric=False,
)
def viff(triple: Triple) -> float:
    """Visual information fidelity for fusion: each window judges F against one of the sources.

        VIFF = (R₁ + 0 R₂ + 0.15 R₃ + R₄) / 2.15
        R = Σ (log₁₀(1 + g² vS / (vF − g c + n)) + 1e-7) / Σ (log₁₀(1 + vS / n) + 1e-7)
        n = 0.005 · 255²

    There is one R for each scale. The scales, the windows, v, c and the gain g are those of `vif`.
    In each window, S is the source with the smaller gain. Ties go to B, so the order of the sources
    can move the value slightly.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.viff(a, b, fused=a // 2 + b // 2), 4)
    0.3938
    """
    digits = np.array([s.nats / np.log(10) + VIFF_OFFSET * s.windows for s in _scales(triple)])
    return VIFF_WEIGHTS @ (digits[:, _KEPT_CHOSEN] / digits[:, _OFFERED_CHOSEN])


class _Scale(NamedTuple):
    nats: np.ndarray  # the sum of each layer
    windows: int


@cached
def _scales(triple: Triple) -> list[_Scale]:
    scales: list[_Scale] = []
    for taps, reduction in zip(WINDOWS, _REDUCTIONS, strict=True):
        triple = transformed(triple, reduction) if scales else triple
        grid = window_grid(triple.shape, len(taps))
        nats = sum_layers(grid, partial(_information_layers, triple, taps))
        scales.append(_Scale(nats, math.prod(grid)))
    return scales


def _information_layers(triple: Triple, taps: Taps, tile: Tile) -> np.ndarray:
    sources = cached_source_moments(triple.sources, tile, taps, with_ab=False)
    out = np.empty((len(_LAYERS), *tile.shape), float32)
    _signal_to_noise(flat(sources), flat(fused_moments(triple, tile, taps)), flat(out))
    _capacity(out.ravel())
    return out


class _Channel(NamedTuple):
    """F as gain × source + distortion, in one window. All but the gain are variances."""

    gain: float
    source: float
    signal: float
    distortion: float


@kernel(inline=True)
def _channel(source: Statistics, fused: Statistics, mean_product: float) -> _Channel:
    together = covariance(source.mean, fused.mean, mean_product)
    usable = (source.variance > 0) & (fused.variance > 0) & (together > 0)
    gain = together / (source.variance + VARIANCE_FLOOR) if usable else 0.0
    distortion = larger(fused.variance - gain * together, VARIANCE_FLOOR)
    return _Channel(gain, source.variance, gain * gain * source.variance, distortion)


@kernel(inline=True)
def _kept_and_offered(channel: _Channel, noise: float) -> tuple[float32, float]:
    kept = float32(channel.signal) / float32(channel.distortion + noise)
    return kept, channel.source * (1 / noise)


@kernel
def _signal_to_noise(sources: np.ndarray, fused: np.ndarray, out: np.ndarray) -> None:
    for j in range(out.shape[1]):
        a, b, f = statistics(sources, fused, j, VARIANCE_FLOOR)
        from_a, from_b = _channel(a, f, fused[SUM_AF, j]), _channel(b, f, fused[SUM_BF, j])
        chosen = from_a if from_a.gain < from_b.gain else from_b
        out[_KEPT_A, j], out[_OFFERED_A, j] = _kept_and_offered(from_a, VIF_NOISE)
        out[_KEPT_B, j], out[_OFFERED_B, j] = _kept_and_offered(from_b, VIF_NOISE)
        out[_KEPT_CHOSEN, j], out[_OFFERED_CHOSEN, j] = _kept_and_offered(chosen, VIFF_NOISE)


@kernel
def _capacity(ratios: np.ndarray) -> None:
    for j in range(len(ratios)):
        ratios[j] = log1p(ratios[j])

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
from fusionmetrics.numerics.fusion import (
    Fusion,
    Undefined,
    cached,
    require_varied_sources,
    transformed,
)
from fusionmetrics.numerics.moments import (
    Statistics,
    covariance,
    fused_moments,
    largest_tile,
    source_moments,
    statistics,
)
from fusionmetrics.numerics.tiles import Tile, flat, sum_layers, window_grid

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

# The information that a source offers, and how much of it F keeps.
_KEPT, _OFFERED = range(2)
_CHOSEN = -1  # VIFF's choice among the sources comes after them
_REDUCTIONS = [partial(correlate, taps=taps, border=None, step=2) for taps in WINDOWS]


@metric(
    "VIF",
    "Visual information fidelity",
    citations=[SHEIKH],
    stacks="sum",
    range=POSITIVE,
    min_size=41,
    aliases=("vifp",),
)
def vif(fusion: Fusion) -> float:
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
    require_varied_sources(fusion)
    kept, offered = np.sum([scale.nats[:_CHOSEN] for scale in _scales(fusion)], axis=0).T
    if not offered.all():
        raise Undefined("a source is constant wherever the windows reach")
    return np.sum(kept / offered)


vifp = vif


@metric(
    "VIFF",
    "Visual information fidelity for fusion",
    citations=[HAN],
    stacks="published",
    range=POSITIVE,
    min_size=41,
    symmetric=False,
)
def viff(fusion: Fusion) -> float:
    """Visual information fidelity for fusion: each window judges F against one of the sources.

        VIFF = (R₁ + 0 R₂ + 0.15 R₃ + R₄) / 2.15
        R = Σ (log₁₀(1 + g² vS / (vF − g c + n)) + 1e-7) / Σ (log₁₀(1 + vS / n) + 1e-7)
        n = 0.005 · 255²

    There is one R for each scale. The scales, the windows, v, c and the gain g are those of `vif`.
    In each window, S is the source with the smaller gain. Ties go to the later source, so their
    order can move the value slightly.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.viff(a, b, fused=a // 2 + b // 2), 4)
    0.3938
    """
    digits = [s.nats[_CHOSEN] / np.log(10) + VIFF_OFFSET * s.windows for s in _scales(fusion)]
    return VIFF_WEIGHTS @ [kept / offered for kept, offered in digits]


class _Scale(NamedTuple):
    nats: np.ndarray  # the sums of what is kept and offered: a row for each source, then _CHOSEN
    windows: int


@cached
def _scales(fusion: Fusion) -> list[_Scale]:
    scales: list[_Scale] = []
    for taps, reduction in zip(WINDOWS, _REDUCTIONS, strict=True):
        fusion = transformed(fusion, reduction) if scales else fusion
        grid = window_grid(fusion.shape, len(taps))
        nats = sum_layers(grid, partial(_information_layers, fusion, taps), largest_tile(fusion))
        scales.append(_Scale(nats.reshape(-1, 2), math.prod(grid)))
    return scales


def _information_layers(fusion: Fusion, taps: Taps, tile: Tile) -> np.ndarray:
    sources = source_moments(fusion.sources, tile, taps)
    fused, products = fused_moments(fusion, tile, taps)
    out = np.empty((len(sources) + 1, 2, *tile.shape), float32)
    *of_sources, of_chosen = flat(out)
    least_gains = np.full(products.shape[1], np.inf)
    for source, product, of_source in zip(sources, products, of_sources, strict=True):
        _signal_to_noise(source, fused, product, of_source, least_gains, of_chosen)
    _capacity(out.ravel())
    return out.reshape(-1, *tile.shape)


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
def _kept_and_offered(channel: _Channel, noise: float) -> tuple[float32, float32]:
    kept = float32(channel.signal) / float32(channel.distortion + noise)
    return kept, float32(channel.source * (1 / noise))


@kernel
def _signal_to_noise(
    source: np.ndarray,
    fused: np.ndarray,
    products: np.ndarray,
    of_source: np.ndarray,
    least_gains: np.ndarray,
    of_chosen: np.ndarray,
) -> None:
    """One source's ratios. It also becomes the chosen one wherever no gain so far was smaller."""
    for j in range(len(products)):
        s, f = statistics(source, j, VARIANCE_FLOOR), statistics(fused, j, VARIANCE_FLOOR)
        channel = _channel(s, f, products[j])
        of_source[_KEPT, j], of_source[_OFFERED, j] = _kept_and_offered(channel, VIF_NOISE)
        if channel.gain <= least_gains[j]:
            least_gains[j] = channel.gain
            of_chosen[_KEPT, j], of_chosen[_OFFERED, j] = _kept_and_offered(channel, VIFF_NOISE)


@kernel
def _capacity(ratios: np.ndarray) -> None:
    for j in range(len(ratios)):
        ratios[j] = log1p(ratios[j])

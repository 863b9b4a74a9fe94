"""The two different metrics that are both called MS-SSIM."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric, quality_map, variant
from fusionmetrics.citations import Citation
from fusionmetrics.numerics.elementary import ONE, exp, larger, log, smaller, tan_of_right_angles
from fusionmetrics.numerics.filters import halve
from fusionmetrics.numerics.moments import (
    SUM_A,
    SUM_AA,
    SUM_AB,
    SUM_AF,
    SUM_B,
    SUM_BB,
    SUM_BF,
    SUM_F,
    SUM_FF,
    fused_moments,
    source_moments,
)
from fusionmetrics.numerics.similarity import (
    CS_A,
    CS_B,
    SSIM_A,
    SSIM_B,
    WANG_WINDOW,
    similarity_means,
)
from fusionmetrics.numerics.tiles import Tile, assemble, flat, mean_layers, window_grid
from fusionmetrics.numerics.triple import Sources, Triple, cached, transformed

MA = Citation(
    "Ma, K. and Zeng, K. and Wang, Z.",
    2015,
    "Perceptual quality assessment for multi-exposure image fusion",
    "IEEE Transactions on Image Processing",
    "10.1109/TIP.2015.2442920",
)
WANG_2003 = Citation(
    "Wang, Z. and Simoncelli, E. P. and Bovik, A. C.",
    2003,
    "Multiscale structural similarity for image quality assessment",
    "Proc. Asilomar Conference on Signals, Systems & Computers",
    "10.1109/ACSSC.2003.1292216",
)
WANG_EXPONENTS = np.array([0.0448, 0.2856, 0.3001, 0.2363, 0.1333])  # from the finest scale
MEF_EXPONENTS = WANG_EXPONENTS[:3] / WANG_EXPONENTS[:3].sum()
SIDE = WANG_WINDOW.size
LENGTH_OFFSET = 0.001  # keeps the length of a flat patch above 0
LARGEST_POWER = 10
EPSILON = 2**-52
_AREA = SIDE**2

_A, _B = range(2)  # rows of the sources' lengths and weights
# The desired patch is α a + β b, so these layers say all about it.
_LAYERS = _ALPHA, _BETA, _MEAN, _VARIANCE = range(4)


@metric(
    "MS-SSIM",
    "Multi-scale SSIM for fusion",
    citations=[MA],
    range=(0, 1),
    min_size=44,
    aliases=("mef_ssim",),
)
def ms_ssim(triple: Triple) -> float:
    """MEF-SSIM: how well each window of F matches the best structure that the sources offer.

        MS-SSIM = (Q₁^0.0448 · Q₂^0.2856 · Q₃^0.3001)^(1 / 0.6305)
        Q = the mean of (2 cov(d, f) + C) / (var(d) + var(f) + C),  C = 7.65², and at least 0
        d = ‖a‖^(p − 1) a + ‖b‖^(p − 1) b, scaled to the length max(‖a‖, ‖b‖)
        p = min(tan(π/2 · ‖a + b‖ / (‖a‖ + ‖b‖)), 10)

    There is one Q for each scale, and each scale halves the last. a, b and f are 11×11 patches of
    A, B and F, less their means. In d, 0.001 is added to each length. cov and var have Gaussian
    weights with σ = 1.5.

    This is what fusion papers with values near 0.9 print as "MS-SSIM". It ignores brightness.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.ms_ssim(a, b, fused=a // 2 + b // 2), 4)
    0.8985
    """
    means = [
        mean_layers(window_grid(scale.shape, SIDE), partial(_window_scores, scale))[0]
        for scale in _scales(triple, len(MEF_EXPONENTS))
    ]
    return np.prod(np.maximum(means, 0) ** MEF_EXPONENTS)


mef_ssim = ms_ssim


@variant(ms_ssim, "wang", min_size=161, citations=[WANG_2003])
def _ms_ssim_wang(triple: Triple) -> float:
    """The classic five-scale index against each source, averaged. Image-quality libraries compute
    this, and it runs much lower."""
    scales = _scales(triple, len(WANG_EXPONENTS))
    *finer, coarsest = (similarity_means(scale, WANG_WINDOW) for scale in scales)
    factors = [*(means[[CS_A, CS_B]] for means in finer), coarsest[[SSIM_A, SSIM_B]]]
    return np.prod(np.maximum(factors, 0) ** WANG_EXPONENTS[:, None], axis=0).mean()


@quality_map(ms_ssim)
def _ms_ssim_map(triple: Triple) -> tuple[np.ndarray, None]:
    """The scales combine at each pixel as their means do: the map's mean is near the score."""
    product = np.ones(triple.shape, float32)
    for level, scale in enumerate(_scales(triple, len(MEF_EXPONENTS))):
        grid = window_grid(scale.shape, SIDE)
        (scores,) = assemble((1, *grid), partial(_window_scores, scale), float32)
        centred = np.pad(scores.clip(0) ** float(MEF_EXPONENTS[level]), SIDE // 2, "edge")
        product *= centred[np.ix_(*(np.arange(n) >> level for n in triple.shape))]
    return product, None


def _scales(triple: Triple, count: int) -> Iterator[Triple]:
    yield triple
    for _ in range(count - 1):
        triple = transformed(triple, halve)
        yield triple


def _window_scores(triple: Triple, tile: Tile) -> np.ndarray:
    desired, fused = _desired(triple.sources, tile), fused_moments(triple, tile, WANG_WINDOW.taps)
    out = np.empty((1, *tile.shape))
    _compare(flat(desired), flat(fused), WANG_WINDOW.c2, out.ravel())
    return out


@cached(bulky=True)
def _desired(sources: Sources, tile: Tile) -> np.ndarray:
    plain = flat(source_moments(sources, tile, (1.0,) * SIDE, with_ab=True))
    weighted = flat(source_moments(sources, tile, WANG_WINDOW.taps, with_ab=True))
    out = np.empty((len(_LAYERS), *tile.shape))
    lengths, weights = np.empty((2, 2, plain.shape[1]), float32)
    _weigh_sources(plain, np.empty_like(lengths[_A]), lengths, weights)
    _find_desired(plain, weighted, lengths, weights, flat(out))
    return out


@kernel(inline=True)
def _squared_lengths(sums: np.ndarray, j: int) -> tuple[float, float, float]:
    """‖a‖², ‖b‖² and ‖a + b‖² of the patches less their means. The numerators are exact."""
    a, b = sums[SUM_A, j], sums[SUM_B, j]
    aa, bb = _AREA * sums[SUM_AA, j] - a * a, _AREA * sums[SUM_BB, j] - b * b
    ab = _AREA * sums[SUM_AB, j] - a * b
    scale = 1 / _AREA
    return larger(aa, 0.0) * scale, larger(bb, 0.0) * scale, larger(aa + bb + 2 * ab, 0.0) * scale


@kernel
def _weigh_sources(
    plain: np.ndarray, powers: np.ndarray, lengths: np.ndarray, weights: np.ndarray
) -> None:
    """In short loops, since the processor cannot overlap the steps of one long chain."""
    epsilon, offset = float32(EPSILON), float32(LENGTH_OFFSET)
    for j in range(len(powers)):
        aa, bb, both = _squared_lengths(plain, j)
        length_a, length_b = np.sqrt(float32(aa)), np.sqrt(float32(bb))
        lengths[_A, j], lengths[_B, j] = length_a + offset, length_b + offset
        powers[j] = (np.sqrt(float32(both)) + epsilon) / (length_a + length_b + epsilon)
    for j in range(len(powers)):
        powers[j] = smaller(tan_of_right_angles(smaller(powers[j], ONE)), float32(LARGEST_POWER))
    for source in range(2):
        for j in range(len(powers)):
            weights[source, j] = powers[j] * log(lengths[source, j] * float32(1 / SIDE))
        for j in range(len(powers)):
            weights[source, j] = exp(weights[source, j]) + epsilon


@kernel
def _find_desired(
    plain: np.ndarray,
    weighted: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    for j in range(plain.shape[1]):
        aa, bb, both = _squared_lengths(plain, j)
        length_a, length_b = lengths[_A, j], lengths[_B, j]
        # Only the ratio of α to β matters, since the patch is rescaled.
        ratio = np.float64(weights[_A, j] * length_b / (weights[_B, j] * length_a))
        # In this form, opposite patches cancel exactly.
        squared = (ratio - 1) * (ratio * aa - bb) + ratio * both
        beta = larger(length_a, length_b) / np.sqrt(squared) if squared > 0 else 0.0
        alpha = ratio * beta
        # A flat patch may get a huge factor, which must not multiply its rounding noise.
        alpha, beta = alpha if aa > 0 else 0.0, beta if bb > 0 else 0.0
        a, b = weighted[SUM_A, j], weighted[SUM_B, j]
        variance_a, variance_b = weighted[SUM_AA, j] - a * a, weighted[SUM_BB, j] - b * b
        covariance = weighted[SUM_AB, j] - a * b
        apart = alpha * alpha * variance_a + beta * beta * variance_b
        out[_ALPHA, j], out[_BETA, j], out[_MEAN, j] = alpha, beta, alpha * a + beta * b
        out[_VARIANCE, j] = apart + 2 * alpha * beta * covariance


@kernel
def _compare(desired: np.ndarray, fused: np.ndarray, c2: float, out: np.ndarray) -> None:
    for j in range(len(out)):
        mean = fused[SUM_F, j]
        mean_product = desired[_ALPHA, j] * fused[SUM_AF, j] + desired[_BETA, j] * fused[SUM_BF, j]
        covariance = mean_product - desired[_MEAN, j] * mean
        variances = desired[_VARIANCE, j] + fused[SUM_FF, j] - mean * mean
        out[j] = (2 * covariance + c2) / (variances + c2)

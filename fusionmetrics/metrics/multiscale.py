"""The two different metrics that are both called MS-SSIM."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.citations import Citation
from fusionmetrics.declaring import metric, quality_map, variant
from fusionmetrics.numerics import similarity
from fusionmetrics.numerics.elementary import ONE, exp, larger, log, smaller, tan_of_right_angles
from fusionmetrics.numerics.filters import halve
from fusionmetrics.numerics.moments import fused_moments, source_moments
from fusionmetrics.numerics.similarity import WANG, similarity_means
from fusionmetrics.numerics.tiles import Tile, assemble, sum_layers, window_grid
from fusionmetrics.numerics.triple import Sources, Triple, reusable, transformed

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
_EXPONENTS = np.array([0.0448, 0.2856, 0.3001, 0.2363, 0.1333])
_MEF_EXPONENTS = _EXPONENTS[:3] / _EXPONENTS[:3].sum()
_SIDE = 11
_AREA = _SIDE**2
_EPSILON = float32(2**-52)


@metric(
    "MS-SSIM",
    "Multi-scale SSIM for fusion",
    citation=MA,
    range=(0, 1),
    min_size=44,
    aliases=("mef_ssim",),
)
def ms_ssim(triple: Triple) -> float:
    """MEF-SSIM: how well each 11×11 window matches the best structure that the sources offer.

    This is what fusion papers with values near 0.9 print as "MS-SSIM". It has three scales, and
    ignores brightness.
    """
    means = []
    for scale in _scales(triple, 3):
        grid = window_grid(scale.shape, _SIDE)
        means.append(sum_layers(grid, partial(_window_scores, scale))[0] / math.prod(grid))
    return np.prod(np.maximum(means, 0) ** _MEF_EXPONENTS)


@variant(ms_ssim, "wang", min_size=161, citation=WANG_2003)
def _ms_ssim_wang(triple: Triple) -> float:
    """The classic five-scale index against each source, averaged. Image-quality libraries compute
    this, and it runs much lower."""
    *finer, coarsest = (similarity_means(scale, WANG) for scale in _scales(triple, 5))
    factors = [means[[similarity.STRUCTURE_A, similarity.STRUCTURE_B]] for means in finer]
    factors.append(coarsest[[similarity.SSIM_A, similarity.SSIM_B]])
    return np.prod(np.maximum(factors, 0) ** _EXPONENTS[:, None], axis=0).mean()


@quality_map(ms_ssim)
def _ms_ssim_map(triple: Triple) -> tuple[np.ndarray, None]:
    """The scales combine at each pixel as their means do: the map's mean is near the score."""
    product = np.ones(triple.shape, float32)
    for level, scale in enumerate(_scales(triple, 3)):
        grid = window_grid(scale.shape, _SIDE)
        (scores,) = assemble((1, *grid), partial(_window_scores, scale), float32)
        centred = np.pad(scores.clip(0) ** float(_MEF_EXPONENTS[level]), _SIDE // 2, "edge")
        product *= centred[np.ix_(*(np.arange(n) >> level for n in triple.shape))]
    return product, None


def _scales(triple: Triple, count: int) -> Iterator[Triple]:
    yield triple
    for _ in range(count - 1):
        triple = transformed(triple, halve)
        yield triple


def _window_scores(triple: Triple, tile: Tile) -> np.ndarray:
    desired, fused = _desired(triple.sources, tile), fused_moments(triple, tile, WANG.taps)
    out = np.empty((1, *tile.shape))
    _compare(desired.reshape(4, -1), fused.reshape(4, -1), WANG.c2, out.ravel())
    return out


@reusable
def _desired(sources: Sources, tile: Tile) -> np.ndarray:
    """The desired patch is α a + β b, so α, β, its mean and its variance say all about it."""
    plain = source_moments(sources, tile, (1.0,) * _SIDE, True).reshape(5, -1)
    weighted = source_moments(sources, tile, WANG.taps, True).reshape(5, -1)
    out = np.empty((4, *tile.shape))
    lengths, weights = np.empty((2, 2, plain.shape[1]), float32)
    _weigh_sources(plain, np.empty_like(lengths[0]), lengths, weights)
    _find_desired(plain, weighted, lengths, weights, out.reshape(4, -1))
    return out


@kernel(inline=True)
def _squared_lengths(sums: np.ndarray, j: int) -> tuple[float, float, float]:
    """‖a‖², ‖b‖² and ‖a + b‖² of the patches less their means. The numerators are exact."""
    a, b = sums[0, j], sums[1, j]
    aa, bb, ab = _AREA * sums[2, j] - a * a, _AREA * sums[3, j] - b * b, _AREA * sums[4, j] - a * b
    scale = 1 / _AREA
    return larger(aa, 0.0) * scale, larger(bb, 0.0) * scale, larger(aa + bb + 2 * ab, 0.0) * scale


@kernel
def _weigh_sources(
    plain: np.ndarray, powers: np.ndarray, lengths: np.ndarray, weights: np.ndarray
) -> None:
    """In short loops, since the processor cannot overlap the steps of one long chain."""
    for j in range(len(powers)):
        aa, bb, both = _squared_lengths(plain, j)
        length_a, length_b = np.sqrt(float32(aa)), np.sqrt(float32(bb))
        lengths[0, j], lengths[1, j] = length_a + float32(0.001), length_b + float32(0.001)
        powers[j] = (np.sqrt(float32(both)) + _EPSILON) / (length_a + length_b + _EPSILON)
    for j in range(len(powers)):
        powers[j] = smaller(tan_of_right_angles(smaller(powers[j], ONE)), float32(10))
    for source in range(2):
        for j in range(len(powers)):
            weights[source, j] = powers[j] * log(lengths[source, j] * float32(1 / _SIDE))
        for j in range(len(powers)):
            weights[source, j] = exp(weights[source, j]) + _EPSILON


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
        # Only the ratio of α to β matters, since the patch is rescaled.
        ratio = np.float64(weights[0, j] * lengths[1, j] / (weights[1, j] * lengths[0, j]))
        # In this form, opposite patches cancel exactly.
        squared = (ratio - 1) * (ratio * aa - bb) + ratio * both
        beta = larger(lengths[0, j], lengths[1, j]) / np.sqrt(squared) if squared > 0 else 0.0
        alpha = ratio * beta
        a, b = weighted[0, j], weighted[1, j]
        # A flat patch may get a huge factor, which must not multiply its rounding noise.
        alpha, beta = alpha if aa > 0 else 0.0, beta if bb > 0 else 0.0
        spread = alpha * alpha * (weighted[2, j] - a * a) + beta * beta * (weighted[3, j] - b * b)
        out[0, j], out[1, j], out[2, j] = alpha, beta, alpha * a + beta * b
        out[3, j] = spread + 2 * alpha * beta * (weighted[4, j] - a * b)


@kernel
def _compare(desired: np.ndarray, fused: np.ndarray, c2: float, out: np.ndarray) -> None:
    for j in range(len(out)):
        mean = fused[0, j]
        covariance = (
            desired[0, j] * fused[2, j] + desired[1, j] * fused[3, j] - desired[2, j] * mean
        )
        out[j] = (2 * covariance + c2) / (desired[3, j] + fused[1, j] - mean * mean + c2)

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
from fusionmetrics.numerics.fusion import Fusion, Sources, cached, transformed
from fusionmetrics.numerics.moments import (
    SUM,
    SUM_OF_SQUARES,
    fused_moments,
    own_moments,
    pair_products,
    source_patches,
)
from fusionmetrics.numerics.similarity import CS_FACTORS, SSIMS, WANG_WINDOW, similarity_means
from fusionmetrics.numerics.tiles import SMALL, Shape, Tile, assemble, mean_layers, window_grid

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
_BOX = (1.0,) * SIDE
_ROUNDING = 1e-14  # of a squared length, relative to those that it was made from

# The desired patch is a weighted sum of the sources' patches, so these rows say all about it: its
# mean, its variance, and from there on the factor of each source.
_MEAN, _VARIANCE, _FACTORS = range(3)


@metric(
    "MS-SSIM",
    "Multi-scale SSIM for fusion",
    citations=[MA],
    stacks="authors",
    range=(0, 1),
    min_size=44,
    aliases=("mef_ssim",),
)
def ms_ssim(fusion: Fusion) -> float:
    """MEF-SSIM: how well each window of F matches the best structure that the sources offer.

        MS-SSIM = (Q₁^0.0448 · Q₂^0.2856 · Q₃^0.3001)^(1 / 0.6305)
        Q = the mean of (2 cov(d, f) + C) / (var(d) + var(f) + C),  C = 7.65², and at least 0
        d = ‖a‖^(p − 1) a + ‖b‖^(p − 1) b, scaled to the length max(‖a‖, ‖b‖)
        p = min(tan(π/2 · ‖a + b‖ / (‖a‖ + ‖b‖)), 10)

    There is one Q for each scale, and each scale halves the last. a, b and f are 11×11 patches of
    A, B and F, less their means. In d, 0.001 is added to each length. cov and var have Gaussian
    weights with σ = 1.5. With more sources, each sum and maximum runs over them all.

    This is what fusion papers with values near 0.9 print as "MS-SSIM". It ignores brightness.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.ms_ssim(a, b, fused=a // 2 + b // 2), 4)
    0.8985
    """
    means = [
        mean_layers(
            window_grid(scale.shape, SIDE), partial(_window_scores, scale), _largest_tile(scale)
        )[0]
        for scale in _scales(fusion, len(MEF_EXPONENTS))
    ]
    return np.prod(np.maximum(means, 0) ** MEF_EXPONENTS)


mef_ssim = ms_ssim


@variant(ms_ssim, "wang", stacks="mean", min_size=161, citations=[WANG_2003])
def _ms_ssim_wang(fusion: Fusion) -> float:
    """The classic five-scale index against each source, averaged. Image-quality libraries compute
    this, and it runs much lower."""
    scales = _scales(fusion, len(WANG_EXPONENTS))
    *finer, coarsest = (similarity_means(scale, WANG_WINDOW) for scale in scales)
    factors = [*(means[CS_FACTORS] for means in finer), coarsest[SSIMS]]
    return np.prod(np.maximum(factors, 0) ** WANG_EXPONENTS[:, None], axis=0).mean()


@variant(ms_ssim, "truth", compares_with="truth", min_size=161, citations=[WANG_2003])
def _ms_ssim_truth(fusion: Fusion) -> float:
    """The classic five-scale index against the ground truth."""
    return _ms_ssim_wang(fusion)


@quality_map(ms_ssim)
def _ms_ssim_map(fusion: Fusion) -> tuple[np.ndarray, None]:
    """The scales combine at each pixel as their means do: the map's mean is near the score."""
    product = np.ones(fusion.shape, float32)
    for level, scale in enumerate(_scales(fusion, len(MEF_EXPONENTS))):
        grid = window_grid(scale.shape, SIDE)
        (scores,) = assemble(
            (1, *grid), partial(_window_scores, scale), float32, _largest_tile(scale)
        )
        centred = np.pad(scores.clip(0) ** float(MEF_EXPONENTS[level]), SIDE // 2, "edge")
        product *= centred[np.ix_(*(np.arange(n) >> level for n in fusion.shape))]
    return product, None


def _scales(fusion: Fusion, count: int) -> Iterator[Fusion]:
    yield fusion
    for _ in range(count - 1):
        fusion = transformed(fusion, halve)
        yield fusion


def _largest_tile(fusion: Fusion) -> Shape:
    """Every pair of sources has its own layers, so more sources get fewer rows."""
    rows, columns = SMALL
    return max(2 * rows // len(fusion.sources), 1), columns


def _window_scores(fusion: Fusion, tile: Tile) -> np.ndarray:
    fused, products = fused_moments(fusion, tile, WANG_WINDOW.taps)
    out = np.zeros((1, *tile.shape))
    _compare(_desired(fusion.sources, tile), fused, products, WANG_WINDOW.c2, out.ravel())
    return out


@cached(bulky=True)
def _desired(sources: Sources, tile: Tile) -> np.ndarray:
    patches = source_patches(sources, tile, SIDE)
    plain, weighted = own_moments(patches, _BOX), own_moments(patches, WANG_WINDOW.taps)
    dots, weighted_products = pair_products(patches, _BOX), pair_products(patches, WANG_WINDOW.taps)
    windows = dots.shape[1]
    squares, total = np.empty((len(sources), windows)), np.zeros(windows)
    _centre(plain, dots, squares, total)
    lengths, factors = np.empty((2, len(sources), windows), float32)
    powers, longest = np.zeros((2, windows), float32)
    _weigh_sources(squares, total, powers, lengths, longest, factors)
    out = np.zeros((_FACTORS + len(sources), windows))
    _scale_factors(factors, squares, dots, longest, np.zeros((2, windows)), out[_FACTORS:])
    _mean_and_variance(weighted, weighted_products, out)
    return out


@kernel
def _centre(plain: np.ndarray, dots: np.ndarray, squares: np.ndarray, total: np.ndarray) -> None:
    """Take the patches' means out of the `dots` of each pair, and find each ‖x‖² and ‖Σ x‖².

    All three are left multiplied by the window's area, which keeps them exact.
    """
    pair = 0
    for k in range(len(plain)):
        first, square = plain[k], squares[k]
        for j in range(len(total)):
            square[j] = larger(_AREA * first[SUM_OF_SQUARES, j] - first[SUM, j] ** 2, 0.0)
            total[j] += square[j]
        for other in range(k + 1, len(plain)):
            second, dot = plain[other], dots[pair]
            for j in range(len(total)):
                dot[j] = _AREA * dot[j] - first[SUM, j] * second[SUM, j]
                total[j] += 2 * dot[j]
            pair += 1


@kernel
def _weigh_sources(
    squares: np.ndarray,
    total: np.ndarray,
    powers: np.ndarray,
    lengths: np.ndarray,
    longest: np.ndarray,
    factors: np.ndarray,
) -> None:
    """In short loops, since the processor cannot overlap the steps of one long chain."""
    epsilon, offset = float32(EPSILON), float32(LENGTH_OFFSET)
    for k in range(len(squares)):
        for j in range(len(powers)):
            length = np.sqrt(float32(squares[k, j] * (1 / _AREA)))
            powers[j] += length
            lengths[k, j] = length + offset
            longest[j] = larger(longest[j], length + offset)
    for j in range(len(powers)):
        together = np.sqrt(float32(larger(total[j], 0.0) * (1 / _AREA)))
        powers[j] = smaller((together + epsilon) / (powers[j] + epsilon), ONE)
    for j in range(len(powers)):
        powers[j] = smaller(tan_of_right_angles(powers[j]), float32(LARGEST_POWER))
    for k in range(len(squares)):
        for j in range(len(powers)):
            factors[k, j] = powers[j] * log(lengths[k, j] * float32(1 / SIDE))
        for j in range(len(powers)):
            factors[k, j] = (exp(factors[k, j]) + epsilon) / lengths[k, j]


@kernel
def _scale_factors(
    factors: np.ndarray,
    squares: np.ndarray,
    dots: np.ndarray,
    longest: np.ndarray,
    sums: np.ndarray,
    out: np.ndarray,
) -> None:
    """Scale the factors so that the desired patch has the `longest` length, unless it is zero."""
    apart, crossed = sums[0], sums[1]
    pair = 0
    for k in range(len(factors)):
        for j in range(len(longest)):
            apart[j] += squares[k, j] * factors[k, j] * factors[k, j]
        for other in range(k + 1, len(factors)):
            for j in range(len(longest)):
                crossed[j] += 2 * dots[pair, j] * factors[k, j] * factors[other, j]
            pair += 1
    scales = apart
    for j in range(len(longest)):
        squared = apart[j] + crossed[j]
        cancelled = squared <= _ROUNDING * apart[j]
        scales[j] = 0.0 if cancelled else SIDE * np.float64(longest[j]) / np.sqrt(squared)
    for k in range(len(factors)):
        for j in range(len(longest)):
            # A flat patch may get a huge factor, which must not multiply its rounding noise.
            out[k, j] = factors[k, j] * scales[j] if squares[k, j] > 0 else 0.0


@kernel
def _mean_and_variance(weighted: np.ndarray, products: np.ndarray, desired: np.ndarray) -> None:
    mean, variance = desired[_MEAN], desired[_VARIANCE]
    pair = 0
    for k in range(len(weighted)):
        first, factor = weighted[k], desired[_FACTORS + k]
        for j in range(len(mean)):
            mean[j] += factor[j] * first[SUM, j]
            variance[j] += factor[j] ** 2 * (first[SUM_OF_SQUARES, j] - first[SUM, j] ** 2)
        for other in range(k + 1, len(weighted)):
            second, other_factor = weighted[other], desired[_FACTORS + other]
            for j in range(len(mean)):
                covariance = products[pair, j] - first[SUM, j] * second[SUM, j]
                variance[j] += 2 * factor[j] * other_factor[j] * covariance
            pair += 1


@kernel
def _compare(
    desired: np.ndarray, fused: np.ndarray, products: np.ndarray, c2: float, out: np.ndarray
) -> None:
    mean_product = out
    for k in range(len(products)):
        for j in range(len(out)):
            mean_product[j] += desired[_FACTORS + k, j] * products[k, j]
    for j in range(len(out)):
        mean = fused[SUM, j]
        covariance = mean_product[j] - desired[_MEAN, j] * mean
        variances = desired[_VARIANCE, j] + fused[SUM_OF_SQUARES, j] - mean * mean
        out[j] = (2 * covariance + c2) / (variances + c2)

"""The two different metrics that are both called MS-SSIM."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric, quality_map, variant
from fusionmetrics.citations import Citation
from fusionmetrics.numerics.desired_patch import FACTORS, MEAN, SIDE, VARIANCE, desired_patches
from fusionmetrics.numerics.filters import halve
from fusionmetrics.numerics.fusion import Fusion, Sources, cached, transformed
from fusionmetrics.numerics.moments import (
    SUM,
    SUM_OF_SQUARES,
    fused_moments,
    largest_tile,
    source_patches,
)
from fusionmetrics.numerics.similarity import CS_FACTORS, SSIMS, WANG_WINDOW, similarity_means
from fusionmetrics.numerics.tiles import Tile, assemble, mean_layers, window_grid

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
            window_grid(scale.shape, SIDE), partial(_window_scores, scale), largest_tile(scale)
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
            (1, *grid), partial(_window_scores, scale), float32, largest_tile(scale)
        )
        centred = np.pad(scores.clip(0) ** float(MEF_EXPONENTS[level]), SIDE // 2, "edge")
        product *= centred[np.ix_(*(np.arange(n) >> level for n in fusion.shape))]
    return product, None


def _scales(fusion: Fusion, count: int) -> Iterator[Fusion]:
    yield fusion
    for _ in range(count - 1):
        fusion = transformed(fusion, halve)
        yield fusion


def _window_scores(fusion: Fusion, tile: Tile) -> np.ndarray:
    fused, products = fused_moments(fusion, tile, WANG_WINDOW.taps)
    out = np.empty((1, *tile.shape))
    _compare(_desired(fusion.sources, tile), fused, products, WANG_WINDOW.c2, out.ravel())
    return out


@cached(bulky=True)
def _desired(sources: Sources, tile: Tile) -> np.ndarray:
    return desired_patches(source_patches(sources, tile, SIDE))


@kernel
def _compare(
    desired: np.ndarray, fused: np.ndarray, products: np.ndarray, c2: float, out: np.ndarray
) -> None:
    mean_products = out
    for k in range(len(products)):
        for j in range(len(out)):
            so_far = mean_products[j] if k else 0.0
            mean_products[j] = so_far + desired[FACTORS + k, j] * products[k, j]
    for j in range(len(out)):
        mean = fused[SUM, j]
        covariance = mean_products[j] - desired[MEAN, j] * mean
        variances = desired[VARIANCE, j] + fused[SUM_OF_SQUARES, j] - mean * mean
        out[j] = (2 * covariance + c2) / (variances + c2)

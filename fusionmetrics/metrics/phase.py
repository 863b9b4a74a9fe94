"""How well the fused image keeps the sources' edges and corners, as phase congruency finds them."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy import uint64

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric
from fusionmetrics.citations import Citation
from fusionmetrics.metrics.literature import LIU
from fusionmetrics.numerics.elementary import larger, smaller
from fusionmetrics.numerics.filters import filter_products
from fusionmetrics.numerics.fusion import (
    Fusion,
    GreyImage,
    Sources,
    Undefined,
    cached,
    require_varied_images,
)
from fusionmetrics.numerics.moments import SUM, SUM_OF_SQUARES, own_moments
from fusionmetrics.numerics.similarity import WANG_WINDOW
from fusionmetrics.numerics.tiles import Tile, flat, sum_layers

if TYPE_CHECKING:
    from fusionmetrics.numerics.log_gabor import LogGaborBank

ZHAO = Citation(
    "Zhao, J. and Laganière, R. and Liu, Z.",
    2007,
    "Performance assessment of combinative pixel-level image fusion based on an absolute feature "
    "measurement",
    "International Journal of Innovative Computing, Information and Control",
)
MASK_THRESHOLD = 0.1  # of the phase congruency
EPSILON = 1e-4

# F is compared with three candidates: A, B, and the more congruent of them at each pixel.
_CANDIDATES = _A, _B, _STRONGER = range(3)
_FUSED = len(_CANDIDATES)
_CONGRUENCY = 0  # the first of the features
_MARGIN = WANG_WINDOW.size // 2
_TILE = 48, 224  # each feature has fifteen layers at a time, which must fit the cache


@metric("Qp", "Phase congruency", citations=[ZHAO, LIU], range=(-1, 1), min_size=WANG_WINDOW.size)
def qp(fusion: Fusion) -> float:
    """Phase congruency: how closely the edges and corners of F follow those of the sources.

        Qp = R(P) · R(M) · R(m)
        R(X) = Σ max(r(XA, XF), r(XB, XF), r(XC, XF)) / the number of pixels where PC > 0.1
        r(XS, XF) = (c + 1e-4) / (√|vS vF| + 1e-4) where PS > 0.1, else 0

    P is Kovesi's phase congruency, from log-Gabor filters of 4 scales and 6 directions. M and m are
    its largest and smallest moment. C takes all three from the source with the larger P. v is a
    variance and c the covariance in a Gaussian window of 11×11 with σ = 1.5 and a zero border.

    This follows Liu's toolbox, which sets XS to 0 where PS ≤ 0.1 but leaves XF whole. So three
    equal images score a little under 1. It is NaN if any image is constant.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera()[:128], data.moon()[:128]
    >>> round(fm.qp(a, b, fused=a // 2 + b // 2), 4)
    0.5996
    """
    require_varied_images(fusion)
    bank = _bank(fusion.sources)
    a, b, fused = (_features(image, bank) for image in fusion.images)
    layers = partial(_correlation_layers, a, b, fused)
    *correlations, masked = sum_layers(fusion.shape, layers, _TILE)
    if masked == 0:
        raise Undefined("neither source has an edge or a corner")
    return math.prod(total / masked for total in correlations)


@cached(bulky=True)
def _bank(sources: Sources) -> "LogGaborBank":
    # This and the next import load Numba, which a listing of the metrics must not do.
    from fusionmetrics.numerics.log_gabor import LogGaborBank

    return LogGaborBank(sources.shape)


@cached(bulky=True)
def _features(image: GreyImage, bank: "LogGaborBank") -> np.ndarray:
    from fusionmetrics.numerics.phase_congruency import phase_features

    return phase_features(image.pixels, bank)


def _correlation_layers(a: np.ndarray, b: np.ndarray, fused: np.ndarray, tile: Tile) -> np.ndarray:
    """The best correlation of each feature, and then the mask of the stronger candidate."""
    around = tile.grown(_MARGIN)
    patches = np.zeros((len(fused), _FUSED + 1, *around.shape))
    _read_candidates(a, b, fused, around.top, around.left, patches)
    masks = patches[_CONGRUENCY, :_FUSED, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN] > 0
    out = np.empty((len(fused) + 1, *tile.shape))
    with_fused = tuple((candidate, _FUSED) for candidate in _CANDIDATES)
    for feature, correlations in zip(patches, out, strict=False):
        moments = own_moments(feature, WANG_WINDOW.taps)
        products = filter_products(feature, with_fused, WANG_WINDOW.taps)
        _best_correlation(moments, flat(products), flat(masks), correlations.ravel())
    out[-1] = masks[_STRONGER]
    return out


@kernel
def _read_candidates(
    a: np.ndarray, b: np.ndarray, fused: np.ndarray, top: int, left: int, out: np.ndarray
) -> None:
    """For each feature, a patch of each masked candidate and of F, as far as the image reaches."""
    features, rows, columns = fused.shape
    first = larger(left, 0)
    for feature in range(features):
        for i in range(larger(top, 0), smaller(top + out.shape[2], rows)):
            for j in range(smaller(left + out.shape[3], columns) - first):
                y, x = uint64(i), uint64(first + j)
                row, column = uint64(i - top), uint64(first + j - left)
                in_a, in_b = a[_CONGRUENCY, y, x], b[_CONGRUENCY, y, x]
                of_a = a[feature, y, x] * (in_a > MASK_THRESHOLD)
                of_b = b[feature, y, x] * (in_b > MASK_THRESHOLD)
                out[feature, _A, row, column], out[feature, _B, row, column] = of_a, of_b
                out[feature, _STRONGER, row, column] = of_a if in_a > in_b else of_b
                out[feature, _FUSED, row, column] = fused[feature, y, x]


@kernel
def _best_correlation(
    moments: np.ndarray, products: np.ndarray, masks: np.ndarray, out: np.ndarray
) -> None:
    fused = moments[_FUSED]
    for candidate in range(len(products)):
        own = moments[candidate]
        for j in range(len(out)):
            mean, fused_mean = own[SUM, j], fused[SUM, j]
            variances = (own[SUM_OF_SQUARES, j] - mean**2) * (
                fused[SUM_OF_SQUARES, j] - fused_mean**2
            )
            covariance = products[candidate, j] - mean * fused_mean
            correlation = (covariance + EPSILON) / (np.sqrt(abs(variances)) + EPSILON)
            score = correlation if masks[candidate, j] else 0.0
            out[j] = larger(out[j], score) if candidate else score

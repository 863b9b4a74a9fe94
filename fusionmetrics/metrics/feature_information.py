"""Feature mutual information (FMI), on edge maps, DCT coefficients and wavelet coefficients."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_count
from fusionmetrics.catalogue.declaring import metric, quality_map, variant
from fusionmetrics.citations import Citation
from fusionmetrics.numerics.edge_map import edge_patterns, edge_threshold
from fusionmetrics.numerics.fusion import (
    Fusion,
    GreyImage,
    Transform,
    cached,
    require_varied_images,
)
from fusionmetrics.numerics.meyer import meyer_transform
from fusionmetrics.numerics.tiles import (
    LARGE,
    Tile,
    assemble,
    mean_layers,
    window_grid,
)
from fusionmetrics.numerics.window_information import window_scores

HAGHIGHAT = Citation(
    "Haghighat, M. B. A. and Aghagolzadeh, A. and Seyedarabi, H.",
    2011,
    "A non-reference image fusion metric based on mutual information of image features",
    "Computers & Electrical Engineering",
    "10.1016/j.compeleceng.2011.07.012",
)
FAST_FMI = Citation(
    "Haghighat, M. and Razian, M. A.",
    2014,
    "Fast-FMI: Non-reference image fusion metric",
    "Proc. IEEE International Conference on Application of Information and Communication "
    "Technologies",
    "10.1109/ICAICT.2014.7036000",
)
WINDOW = 3
_PATTERNS = 2 ** (WINDOW * WINDOW)  # of a binary window
_fmi = partial(
    metric, citations=[HAGHIGHAT, FAST_FMI], stacks="mean", range=(0, 1), min_size=WINDOW
)


@_fmi("FMI pixel", "Feature mutual information of edge maps")
def fmi_pixel(fusion: Fusion) -> float:
    """Feature mutual information of binary edge maps.

        FMI = the mean of 2 I(p, q) / (H(p) + H(q)) over all 3×3 windows and both sources

    p and q are a window of the feature maps of S and of F, less its minimum and scaled to sum to 1.
    H is entropy. I is mutual information under the joint distribution

        J = φ D + (1 − φ) p q,  φ = r(p, q) σp σq / cov(D)

    D is the upper Fréchet bound of p and q, or the lower one if their correlation r is negative.
    σ and cov are moments of the positions 1 to 9. Equal windows, or two constant ones, score 1.
    Otherwise a window scores 0 if p or q has fewer than two entries above 0.

    The feature is MATLAB's Sobel edge map: Sx² + Sy² exceeds 4 times its mean, and is a local peak.
    Despite the name, this is what published "FMI_pixel" values near 0.9 are. Windows without an
    edge in either image score 1, which keeps it high.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.fmi_pixel(a, b, fused=a // 2 + b // 2), 4)
    0.9133
    """
    each = mean_layers(window_grid(fusion.shape, WINDOW), _edge_scores(fusion), LARGE)
    return sum(each) / len(each)


@variant(fmi_pixel, "raw")
def _fmi_raw(fusion: Fusion) -> float:
    """On the intensities, as the name suggests and as Python ports do. It gives about 0.4."""
    return _feature_information(fusion, _intensities)


@quality_map(fmi_pixel)
def _fmi_map(fusion: Fusion) -> tuple[np.ndarray, None]:
    scores, grid = _edge_scores(fusion), window_grid(fusion.shape, WINDOW)
    return assemble(grid, lambda tile: scores(tile).mean(axis=0), float32), None


@_fmi("FMI DCT", "Feature mutual information of DCT coefficients")
def fmi_dct(fusion: Fusion) -> float:
    """Feature mutual information of DCT coefficients.

        FMI = the mean of 2 I(p, q) / (H(p) + H(q)) over all 3×3 windows and both sources

    p and q come from a window of the feature maps of S and of F, as in `fmi_pixel`. The feature is
    the orthonormal 2-D DCT-II of the whole image. Saving F as JPEG can halve the value. It is NaN
    if any image is constant.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.fmi_dct(a, b, fused=a // 2 + b // 2), 4)
    0.4623
    """
    require_varied_images(fusion)
    return _feature_information(fusion, _cosine_transform)


@_fmi("FMI w", "Feature mutual information of wavelet coefficients", aliases=("fmi_wavelet",))
def fmi_w(fusion: Fusion) -> float:
    """Feature mutual information of wavelet coefficients.

        FMI = the mean of 2 I(p, q) / (H(p) + H(q)) over all 3×3 windows and both sources

    p and q come from a window of the feature maps of S and of F, as in `fmi_pixel`. The feature is
    one level of the discrete Meyer transform, laid out as [cA, cH; cV, cD], with MATLAB's filter of
    102 taps and a symmetric border. It is NaN if any image is constant.

    On large constant areas that are not black, the definition scores rounding noise, and two
    correct programs can differ by 0.005.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.fmi_w(a, b, fused=a // 2 + b // 2), 4)
    0.4256
    """
    require_varied_images(fusion)
    return _feature_information(fusion, meyer_transform)


fmi_wavelet = fmi_w


def _feature_information(fusion: Fusion, feature: Transform) -> float:
    *sources, fused = (_feature_map(image, feature) for image in fusion.images)
    grid = window_grid(fused.shape, WINDOW)
    return mean_layers(grid, lambda tile: window_scores(sources, fused, tile)[None])[0]


@cached(bulky=True)
def _feature_map(image: GreyImage, feature: Transform) -> np.ndarray:
    return feature(image.pixels)


def _intensities(pixels: np.ndarray) -> np.ndarray:
    return pixels.astype(np.float64)


def _cosine_transform(pixels: np.ndarray) -> np.ndarray:
    from scipy.fft import dctn

    return dctn(_intensities(pixels), norm="ortho", overwrite_x=True, workers=thread_count())


def _edge_scores(fusion: Fusion) -> Callable[[Tile], np.ndarray]:
    """A layer for each source."""
    table = _pattern_scores()
    for image in fusion.images:
        edge_threshold(image)  # before the threads would each find it

    def scores(tile: Tile) -> np.ndarray:
        fused = edge_patterns(fusion.fused, tile).ravel()
        out = np.empty((len(fusion.sources), *tile.shape), float32)
        for source, layer in zip(fusion.sources, out, strict=True):
            _look_up(edge_patterns(source, tile).ravel(), fused, table, layer.ravel())
        return out

    return scores


@cache
def _pattern_scores() -> np.ndarray:
    """The score of every pair of binary windows."""
    bits = np.arange(_PATTERNS)[:, None] >> np.arange(9) & 1
    side_by_side = bits.reshape(-1, 3).T.astype(np.float64, order="C")
    table = np.empty((_PATTERNS, _PATTERNS), float32)
    for pattern in range(_PATTERNS):  # the score is symmetric, so one triangle is enough
        count = pattern + 1
        fused = np.tile(side_by_side[:, 3 * pattern : 3 * count], count)
        scores = window_scores([side_by_side], fused, Tile(0, 0, 1, 3 * count - 2))
        table[pattern, :count] = table[:count, pattern] = scores[0, ::3]
    return table.ravel()


@kernel
def _look_up(source: np.ndarray, fused: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    for j in range(len(out)):
        out[j] = table[np.uint32(fused[j] * _PATTERNS + source[j])]

"""Feature mutual information (FMI), on edge maps, DCT coefficients and wavelet coefficients."""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_count
from fusionmetrics.citations import Citation
from fusionmetrics.declaring import metric, quality_map, variant
from fusionmetrics.numerics.edge_map import edge_patterns, edge_threshold
from fusionmetrics.numerics.meyer import meyer_transform
from fusionmetrics.numerics.tiles import LARGE, Tile, assemble, sum_layers, window_grid
from fusionmetrics.numerics.triple import GreyImage, Transform, Triple, require_variation
from fusionmetrics.numerics.window_information import window_scores

HAGHIGHAT = Citation(
    "Haghighat, M. B. A. and Aghagolzadeh, A. and Seyedarabi, H.",
    2011,
    "A non-reference image fusion metric based on mutual information of image features",
    "Computers & Electrical Engineering",
    "10.1016/j.compeleceng.2011.07.012",
)
_fmi = partial(metric, citation=HAGHIGHAT, range=(0, 1), min_size=3)


@_fmi("FMI pixel", "Feature mutual information of edge maps")
def fmi_pixel(triple: Triple) -> float:
    """The mean normalised mutual information of 3×3 windows of binary Sobel edge maps.

    Despite the name, this is what published "FMI_pixel" values near 0.9 are. Windows without
    an edge in either image score 1, which keeps it high.
    """
    return _mean(triple.shape, _edge_scores(triple))


@variant(fmi_pixel, "raw")
def _fmi_raw(triple: Triple) -> float:
    """On the intensities, as the name suggests and as Python ports do. It gives about 0.4."""
    return _feature_information(triple, _intensities)


@quality_map(fmi_pixel)
def _fmi_map(triple: Triple) -> tuple[np.ndarray, None]:
    return assemble(window_grid(triple.shape, 3), _edge_scores(triple), float32), None


@_fmi("FMI DCT", "Feature mutual information of DCT coefficients")
def fmi_dct(triple: Triple) -> float:
    """The mean normalised mutual information of 3×3 windows of the whole image's 2-D DCT.

    Saving the fused image as JPEG can halve it.
    """
    require_variation(triple)
    return _feature_information(triple, _cosine_transform)


@_fmi("FMI w", "Feature mutual information of wavelet coefficients")
def fmi_w(triple: Triple) -> float:
    """The mean normalised mutual information of 3×3 windows of a discrete Meyer transform.

    The filter is MATLAB's, of 102 taps. On large constant areas that are not black it scores
    rounding noise, and two correct programs can differ by 0.005.
    """
    require_variation(triple)
    return _feature_information(triple, meyer_transform)


def _feature_information(triple: Triple, feature: Transform) -> float:
    a, b, fused = triple.each(_feature_map, feature)
    return _mean(fused.shape, partial(window_scores, a, b, fused))


def _mean(shape: tuple[int, ...], scores: Callable[[Tile], np.ndarray]) -> float:
    grid = window_grid(shape, 3)
    return sum_layers(grid, lambda tile: scores(tile)[None], LARGE)[0] / math.prod(grid)


def _feature_map(plane: GreyImage, feature: Transform) -> np.ndarray:
    return feature(plane.pixels)


def _intensities(pixels: np.ndarray) -> np.ndarray:
    return pixels.astype(np.float64)


def _cosine_transform(pixels: np.ndarray) -> np.ndarray:
    from scipy.fft import dctn

    return dctn(_intensities(pixels), norm="ortho", overwrite_x=True, workers=thread_count())


def _edge_scores(triple: Triple) -> Callable[[Tile], np.ndarray]:
    table = _pattern_scores()
    for plane in triple.planes:
        edge_threshold(plane)  # before the threads would each find it

    def scores(tile: Tile) -> np.ndarray:
        a, b, fused = (patterns.ravel() for patterns in triple.each(edge_patterns, tile))
        out = np.empty(tile.shape, float32)
        _look_up(a, b, fused, table, out.ravel())
        return out

    return scores


@cache
def _pattern_scores() -> np.ndarray:
    """The score of every pair of the 512 binary windows."""
    bits = np.arange(512)[:, None] >> np.arange(9) & 1
    side_by_side = bits.reshape(-1, 3).T.astype(np.float64, order="C")
    table = np.empty((512, 512), float32)
    for pattern in range(512):  # the score is symmetric, so one triangle is enough
        count = pattern + 1
        fused = np.tile(side_by_side[:, 3 * pattern : 3 * count], count)
        scores = window_scores(side_by_side, side_by_side, fused, Tile(0, 0, 1, 3 * count - 2))
        table[pattern, :count] = table[:count, pattern] = scores[0, ::3]
    return table.ravel()


@kernel
def _look_up(
    a: np.ndarray, b: np.ndarray, fused: np.ndarray, table: np.ndarray, out: np.ndarray
) -> None:
    for j in range(len(out)):
        row = np.int64(fused[j]) * 512
        out[j] = (table[row + a[j]] + table[row + b[j]]) * float32(0.5)

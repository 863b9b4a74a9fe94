"""SSIM, and the fusion metrics that mix its maps."""

from functools import partial

import numpy as np

from fusionmetrics.citations import Citation
from fusionmetrics.declaring import metric, quality_map, variant
from fusionmetrics.numerics import similarity
from fusionmetrics.numerics.filters import gaussian
from fusionmetrics.numerics.gradients import PREWITT, strength
from fusionmetrics.numerics.similarity import (
    SSIM_A,
    SSIM_B,
    WANG,
    Window,
    similarity_layers,
    similarity_means,
)
from fusionmetrics.numerics.tiles import Tile, assemble, window_grid
from fusionmetrics.numerics.triple import Triple, transformed

WANG_2004 = Citation(
    "Wang, Z. and Bovik, A. C. and Sheikh, H. R. and Simoncelli, E. P.",
    2004,
    "Image quality assessment: From error visibility to structural similarity",
    "IEEE Transactions on Image Processing",
    "10.1109/TIP.2003.819861",
)
PIELLA = Citation(
    "Piella, G. and Heijmans, H.",
    2003,
    "A new quality metric for image fusion",
    "Proc. International Conference on Image Processing",
    "10.1109/ICIP.2003.1247209",
)
YANG = Citation(
    "Yang, C. and Zhang, J.-Q. and Wang, X.-R. and Liu, X.",
    2008,
    "A novel similarity based quality metric for image fusion",
    "Information Fusion",
    "10.1016/j.inffus.2006.09.001",
)
CVEJIC = Citation(
    "Cvejic, N. and Łoza, A. and Bull, D. and Canagarajah, N.",
    2005,
    "A similarity metric for assessment of image fusion algorithms",
    "International Journal of Signal Processing",
)
_YANG_WINDOW = Window(gaussian(7, 1.5), 2e-16, 2e-16)
# Sample moments are 49/48 of the population's, which comes to the same as a smaller C2.
_CDDFUSE_WINDOW = Window((1 / 7,) * 7, 0.02**2, 0.06**2 * 48 / 49)


@metric("SSIM", "Structural similarity", citation=WANG_2004, range=(-1, 1), min_size=11)
def ssim(triple: Triple) -> float:
    """Mean SSIM against each source, averaged. The window is Gaussian, 11×11 with σ = 1.5."""
    return _summed(triple, WANG) / 2


@variant(ssim, "sum", range=(-2, 2))
def _ssim_sum(triple: Triple) -> float:
    """Adds the two sources' values, so it can pass 1. VIFB does this."""
    return _summed(triple, WANG)


@variant(ssim, "cddfuse", range=(-2, 2), min_size=7)
def _ssim_cddfuse(triple: Triple) -> float:
    """Adds them, with a uniform 7×7 window and constants meant for a range of 2, as CDDFuse's
    evaluator does."""
    return _summed(triple, _CDDFUSE_WINDOW)


@quality_map(ssim)
def _ssim_map(triple: Triple) -> tuple[np.ndarray, None]:
    def both(tile: Tile) -> np.ndarray:
        return similarity_layers(triple, tile, WANG)[[SSIM_A, SSIM_B]].mean(axis=0)

    return assemble(window_grid(triple.shape, WANG.size), both, np.float32), None


@metric("Qs", "Piella's fusion quality", citation=PIELLA, range=(-1, 1), min_size=11)
def qs(triple: Triple) -> float:
    """The mean of the two SSIM maps, mixed in each window by the sources' variances."""
    return similarity_means(triple, WANG)[similarity.MIXED]


@metric("Qw", "Piella's weighted fusion quality", citation=PIELLA, range=(-1, 1), min_size=11)
def qw(triple: Triple) -> float:
    """The map of `qs`, with each window weighted by the larger of the sources' variances."""
    return _weighted(triple)


@metric("Qe", "Piella's edge-dependent fusion quality", citation=PIELLA, range=(-1, 1), min_size=11)
def qe(triple: Triple) -> float:
    """`qw` of the images, times `qw` of their Prewitt edge strengths."""
    return _weighted(triple) * _weighted(transformed(triple, _edge_strength))


@metric("Qy", "Yang's structural quality", citation=YANG, range=(-1, 1), min_size=7)
def qy(triple: Triple) -> float:
    """The two 7×7 SSIM maps, mixed by variance where the sources agree; elsewhere the larger.

    They agree where SSIM(A,B) ≥ 0.75.
    """
    return similarity_means(triple, _YANG_WINDOW, True)[similarity.BY_AGREEMENT]


@metric("Qc", "Cvejic's structural quality", citation=CVEJIC, range=(-1, 1), min_size=7)
def qc(triple: Triple) -> float:
    """The two 7×7 SSIM maps, mixed by each source's covariance with the fused image.

    In a window where one source is the other's negative, the covariances cancel and rounding
    picks the source. Programs can differ by a few 1e-6 for that reason.
    """
    return similarity_means(triple, _YANG_WINDOW, True)[similarity.BY_COVARIANCE]


def _summed(triple: Triple, window: Window) -> float:
    means = similarity_means(triple, window)
    return means[SSIM_A] + means[SSIM_B]


def _weighted(triple: Triple) -> float:
    means = similarity_means(triple, WANG)
    return means[similarity.SALIENT_MIXED] / means[similarity.SALIENCE]


def _edge_strength(pixels: np.ndarray) -> np.ndarray:
    return assemble(
        pixels.shape, partial(strength, pixels, border="zero", centre=PREWITT), np.float32
    )

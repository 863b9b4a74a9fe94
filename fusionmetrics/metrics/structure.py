"""SSIM, and the fusion metrics that mix its maps."""

from functools import partial

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric, quality_map, variant
from fusionmetrics.citations import Citation
from fusionmetrics.metrics.literature import LIU, MEFB
from fusionmetrics.numerics.elementary import TINY, larger, smaller
from fusionmetrics.numerics.filters import gaussian
from fusionmetrics.numerics.fusion import Fusion, Sources, Undefined, cached, transformed
from fusionmetrics.numerics.gradients import PREWITT, strength
from fusionmetrics.numerics.moments import (
    fused_moments,
    pair_products,
    source_moments,
    source_patches,
    statistics,
)
from fusionmetrics.numerics.similarity import (
    MIXED,
    SALIENCE,
    SALIENT_MIXED,
    SSIMS,
    VARIANCE_FLOOR,
    WANG_WINDOW,
    SsimWindow,
    compare,
    similarity_layers,
    similarity_means,
)
from fusionmetrics.numerics.tiles import Tile, assemble, flat, mean_layers, window_grid

WANG_2004 = Citation(
    "Wang, Z. and Bovik, A. C. and Sheikh, H. R. and Simoncelli, E. P.",
    2004,
    "Image quality assessment: From error visibility to structural similarity",
    "IEEE Transactions on Image Processing",
    "10.1109/TIP.2003.819861",
)
WANG_2002 = Citation(
    "Wang, Z. and Bovik, A. C.",
    2002,
    "A universal image quality index",
    "IEEE Signal Processing Letters",
    "10.1109/97.995823",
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
YANG_WINDOW = SsimWindow(gaussian(7, 1.5), c1=2e-16, c2=2e-16)
YANG_AGREEMENT = 0.75  # the SSIM from which the sources count as alike
# Sample moments are 49/48 of the population's, which comes to the same as a smaller C2.
CDDFUSE_WINDOW = SsimWindow((1 / 7,) * 7, c1=0.02**2, c2=0.06**2 * 48 / 49)
# Q0 is SSIM without constants. These are so small that they only make 0 / 0 come to 1.
Q0_WINDOW = SsimWindow((1 / 8,) * 8, c1=TINY, c2=TINY)

_YANG_LAYERS = _QY, _QC, _QC_LIU, _COUNTED_BY_LIU = range(4)


@metric(
    "SSIM",
    "Structural similarity",
    citations=[WANG_2004],
    stacks="mean",
    range=(-1, 1),
    min_size=11,
)
def ssim(fusion: Fusion) -> float:
    """Structural similarity between F and each source, averaged.

        SSIM = the mean of (s(A, F) + s(B, F)) / 2 over all windows
        s(S, F) = (2 μS μF + C1) (2 c + C2) / ((μS² + μF² + C1) (vS + vF + C2))
        C1 = 2.55², C2 = 7.65²

    μ is a mean, v a variance and c the covariance in a Gaussian window of 11×11 with σ = 1.5. Only
    windows that lie inside the image count. A variance under 1e-8 counts as 0.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.ssim(a, b, fused=a // 2 + b // 2), 4)
    0.7399
    """
    return similarity_means(fusion, WANG_WINDOW)[SSIMS].mean()


@variant(ssim, "sum", stacks="sum", range=(-2, 2))
def _ssim_sum(fusion: Fusion) -> float:
    """Adds the sources' values, so it can pass 1. VIFB does this."""
    return similarity_means(fusion, WANG_WINDOW)[SSIMS].sum()


@variant(ssim, "cddfuse", stacks="sum", range=(-2, 2), min_size=7)
def _ssim_cddfuse(fusion: Fusion) -> float:
    """Adds them, with a uniform 7×7 window and constants meant for a range of 2, as CDDFuse's
    evaluator does."""
    return similarity_means(fusion, CDDFUSE_WINDOW)[SSIMS].sum()


@variant(ssim, "truth", compares_with="truth")
def _ssim_truth(fusion: Fusion) -> float:
    """Against the ground truth, in place of the sources."""
    return similarity_means(fusion, WANG_WINDOW)[SSIMS].item()


@quality_map(ssim)
def _ssim_map(fusion: Fusion) -> tuple[np.ndarray, None]:
    def averaged(tile: Tile) -> np.ndarray:
        return similarity_layers(fusion, WANG_WINDOW, tile)[SSIMS].mean(axis=0)

    return assemble(window_grid(fusion.shape, WANG_WINDOW.size), averaged, np.float32), None


@metric(
    "Q0",
    "Universal image quality index",
    citations=[WANG_2002],
    stacks="mean",
    range=(-1, 1),
    min_size=8,
    aliases=("uiqi",),
)
def q0(fusion: Fusion) -> float:
    """Universal image quality index, also called UIQI, between F and each source, averaged.

        Q0 = the mean of (q(A, F) + q(B, F)) / 2 over all windows
        q(S, F) = 2 μS μF / (μS² + μF²) · 2 c / (vS + vF)

    μ is a mean, v a variance and c the covariance in a window of 8×8 with equal weights. A factor
    that is 0 / 0 counts as 1. Some papers write Q0 for Piella's index, which is `qs`.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.q0(a, b, fused=a // 2 + b // 2), 4)
    0.4447
    """
    return similarity_means(fusion, Q0_WINDOW)[SSIMS].mean()


uiqi = q0


@metric(
    "Qs",
    "Piella's fusion quality",
    citations=[PIELLA],
    stacks="extension",
    range=(-1, 1),
    min_size=11,
)
def qs(fusion: Fusion) -> float:
    """Piella's fusion quality: SSIM in which the source with more local contrast counts more.

        Qs = the mean of λ s(A, F) + (1 − λ) s(B, F) over all windows
        λ = vA / (vA + vB), or ½ where both are 0

    The map s, the variance v and the 11×11 window are those of `ssim`.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qs(a, b, fused=a // 2 + b // 2), 4)
    0.8065
    """
    return similarity_means(fusion, WANG_WINDOW)[MIXED]


@metric(
    "Qw",
    "Piella's weighted fusion quality",
    citations=[PIELLA],
    stacks="extension",
    range=(-1, 1),
    min_size=11,
)
def qw(fusion: Fusion) -> float:
    """Piella's weighted fusion quality: like `qs`, but windows with more contrast count more.

        Qw = Σ w (λ s(A, F) + (1 − λ) s(B, F)) / Σ w
        λ = vA / (vA + vB) and w = max(vA, vB); each is ½ where both variances are 0

    The map s, the variance v and the 11×11 window are those of `ssim`.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qw(a, b, fused=a // 2 + b // 2), 4)
    0.775
    """
    return _weighted(fusion)


@variant(qw, "mefb", citations=[MEFB])
def _qw_mefb(fusion: Fusion) -> float:
    """On the Prewitt edge strengths, and so the second factor of `qe` alone. MEFB does this."""
    return _weighted(transformed(fusion, _edge_strength))


@metric(
    "Qe",
    "Piella's edge-dependent fusion quality",
    citations=[PIELLA],
    stacks="extension",
    range=(-1, 1),
    min_size=11,
)
def qe(fusion: Fusion) -> float:
    """Piella's edge-dependent fusion quality: `qw` of the images, times `qw` of their edges.

        Qe = Qw(A, B, F) · Qw(A′, B′, F′)
        X′ = √(Px² + Py²)

    Px is X correlated with three rows of (−1 0 1), which is Prewitt's mask, and Py uses the
    transpose. The border is zero.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qe(a, b, fused=a // 2 + b // 2), 4)
    0.4906
    """
    return _weighted(fusion) * _qw_mefb(fusion)


@metric("Qy", "Yang's structural quality", citations=[YANG], range=(-1, 1), min_size=7)
def qy(fusion: Fusion) -> float:
    """Yang's structural quality: F should be like both sources where they agree, else like one.

        Qy = the mean over all windows of
            λ s(A, F) + (1 − λ) s(B, F)   where s(A, B) ≥ 0.75
            max(s(A, F), s(B, F))         elsewhere
        λ = vA / (vA + vB), or ½ where both are 0

    s is the map of `ssim` and v a variance, here in a Gaussian window of 7×7 with σ = 1.5, and with
    C1 = C2 = 2e-16.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qy(a, b, fused=a // 2 + b // 2), 4)
    0.6956
    """
    return _yang_means(fusion)[_QY]


@metric("Qc", "Cvejic's structural quality", citations=[CVEJIC], range=(-1, 1), min_size=7)
def qc(fusion: Fusion) -> float:
    """Cvejic's structural quality: SSIM in which the source that F follows more counts more.

        Qc = the mean of λ s(A, F) + (1 − λ) s(B, F) over all windows
        λ = cAF / (cAF + cBF), held within 0..1, or ½ where the sum is 0

    c is a covariance. The map s and the 7×7 window are those of `qy`. In a window where one source
    is the other's negative, the covariances cancel and rounding picks the source. Programs can
    differ by a few 1e-6 for that reason.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qc(a, b, fused=a // 2 + b // 2), 3)
    0.665
    """
    return _yang_means(fusion)[_QC]


@variant(qc, "liu", symmetric=False, citations=[LIU, MEFB])
def _qc_liu(fusion: Fusion) -> float:
    """A window scores 0 where λ < 0 and 1 where λ > 1, so the order of the sources matters. One in
    which both covariances are 0 is left out. Liu's toolbox and MEFB do this."""
    means = _yang_means(fusion)
    if means[_COUNTED_BY_LIU] == 0:
        raise Undefined("in every window, the fused image or both sources are constant")
    return means[_QC_LIU] / means[_COUNTED_BY_LIU]


def _weighted(fusion: Fusion) -> float:
    means = similarity_means(fusion, WANG_WINDOW)
    return means[SALIENT_MIXED] / means[SALIENCE]


def _edge_strength(pixels: np.ndarray) -> np.ndarray:
    return assemble(
        pixels.shape, partial(strength, pixels, border="zero", centre=PREWITT), np.float32
    )


@cached
def _yang_means(fusion: Fusion) -> np.ndarray:
    def layers(tile: Tile) -> np.ndarray:
        a, b = source_moments(fusion.sources, tile, YANG_WINDOW.taps)
        (ab,) = _product_of_sources(fusion.sources, tile)
        fused, (af, bf) = fused_moments(fusion, tile, YANG_WINDOW.taps)
        out = np.empty((len(_YANG_LAYERS), *tile.shape))
        _fill_yang(a, b, fused, (ab, af, bf), YANG_WINDOW.c1, YANG_WINDOW.c2, flat(out))
        return out

    return mean_layers(window_grid(fusion.shape, YANG_WINDOW.size), layers)


@cached(bulky=True)
def _product_of_sources(sources: Sources, tile: Tile) -> np.ndarray:
    return pair_products(source_patches(sources, tile, YANG_WINDOW.size), YANG_WINDOW.taps)


@kernel(inline=True)
def _mix(first: float, second: float, first_weight: float, second_weight: float) -> float:
    """A weighted mean. The first share is held within 0..1, and is ½ if the weights sum to 0."""
    total = first_weight + second_weight
    share = smaller(larger(first_weight / total, 0.0), 1.0) if total != 0 else 0.5
    return second + share * (first - second)


@kernel
def _fill_yang(
    first: np.ndarray,
    second: np.ndarray,
    fused: np.ndarray,
    products: tuple[np.ndarray, np.ndarray, np.ndarray],
    c1: float,
    c2: float,
    out: np.ndarray,
) -> None:
    mean_ab, mean_af, mean_bf = products
    for j in range(out.shape[1]):
        a, b = statistics(first, j, VARIANCE_FLOOR), statistics(second, j, VARIANCE_FLOOR)
        f = statistics(fused, j, VARIANCE_FLOOR)
        af, bf = compare(a, f, mean_af[j], c1, c2), compare(b, f, mean_bf[j], c1, c2)
        alike = compare(a, b, mean_ab[j], c1, c2).ssim >= YANG_AGREEMENT
        by_variance = _mix(af.ssim, bf.ssim, a.variance, b.variance)
        out[_QY, j] = by_variance if alike else larger(af.ssim, bf.ssim)
        out[_QC, j] = by_covariance = _mix(af.ssim, bf.ssim, af.covariance, bf.covariance)
        share = af.covariance / (af.covariance + bf.covariance)
        counted = (af.covariance != 0) | (bf.covariance != 0)
        out[_QC_LIU, j] = 1.0 if share > 1 else by_covariance if share >= 0 else 0.0
        out[_COUNTED_BY_LIU, j] = 1.0 if counted else 0.0

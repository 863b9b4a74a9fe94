"""Metrics that follow from the three images' means and covariances."""

import math
from typing import NamedTuple

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric, variant
from fusionmetrics.catalogue.entries import POSITIVE, UNBOUNDED
from fusionmetrics.citations import Citation
from fusionmetrics.metrics.literature import SURVEY, VIFB
from fusionmetrics.numerics.tiles import sum_bands
from fusionmetrics.numerics.triple import (
    GreyImage,
    Sources,
    Triple,
    Undefined,
    cached,
    require_varied_images,
    require_varied_sources,
)

ASLANTAS = Citation(
    "Aslantas, V. and Bendes, E.",
    2015,
    "A new image quality metric for image fusion: The sum of the correlations of differences",
    "AEU - International Journal of Electronics and Communications",
    "10.1016/j.aeue.2015.09.004",
)
# Each image as a weighting of the three, so that F − B is an image too.
A, B, F = np.eye(3)
PEAK = 255
_ROUNDING = 1e-14  # of a variance, relative to those that it was made from


class _Moments(NamedTuple):
    """The means and the covariance matrix of A, B and F."""

    means: np.ndarray
    matrix: np.ndarray

    def covariance(self, x: np.ndarray, y: np.ndarray) -> float:
        return float(x.dot(self.matrix).dot(y))

    def variance(self, x: np.ndarray) -> float:
        return max(self.covariance(x, x), 0)

    def mean_square(self, x: np.ndarray) -> float:
        return self.variance(x) + float(x.dot(self.means)) ** 2


@metric("CRR", "Correlation", citations=[SURVEY], range=(-1, 1), aliases=("cc",))
def crr(triple: Triple) -> float:
    """Correlation, also called CC: how closely F follows the sources in a straight line.

        CRR = (r(A, F) + r(B, F)) / 2

    r is Pearson's correlation over all pixels. It is NaN if any image is constant.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.crr(a, b, fused=a // 2 + b // 2), 4)
    0.6275
    """
    require_varied_images(triple)
    return (_correlation(triple, A, F) + _correlation(triple, B, F)) / 2


cc = crr


@metric("SCD", "Sum of the correlations of differences", citations=[ASLANTAS], range=(-2, 2))
def scd(triple: Triple) -> float:
    """Sum of the correlations of differences: whether what F adds to one source is the other.

        SCD = r(F − B, A) + r(F − A, B)

    r is Pearson's correlation over all pixels. It is NaN if a source or a difference is constant,
    as when F equals a source.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.scd(a, b, fused=a // 2 + b // 2), 4)
    1.0663
    """
    require_varied_sources(triple)
    return _correlation(triple, F - B, A) + _correlation(triple, F - A, B)


@metric("SD", "Standard deviation", citations=[SURVEY], compares_with="nothing", range=(0, 127.5))
def sd(fused: GreyImage) -> float:
    """Standard deviation: the contrast of the whole image.

        SD = √(Σ (F − mean(F))² / MN)

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.sd(a // 2 + b // 2), 2)
    38.06
    """
    alone = Triple(Sources(fused, fused), fused)
    return math.sqrt(_moments(alone).variance(F))


@metric("MSE", "Mean squared error", citations=[SURVEY], range=(0, 255**2), direction="lower")
def mse(triple: Triple) -> float:
    """Mean squared error between F and each source, averaged.

        MSE = (Σ (F − A)² + Σ (F − B)²) / (2 MN)

    The plain average of the sources always scores best.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.mse(a, b, fused=a // 2 + b // 2), 2)
    1423.72
    """
    return _squared_errors(triple).mean()


@variant(mse, "unit", range=(0, 1))
def _mse_unit(triple: Triple) -> float:
    """On 0..1: divided by 255². Tang's scripts do this."""
    return _squared_errors(triple).mean() / PEAK**2


@metric("RMSE", "Root mean squared error", citations=[SURVEY], range=(0, 255), direction="lower")
def rmse(triple: Triple) -> float:
    """Root mean squared error between F and each source, averaged.

        RMSE = (√(Σ (F − A)² / MN) + √(Σ (F − B)² / MN)) / 2

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.rmse(a, b, fused=a // 2 + b // 2), 2)
    37.73
    """
    return np.sqrt(_squared_errors(triple)).mean()


@variant(rmse, "vifb", citations=[VIFB])
def _rmse_vifb(triple: Triple) -> float:
    """Divides by MN after the root, as VIFB does, so it shrinks as images grow."""
    return np.sqrt(_squared_errors(triple) / triple.fused.pixels.size).mean()


@metric("PSNR", "Peak signal-to-noise ratio", citations=[SURVEY], range=POSITIVE)
def psnr(triple: Triple) -> float:
    """Peak signal-to-noise ratio, in decibels, from the mean squared error of both sources.

        PSNR = 10 log₁₀(255² / MSE)
        MSE = (Σ (F − A)² + Σ (F − B)²) / (2 MN)

    It is infinite if the three images are equal.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.psnr(a, b, fused=a // 2 + b // 2), 2)
    16.6
    """
    return _decibels(PEAK, _squared_errors(triple).mean())


@variant(psnr, "unit")
def _psnr_unit(triple: Triple) -> float:
    """Keeps 255² on top but takes the error on 0..1, which adds 48.13 dB. Tang does this."""
    return _decibels(PEAK, _mse_unit(triple))


@variant(psnr, "peak", range=UNBOUNDED)
def _psnr_peak(triple: Triple) -> float:
    """The fused image's own maximum replaces 255. CDDFuse's evaluator does this."""
    return _decibels(float(triple.fused.pixels.max()), _squared_errors(triple).mean())


@variant(psnr, "vifb", citations=[VIFB])
def _psnr_vifb(triple: Triple) -> float:
    """With `rmse:vifb` in place of the squared error, as in VIFB."""
    return _decibels(PEAK, _rmse_vifb(triple))


def _decibels(peak: float, error: float) -> float:
    if peak == error == 0:
        raise Undefined("all three images are black")
    if peak == 0 or error == 0:
        return math.inf if peak else -math.inf
    return 10 * math.log10(peak**2 / error)


def _correlation(triple: Triple, x: np.ndarray, y: np.ndarray) -> float:
    moments = _moments(triple)
    variance = moments.variance(x)
    if variance <= _ROUNDING * abs(x).dot(moments.matrix.diagonal()):
        raise Undefined("the fused image differs from a source by a constant, or not at all")
    return min(max(moments.covariance(x, y) / np.sqrt(variance * moments.variance(y)), -1), 1)


def _squared_errors(triple: Triple) -> np.ndarray:
    return np.array([_moments(triple).mean_square(F - source) for source in (A, B)])


@cached
def _moments(triple: Triple) -> _Moments:
    images = [image.pixels for image in triple.images]
    sums = sum_bands(_add_moments, 4 * 3, *images).reshape(4, 3) / images[0].size
    means, products = sums[0], sums[1:]
    origins = [pixels[0, 0] for pixels in images]
    return _Moments(means + origins, products - np.outer(means, means))


@kernel(fastmath=True)
def _add_moments(
    first: np.ndarray,
    second: np.ndarray,
    fused: np.ndarray,
    top: int,
    bottom: int,
    sums: np.ndarray,
) -> None:
    """The sums of A, B and F, then the matrix of the sums of their products, row by row."""
    # Measuring from the first pixel keeps the variance of a nearly constant image exact.
    a0, b0, f0 = np.float64(first[0, 0]), np.float64(second[0, 0]), np.float64(fused[0, 0])
    for i in range(top, bottom):
        sa = sb = sf = aa = bb = ff = ab = af = bf = 0.0
        for j in range(first.shape[1]):
            a, b, f = first[i, j] - a0, second[i, j] - b0, fused[i, j] - f0
            sa, sb, sf = sa + a, sb + b, sf + f
            aa, bb, ff = aa + a * a, bb + b * b, ff + f * f
            ab, af, bf = ab + a * b, af + a * f, bf + b * f
        for k, total in enumerate((sa, sb, sf, aa, ab, af, ab, bb, bf, af, bf, ff)):
            sums[k] += total

"""Metrics that follow from the images' means and covariances."""

import math
from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric, variant
from fusionmetrics.catalogue.entries import POSITIVE, UNBOUNDED
from fusionmetrics.citations import Citation
from fusionmetrics.metrics.literature import SURVEY, VIFB
from fusionmetrics.numerics.fusion import (
    Fusion,
    GreyImage,
    Sources,
    Undefined,
    cached,
    require_varied_images,
    require_varied_sources,
)
from fusionmetrics.numerics.histograms import LEVELS, histogram
from fusionmetrics.numerics.tiles import sum_bands

ASLANTAS = Citation(
    "Aslantas, V. and Bendes, E.",
    2015,
    "A new image quality metric for image fusion: The sum of the correlations of differences",
    "AEU - International Journal of Electronics and Communications",
    "10.1016/j.aeue.2015.09.004",
)
PEAK = 255
_ROUNDING = 1e-14  # of a variance, relative to those that it was made from
_INTEGERS, _DOUBLES = np.empty(0, np.int32), np.empty(0, np.float64)


class _Moments(NamedTuple):
    """Of two images X and Y, over all pixels."""

    mean_difference: float
    variance_x: float
    variance_y: float
    covariance: float

    @property
    def variance_of_difference(self) -> float:
        return max(self.variance_x + self.variance_y - 2 * self.covariance, 0)


@metric("CRR", "Correlation", citations=[SURVEY], stacks="mean", range=(-1, 1), aliases=("cc",))
def crr(fusion: Fusion) -> float:
    """Correlation, also called CC: how closely F follows the sources in a straight line.

        CRR = (r(A, F) + r(B, F)) / 2

    r is Pearson's correlation over all pixels. It is NaN if any image is constant.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.crr(a, b, fused=a // 2 + b // 2), 4)
    0.6275
    """
    require_varied_images(fusion)
    each = [_pearson(m.covariance, m.variance_x, m.variance_y) for m in _with_fused(fusion)]
    return sum(each) / len(each)


cc = crr


@metric("SCD", "Sum of the correlations of differences", citations=[ASLANTAS], range=(-2, 2))
def scd(fusion: Fusion) -> float:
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
    require_varied_sources(fusion)
    between = _covariance(fusion.sources)
    total = 0.0
    for added, other in permutations(_with_fused(fusion)):
        variance = other.variance_of_difference
        if variance <= _ROUNDING * (other.variance_x + other.variance_y):
            raise Undefined("the fused image differs from a source by a constant, or not at all")
        total += _pearson(added.covariance - between, variance, added.variance_x)
    return total


@metric(
    "SD",
    "Standard deviation",
    citations=[SURVEY],
    compares_with="nothing",
    range=(0, 127.5),
    aliases=("std",),
)
def sd(fused: GreyImage) -> float:
    """Standard deviation: the contrast of the whole image.

        SD = √(Σ (F − mean(F))² / MN)

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.sd(a // 2 + b // 2), 2)
    38.06
    """
    return math.sqrt(_moments(fused, fused).variance_x)


std = sd


@variant(sd, "uint8", range=(0, math.sqrt(PEAK)))
def _sd_uint8(fused: GreyImage) -> float:
    """In MATLAB's 8-bit arithmetic: F − mean is rounded, negatives become 0, and squares stop at
    255. This is why many papers print an SD near 9."""
    shares, levels = histogram(fused), np.arange(LEVELS)
    mean = np.rint(shares * fused.pixels.size) @ levels / fused.pixels.size  # exact at a half
    above = np.floor(levels - mean + 0.5).clip(0)
    return math.sqrt(shares @ np.minimum(above**2, PEAK))


@variant(sd, "nestfuse", range=POSITIVE)
def _sd_nestfuse(fused: GreyImage) -> float:
    """On 0..1 and not divided by MN, so it grows with the image. The NestFuse line of papers does
    this."""
    return math.sqrt(_moments(fused, fused).variance_x * fused.pixels.size) / PEAK


@metric(
    "MSE",
    "Mean squared error",
    citations=[SURVEY],
    stacks="mean",
    range=(0, 255**2),
    direction="lower",
)
def mse(fusion: Fusion) -> float:
    """Mean squared error between F and each source, averaged.

        MSE = (Σ (F − A)² + Σ (F − B)²) / (2 MN)

    The plain average of the sources always scores best.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.mse(a, b, fused=a // 2 + b // 2), 2)
    1423.72
    """
    return _squared_errors(fusion).mean()


@variant(mse, "unit", range=(0, 1))
def _mse_unit(fusion: Fusion) -> float:
    """On 0..1: divided by 255². Tang's scripts do this."""
    return _squared_errors(fusion).mean() / PEAK**2


@variant(mse, "truth", compares_with="truth")
def _mse_truth(fusion: Fusion) -> float:
    """Against the ground truth, in place of the sources."""
    return _squared_errors(fusion).item()


@metric(
    "RMSE",
    "Root mean squared error",
    citations=[SURVEY],
    stacks="mean",
    range=(0, 255),
    direction="lower",
)
def rmse(fusion: Fusion) -> float:
    """Root mean squared error between F and each source, averaged.

        RMSE = (√(Σ (F − A)² / MN) + √(Σ (F − B)² / MN)) / 2

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.rmse(a, b, fused=a // 2 + b // 2), 2)
    37.73
    """
    return np.sqrt(_squared_errors(fusion)).mean()


@variant(rmse, "vifb", citations=[VIFB])
def _rmse_vifb(fusion: Fusion) -> float:
    """Divides by MN after the root, as VIFB does, so it shrinks as images grow."""
    return np.sqrt(_squared_errors(fusion) / fusion.fused.pixels.size).mean()


@variant(rmse, "truth", compares_with="truth")
def _rmse_truth(fusion: Fusion) -> float:
    """Against the ground truth, in place of the sources."""
    return math.sqrt(_mse_truth(fusion))


@metric("PSNR", "Peak signal-to-noise ratio", citations=[SURVEY], stacks="mean", range=POSITIVE)
def psnr(fusion: Fusion) -> float:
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
    return _decibels(PEAK, _squared_errors(fusion).mean())


@variant(psnr, "unit")
def _psnr_unit(fusion: Fusion) -> float:
    """Keeps 255² on top but takes the error on 0..1, which adds 48.13 dB. Tang does this."""
    return _decibels(PEAK, _mse_unit(fusion))


@variant(psnr, "peak", range=UNBOUNDED)
def _psnr_peak(fusion: Fusion) -> float:
    """The fused image's own maximum replaces 255. CDDFuse's evaluator does this."""
    return _decibels(float(fusion.fused.pixels.max()), _squared_errors(fusion).mean())


@variant(psnr, "vifb", citations=[VIFB])
def _psnr_vifb(fusion: Fusion) -> float:
    """With `rmse:vifb` in place of the squared error, as in VIFB."""
    return _decibels(PEAK, _rmse_vifb(fusion))


@variant(psnr, "mean")
def _psnr_mean(fusion: Fusion) -> float:
    """The mean of each source's own PSNR, which runs higher. A library gives this when it is called
    once for each source."""
    return sum(_decibels(PEAK, error) for error in _squared_errors(fusion)) / len(fusion.sources)


@variant(psnr, "truth", compares_with="truth")
def _psnr_truth(fusion: Fusion) -> float:
    """Against the ground truth, in place of the sources."""
    return _decibels(PEAK, _mse_truth(fusion))


def _decibels(peak: float, error: float) -> float:
    if peak == error == 0:
        raise Undefined("all images are black")
    if peak == 0 or error == 0:
        return math.inf if peak else -math.inf
    return 10 * math.log10(peak**2 / error)


def _pearson(covariance: float, first_variance: float, second_variance: float) -> float:
    return min(max(covariance / math.sqrt(first_variance * second_variance), -1), 1)


def _squared_errors(fusion: Fusion) -> np.ndarray:
    return np.array([m.variance_of_difference + m.mean_difference**2 for m in _with_fused(fusion)])


@cached
def _with_fused(fusion: Fusion) -> list[_Moments]:
    """Each source is X in turn, and F is Y."""
    return [_moments(source, fusion.fused) for source in fusion.sources]


@cached
def _covariance(sources: Sources) -> float:
    return _moments(*sources).covariance


def _moments(first: GreyImage, second: GreyImage) -> _Moments:
    images = first.pixels, second.pixels
    # Integers are exact and several times quicker, if a row's sum cannot overflow.
    fits = images[0].dtype == images[1].dtype == np.uint8 and images[0].shape[1] < 2**31 / PEAK**2
    sums = sum_bands(partial(_add_moments, _INTEGERS if fits else _DOUBLES), 5, *images)
    x, y, xx, yy, xy = (sums / first.pixels.size).tolist()
    origins = first.pixels.item(0) - second.pixels.item(0)
    return _Moments(x - y + origins, max(xx - x * x, 0), max(yy - y * y, 0), xy - x * y)


@kernel(fastmath=True)
def _add_moments(
    like: np.ndarray, first: np.ndarray, second: np.ndarray, top: int, bottom: int, sums: np.ndarray
) -> None:
    """The sums of X, Y, X², Y² and XY. Each row is summed in the type of `like`."""
    number = like.dtype.type
    # Measuring from the first pixel keeps the variance of a nearly constant image exact.
    x0, y0 = number(first[0, 0]), number(second[0, 0])
    for i in range(top, bottom):
        sx = sy = xx = yy = xy = number(0)
        for j in range(first.shape[1]):
            x, y = number(first[i, j]) - x0, number(second[i, j]) - y0
            sx, sy = number(sx + x), number(sy + y)
            xx, yy, xy = number(xx + x * x), number(yy + y * y), number(xy + x * y)
        for k, total in enumerate((sx, sy, xx, yy, xy)):
            sums[k] += total

"""Metrics that follow from the three images' means and covariances."""

import math

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue import POSITIVE, UNBOUNDED
from fusionmetrics.citations import Citation
from fusionmetrics.declaring import metric, variant
from fusionmetrics.metrics.literature import SURVEY, VIFB
from fusionmetrics.numerics.tiles import sum_bands
from fusionmetrics.numerics.triple import (
    GreyImage,
    Sources,
    Triple,
    Undefined,
    require_variation,
    shared,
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


@metric("CRR", "Correlation", citation=SURVEY, range=(-1, 1), aliases=("cc",))
def crr(triple: Triple) -> float:
    """The mean of the fused image's Pearson correlations with the two sources. Also called CC."""
    require_variation(triple)
    return (_correlation(triple, A, F) + _correlation(triple, B, F)) / 2


@metric("SCD", "Sum of the correlations of differences", citation=ASLANTAS, range=(-2, 2))
def scd(triple: Triple) -> float:
    """r(F − B, A) + r(F − A, B): whether what one source lacks came from the other."""
    require_variation(triple, fused_too=False)
    return _correlation(triple, F - B, A) + _correlation(triple, F - A, B)


@metric("SD", "Standard deviation", citation=SURVEY, range=(0, 127.5))
def sd(fused: GreyImage) -> float:
    """The population standard deviation of the fused image, on 0..255."""
    return math.sqrt(_moments(Triple(Sources(fused, fused), fused))[1][2, 2])


@metric("MSE", "Mean squared error", citation=SURVEY, range=(0, 255**2), direction="lower")
def mse(triple: Triple) -> float:
    """The mean over the sources of the mean squared difference from F, on 0..255.

    The plain average of the sources is best by construction.
    """
    return _squared_errors(triple).mean()


@variant(mse, "unit", range=(0, 1))
def _mse_unit(triple: Triple) -> float:
    """On 0..1: divided by 255². Tang's scripts do this."""
    return _squared_errors(triple).mean() / 255**2


@metric("RMSE", "Root mean squared error", citation=SURVEY, range=(0, 255), direction="lower")
def rmse(triple: Triple) -> float:
    """The mean over the sources of the root mean squared difference from F, on 0..255."""
    return np.sqrt(_squared_errors(triple)).mean()


@variant(rmse, "vifb", citation=VIFB)
def _rmse_vifb(triple: Triple) -> float:
    """Divides by MN after the root, as VIFB does, so it shrinks as images grow."""
    return np.sqrt(_squared_errors(triple) / triple.fused.pixels.size).mean()


@metric("PSNR", "Peak signal-to-noise ratio", citation=SURVEY, range=POSITIVE)
def psnr(triple: Triple) -> float:
    """10 log₁₀(255² / MSE) in dB. It is infinite where the three images are equal."""
    return _decibels(255, _squared_errors(triple).mean())


@variant(psnr, "unit")
def _psnr_unit(triple: Triple) -> float:
    """Keeps 255² on top but takes the error on 0..1, which adds 48.13 dB. Tang does this."""
    return _decibels(255, _mse_unit(triple))


@variant(psnr, "peak", range=UNBOUNDED)
def _psnr_peak(triple: Triple) -> float:
    """The fused image's own maximum replaces 255. CDDFuse's evaluator does this."""
    return _decibels(float(triple.fused.pixels.max()), _squared_errors(triple).mean())


@variant(psnr, "vifb", citation=VIFB)
def _psnr_vifb(triple: Triple) -> float:
    """With `rmse:vifb` in place of the squared error, as in VIFB."""
    return _decibels(255, _rmse_vifb(triple))


def _decibels(peak: float, error: float) -> float:
    if peak == error == 0:
        raise Undefined("all three images are black")
    if peak == 0 or error == 0:
        return math.inf if peak else -math.inf
    return 10 * math.log10(peak**2 / error)


def _correlation(triple: Triple, x: np.ndarray, y: np.ndarray) -> float:
    _, covariance = _moments(triple)
    both = np.array([x, y])
    (spread, together), (_, other_spread) = both.dot(covariance).dot(both.T).tolist()
    if spread <= 1e-14 * abs(x).dot(covariance.diagonal()):  # only rounding is left
        raise Undefined("the fused image differs from a source by a constant, or not at all")
    return min(max(together / np.sqrt(spread * other_spread), -1), 1)


def _squared_errors(triple: Triple) -> np.ndarray:
    means, covariance = _moments(triple)
    return np.array([max(d @ covariance @ d, 0) + (d @ means) ** 2 for d in (F - A, F - B)])


@shared
def _moments(triple: Triple) -> tuple[np.ndarray, np.ndarray]:
    """The means and the covariance matrix of A, B and F."""
    images = [plane.pixels for plane in triple.planes]
    sums = sum_bands(_add_moments, 9, *images) / images[0].size
    products = sums[[3, 6, 7, 6, 4, 8, 7, 8, 5]].reshape(3, 3)
    return sums[:3] + [image[0, 0] for image in images], products - np.outer(sums[:3], sums[:3])


@kernel(fastmath=True)
def _add_moments(
    first: np.ndarray,
    second: np.ndarray,
    fused: np.ndarray,
    top: int,
    bottom: int,
    sums: np.ndarray,
) -> None:
    # Measuring from the first pixel keeps the variance of a nearly constant image exact.
    a0, b0, f0 = np.float64(first[0, 0]), np.float64(second[0, 0]), np.float64(fused[0, 0])
    for i in range(top, bottom):
        sa = sb = sf = aa = bb = ff = ab = af = bf = 0.0
        for j in range(first.shape[1]):
            a, b, f = first[i, j] - a0, second[i, j] - b0, fused[i, j] - f0
            sa, sb, sf = sa + a, sb + b, sf + f
            aa, bb, ff = aa + a * a, bb + b * b, ff + f * f
            ab, af, bf = ab + a * b, af + a * f, bf + b * f
        for k, total in enumerate((sa, sb, sf, aa, bb, ff, ab, af, bf)):
            sums[k] += total

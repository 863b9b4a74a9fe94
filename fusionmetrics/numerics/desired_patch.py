"""MEF-SSIM's desired patch: the best structure that the sources offer in a window.

It is a weighted sum of the sources' patches x, each less its mean. So all that is needed of it
follows from window sums over every source and pair of sources, and no patch is ever built.
"""

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import ONE, exp, larger, log, smaller, tan_of_right_angles
from fusionmetrics.numerics.moments import SUM, SUM_OF_SQUARES, joint_moments
from fusionmetrics.numerics.similarity import WANG_WINDOW

SIDE = WANG_WINDOW.size
LENGTH_OFFSET = 0.001  # keeps the length of a flat patch above 0
LARGEST_POWER = 10
EPSILON = 2**-52
_STRIP = 512  # windows that go through all steps together, while they are in cache
_AREA = SIDE**2
_BOX = (1.0,) * SIDE
_ROUNDING = 1e-14  # of a squared length, relative to those that it was made from

# The rows of `desired_patches`. From FACTORS on, there is one for each source.
MEAN, VARIANCE, FACTORS = range(3)


def desired_patches(patches: np.ndarray) -> np.ndarray:
    """For each window: the desired patch's Gaussian mean and variance, and each source's factor."""
    plain, dots = joint_moments(patches, _BOX)
    weighted, products = joint_moments(patches, WANG_WINDOW.taps)
    count = len(patches)
    out = np.empty((FACTORS + count, dots.shape[1]))
    squares, sums = np.empty((count, _STRIP)), np.empty((2, _STRIP))
    lengths, factors = np.empty((2, count, _STRIP), float32)
    powers, longest = np.empty((2, _STRIP), float32)
    _describe(
        plain, dots, weighted, products, squares, sums, lengths, factors, powers, longest, out
    )
    return out


@kernel
def _describe(
    plain: np.ndarray,
    dots: np.ndarray,
    weighted: np.ndarray,
    products: np.ndarray,
    squares: np.ndarray,
    sums: np.ndarray,
    lengths: np.ndarray,
    factors: np.ndarray,
    powers: np.ndarray,
    longest: np.ndarray,
    out: np.ndarray,
) -> None:
    """The arrays from `squares` to `longest` are room for the work on one strip."""
    for start in range(0, out.shape[1], _STRIP):
        count = smaller(_STRIP, out.shape[1] - start)
        total = sums[0, :count]
        _centre(plain, dots, start, squares, total)
        _weigh(squares, total, powers, lengths, longest, factors)
        _rescale(factors, squares, dots, longest, total, sums[1], start, out)
        _mean_and_variance(weighted, products, start, count, out)


@kernel(inline=True)
def _centre(
    plain: np.ndarray, dots: np.ndarray, start: int, squares: np.ndarray, total: np.ndarray
) -> None:
    """Take the patches' means out of the `dots` of each pair, and find each ‖x‖² and ‖Σ x‖².

    All three are left multiplied by the window's area, which keeps them exact.
    """
    for j in range(len(total)):
        total[j] = 0
    pair = 0
    for k in range(len(plain)):
        first, first_squares = plain[k, SUM, start:], plain[k, SUM_OF_SQUARES, start:]
        for j in range(len(total)):
            squares[k, j] = larger(_AREA * first_squares[j] - first[j] * first[j], 0.0)
            total[j] += squares[k, j]
        for other in range(k + 1, len(plain)):
            second, dot = plain[other, SUM, start:], dots[pair, start:]
            for j in range(len(total)):
                dot[j] = _AREA * dot[j] - first[j] * second[j]
                total[j] += 2 * dot[j]
            pair += 1


@kernel(inline=True)
def _weigh(
    squares: np.ndarray,
    total: np.ndarray,
    powers: np.ndarray,
    lengths: np.ndarray,
    longest: np.ndarray,
    factors: np.ndarray,
) -> None:
    """In short loops, since the processor cannot overlap the steps of one long chain."""
    epsilon, offset = float32(EPSILON), float32(LENGTH_OFFSET)
    summed_lengths = powers
    for j in range(len(total)):
        summed_lengths[j] = longest[j] = 0
    for k in range(len(squares)):
        for j in range(len(total)):
            length = np.sqrt(float32(squares[k, j] * (1 / _AREA)))
            summed_lengths[j] += length
            lengths[k, j] = length + offset
            longest[j] = larger(longest[j], length + offset)
    for j in range(len(total)):
        together = np.sqrt(float32(larger(total[j], 0.0) * (1 / _AREA)))
        consistency = smaller((together + epsilon) / (summed_lengths[j] + epsilon), ONE)
        powers[j] = smaller(tan_of_right_angles(consistency), float32(LARGEST_POWER))
    for k in range(len(squares)):
        for j in range(len(total)):
            factors[k, j] = powers[j] * log(lengths[k, j] * float32(1 / SIDE))
        for j in range(len(total)):
            factors[k, j] = (exp(factors[k, j]) + epsilon) / lengths[k, j]


@kernel(inline=True)
def _rescale(
    factors: np.ndarray,
    squares: np.ndarray,
    dots: np.ndarray,
    longest: np.ndarray,
    apart: np.ndarray,
    crossed: np.ndarray,
    start: int,
    out: np.ndarray,
) -> None:
    """Scale the factors so that the desired patch has the `longest` length, unless it is zero."""
    for j in range(len(apart)):
        apart[j] = crossed[j] = 0
    pair = 0
    for k in range(len(factors)):
        for j in range(len(apart)):
            apart[j] += squares[k, j] * factors[k, j] * factors[k, j]
        for other in range(k + 1, len(factors)):
            dot = dots[pair, start:]
            for j in range(len(apart)):
                crossed[j] += 2 * dot[j] * factors[k, j] * factors[other, j]
            pair += 1
    scales = apart
    for j in range(len(apart)):
        squared = apart[j] + crossed[j]
        cancelled = squared <= _ROUNDING * apart[j]
        scales[j] = 0.0 if cancelled else SIDE * np.float64(longest[j]) / np.sqrt(squared)
    for k in range(len(factors)):
        scaled = out[FACTORS + k, start:]
        for j in range(len(scales)):
            # A flat patch may get a huge factor, which must not multiply its rounding noise.
            scaled[j] = factors[k, j] * scales[j] if squares[k, j] > 0 else 0.0


@kernel(inline=True)
def _mean_and_variance(
    weighted: np.ndarray, products: np.ndarray, start: int, count: int, out: np.ndarray
) -> None:
    mean, variance = out[MEAN, start:], out[VARIANCE, start:]
    for j in range(count):
        mean[j] = variance[j] = 0
    pair = 0
    for k in range(len(weighted)):
        first, first_squares = weighted[k, SUM, start:], weighted[k, SUM_OF_SQUARES, start:]
        factor = out[FACTORS + k, start:]
        for j in range(count):
            mean[j] += factor[j] * first[j]
            variance[j] += factor[j] * factor[j] * (first_squares[j] - first[j] * first[j])
        for other in range(k + 1, len(weighted)):
            second, other_factor = weighted[other, SUM, start:], out[FACTORS + other, start:]
            product = products[pair, start:]
            for j in range(count):
                variance[j] += 2 * factor[j] * other_factor[j] * (product[j] - first[j] * second[j])
            pair += 1

"""Functions without branches or library calls, so that loops over them vectorise.

They are float32, and their polynomials are Chebyshev interpolants, good to its last digit or two.
`precise_exp` alone is float64.
"""

import math
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy import float32, float64, int32, int64

from fusionmetrics._support.jit import kernel

N = TypeVar("N", int, float, float32, int32)

# A bare literal is float64, and would halve the lanes of every loop that it touched.
ZERO, HALF, ONE, TWO = map(float32, (0, 0.5, 1, 2))
RIGHT_ANGLE = float32(math.pi / 2)
# Added to float64 weights, it changes none, but makes them equal where all are 0.
TINY = 1e-200

# fmt: off
_LOG1P_OVER_X = tuple(map(float32, (
    0.0853331305, -0.142692582, 0.149774013, -0.165779929, 0.199559334, -0.250013522,
    0.333341933, -0.499999964, 1.0,
)))
_EXP2 = tuple(map(float32, (
    0.000154614447, 0.00134004282, 0.00961805668, 0.0555032723, 0.240226509, 0.693147207, 1.0,
)))
_ATAN_OVER_X = tuple(map(float32, (
    0.00276628348, -0.015731249, 0.0421376235, -0.0745685482, 0.106183706, -0.141977978,
    0.19991872, -0.333330367, 1.0,
)))
_TAN_OVER_X = tuple(map(float32, (
    0.000410293301, 0.000205147799, 0.00279516525, 0.00983576029, 0.0398656403, 0.1614898,
    0.785398176,
)))
_TWO_ATANH_OVER_X = tuple(map(float32, (0.41776354, 0.666397533, 2.0000006)))
# fmt: on
_EXP2_SERIES = tuple(math.log(2) ** k / math.factorial(k) for k in range(12, -1, -1))
_ROOT_HALF_BITS = 0x3F3504F3
_EXPONENT_BITS = -(2**23)  # with the sign
_LOG_PER_EXPONENT = float32(math.log(2) / 2**23)


@kernel(inline=True)
def smaller(x: N, y: N) -> N:
    return x if x < y else y


@kernel(inline=True)
def larger(x: N, y: N) -> N:
    return x if x > y else y


@kernel(inline=True)
def so_far(total: Any, is_first: bool) -> Any:
    """A running total, or 0 at its first term. This spares a pass that would clear the totals."""
    return ZERO if is_first else total


@kernel(inline=True)
def _polynomial(x: Any, coefficients: tuple[Any, ...]) -> Any:
    """Highest power first, of even degree. Odd and even powers make two short chains."""
    square, even, odd = x * x, coefficients[0], coefficients[1]
    for k in range(3, len(coefficients), 2):
        even, odd = even * square + coefficients[k - 1], odd * square + coefficients[k]
    return (even * square + odd * x) + coefficients[-1]


@kernel(inline=True)
def log(x: float32) -> float32:
    """ln |x|. It is finite at 0, so x log x needs no guard."""
    bits = int32(float32(x).view(int32) & 0x7FFFFFFF)
    exponent = int32((bits - _ROOT_HALF_BITS) & _EXPONENT_BITS)
    excess = int32(bits - exponent).view(float32) - ONE
    return float32(exponent) * _LOG_PER_EXPONENT + excess * _polynomial(excess, _LOG1P_OVER_X)


@kernel(inline=True)
def log_ratio(x: float32, y: float32) -> float32:
    """ln(|x| / y) for y > 0, in fewer steps than a division and `log`. It is finite at x = 0.

    A power of 2 brings x near to y, and there ln(x / y) = 2 atanh((x − y) / (x + y)).
    """
    bits = int32(float32(x).view(int32) & 0x7FFFFFFF)
    exponent = int32((bits - float32(y).view(int32) + 2**22) & _EXPONENT_BITS)
    near = int32(bits - exponent).view(float32)
    s = (near - y) / (near + y)
    square, (c2, c1, c0) = s * s, _TWO_ATANH_OVER_X
    return float32(exponent) * _LOG_PER_EXPONENT + s * ((c2 * square + c1) * square + c0)


@kernel(inline=True)
def log1p(x: float32) -> float32:
    """ln(1 + x). The second term puts back what rounding 1 + x lost."""
    total = ONE + x
    return log(total) + (x - (total - ONE)) / total


@kernel(inline=True)
def exp(x: float32) -> float32:
    """e to the x, for x held within ±80."""
    power = smaller(larger(x, float32(-80)), float32(80)) * float32(1 / math.log(2))
    whole = np.rint(power)
    return _polynomial(power - whole, _EXP2) * int32((int32(whole) + 127) << 23).view(float32)


@kernel(inline=True)
def precise_exp(x: float) -> float:
    """e to the x, to 14 digits for x within ±40. x must lie within ±700."""
    power = x * (1 / math.log(2))
    whole = np.rint(power)
    return _polynomial(power - whole, _EXP2_SERIES) * int64(int32(whole) + 1023 << 52).view(float64)


@kernel(inline=True)
def atan(y: float32, x: float32) -> float32:
    """atan(y / x), and a right angle where x is 0."""
    tangent = smaller(abs(x), abs(y)) / larger(abs(x), abs(y))
    angle = tangent * _polynomial(tangent * tangent, _ATAN_OVER_X)
    angle = RIGHT_ANGLE - angle if abs(y) > abs(x) else angle
    angle = -angle if x * y < ZERO else angle
    return RIGHT_ANGLE if x == ZERO else angle


@kernel(inline=True)
def tan_of_right_angles(x: float32) -> float32:
    """tan(x π / 2), for x on 0..1."""
    folded = TWO * smaller(x, ONE - x)
    tangent = folded * _polynomial(folded * folded, _TAN_OVER_X)
    return ONE / tangent if x > HALF else tangent


class Sigmoid(NamedTuple):
    """peak / (1 + e^(−steepness (x − midpoint)))."""

    peak: float
    steepness: float
    midpoint: float


@kernel(inline=True)
def sigmoid_product(first: Sigmoid, x: float32, second: Sigmoid, y: float32) -> float32:
    """first(x) · second(y), with one division."""
    return float32(first.peak * second.peak) / (_divisor(first, x) * _divisor(second, y))


@kernel(inline=True)
def _divisor(sigmoid: Sigmoid, x: float32) -> float32:
    return ONE + exp(float32(sigmoid.steepness) * (float32(sigmoid.midpoint) - x))

"""FMI's score for a 3×3 window: mutual information under a Fréchet mixture.

The mixture J = φ D + (1 − φ) p q has marginals p and q, and the bound's increments D lie on a
staircase of 17 of the 81 cells. Off the staircase J / (p q) is 1 − φ, so

    I = Σ J ln |J / (p q)| over the staircase + (1 − φ) ln |1 − φ| (1 − Σ p q over the staircase).

The staircase comes from merging the two running sums. Each step works on a strip of windows
with one row of a scratch array for each quantity, and has no branches, so it vectorises.
"""

from typing import Any

import numpy as np
from numpy import float32, int32

from fusionmetrics.compiling import kernel
from fusionmetrics.numerics.elementary import HALF, ONE, TWO, ZERO, larger, log, smaller
from fusionmetrics.numerics.tiles import Tile

_STRIP = 64
# Rows of a description of windows, after their nine probabilities.
_ENTROPY, _CENTRE, _SPREAD, _NORM, _LOW, _MASS, _DESCRIPTION = range(9, 16)
# Rows of the working array.
_CORNERS, _STEPS, _BOUND, _PRODUCT = 0, 17, 35, 52
_FIRST_CENTRE, _MIX, _COVERED, _INFORMATION, _WORK = range(69, 74)
# Running sums are integers on this scale: exact, and strictly increasing.
_SCALE = float32(2**29)


def window_scores(a: np.ndarray, b: np.ndarray, fused: np.ndarray, tile: Tile) -> np.ndarray:
    """The mean over both sources of each window's score, from float64 feature maps."""
    out = np.zeros(tile.shape, float32)
    p, q, work = (np.zeros(n * _STRIP, float32) for n in (_DESCRIPTION, _DESCRIPTION, _WORK))
    _score_tile(a, b, fused, tile.top, tile.left, p, q, work, out)
    return out


@kernel
def _score_tile(
    a: np.ndarray,
    b: np.ndarray,
    fused: np.ndarray,
    top: int,
    left: int,
    p: np.ndarray,
    q: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    rows, columns = out.shape
    for i in range(rows):
        for start in range(0, columns, _STRIP):
            count = smaller(columns - start, _STRIP)
            for image in range(3):
                features = fused if image == 0 else a if image == 1 else b
                _describe(features, top + i, left + start, count, p if image else q)
                if image:
                    _merge_running_sums(p, q, work)
                    _walk_staircase(p, q, work)
                    _add_scores(p, q, work, out[i, start : start + count])


@kernel(inline=True)
def _describe(features: np.ndarray, top: int, left: int, count: int, out: np.ndarray) -> None:
    upper, middle, lower = features[top, left:], features[top + 1, left:], features[top + 2, left:]
    for j in range(count):
        low = upper[j]
        for k in range(3):
            low = smaller(smaller(low, upper[j + k]), smaller(middle[j + k], lower[j + k]))
        for k in range(3):
            out[3 * k * _STRIP + j] = upper[j + k] - low
            out[(3 * k + 1) * _STRIP + j] = middle[j + k] - low
            out[(3 * k + 2) * _STRIP + j] = lower[j + k] - low
        out[_LOW * _STRIP + j] = low
    for j in range(_STRIP):
        mass, filled = ZERO, ZERO
        for k in range(9):
            mass += out[k * _STRIP + j]
            filled += ONE if out[k * _STRIP + j] > ZERO else ZERO
        scale = ONE / larger(mass, float32(1e-30))
        centre, norm, spread = ZERO, ZERO, ZERO
        for k in range(9):
            share = out[k * _STRIP + j] * scale
            out[k * _STRIP + j] = share
            centre += float32(k) * share
            norm += share * share
        for k in range(9):
            spread += out[k * _STRIP + j] * (float32(k) - centre) * (float32(k) - centre)
        out[_MASS * _STRIP + j] = mass
        out[_CENTRE * _STRIP + j] = centre
        out[_SPREAD * _STRIP + j] = spread if filled > ONE else ZERO
        out[_NORM * _STRIP + j] = norm - float32(1 / 9)
        out[_ENTROPY * _STRIP + j] = ZERO
    for k in range(9):
        shares = out[k * _STRIP :]
        for j in range(_STRIP):
            out[_ENTROPY * _STRIP + j] -= shares[j] * log(shares[j])


@kernel(inline=True)
def _merge_running_sums(p: np.ndarray, q: np.ndarray, work: np.ndarray) -> None:
    """Sort the corners of the staircase. Each carries the next p, or minus the next q."""
    for j in range(_STRIP):
        covariance = float32(-1 / 9)
        for k in range(9):
            covariance += p[k * _STRIP + j] * q[k * _STRIP + j]
        # The lower bound, for negative correlation, is the upper bound with p reversed.
        reverse = covariance < ZERO
        for k in range(9):
            forwards, backwards = p[k * _STRIP + j], p[(8 - k) * _STRIP + j]
            work[(_BOUND + k) * _STRIP + j] = backwards if reverse else forwards
        centre = p[_CENTRE * _STRIP + j]
        work[_FIRST_CENTRE * _STRIP + j] = float32(8) - centre if reverse else centre
        spreads = p[_SPREAD * _STRIP + j] * q[_SPREAD * _STRIP + j]
        norms = p[_NORM * _STRIP + j] * q[_NORM * _STRIP + j]
        work[_MIX * _STRIP + j] = abs(covariance) * np.sqrt(spreads / norms)
    for j in range(_STRIP):
        merged = _merge_eights(_corners(work, _BOUND, j, ONE), _corners(q, 0, j, -ONE))
        _store_eight(merged[:8], work, 0, j)
        _store_eight(merged[8:], work, 8, j)


@kernel(inline=True)
def _corners(shares: np.ndarray, row: int, j: int, sign: float32) -> Any:
    c0 = _next_corner(int32(0), shares, row, j, sign)
    c1 = _next_corner(c0[0], shares, row + 1, j, sign)
    c2 = _next_corner(c1[0], shares, row + 2, j, sign)
    c3 = _next_corner(c2[0], shares, row + 3, j, sign)
    c4 = _next_corner(c3[0], shares, row + 4, j, sign)
    c5 = _next_corner(c4[0], shares, row + 5, j, sign)
    c6 = _next_corner(c5[0], shares, row + 6, j, sign)
    return c0, c1, c2, c3, c4, c5, c6, _next_corner(c6[0], shares, row + 7, j, sign)


@kernel(inline=True)
def _next_corner(last: int32, shares: np.ndarray, row: int, j: int, sign: float32) -> Any:
    position = int32(last + int32(shares[row * _STRIP + j] * _SCALE) + 1)
    return position, sign * shares[(row + 1) * _STRIP + j]


@kernel(inline=True)
def _order(x: Any, y: Any) -> Any:
    swap = x[0] > y[0]
    first, second = (y[1] if swap else x[1]), (x[1] if swap else y[1])
    return (smaller(x[0], y[0]), first), (larger(x[0], y[0]), second)


# Batcher's odd-even merge, unrolled because it must stay in registers.
@kernel(inline=True)
def _merge_twos(x: Any, y: Any) -> Any:
    even, odd = _order(x[0], y[0]), _order(x[1], y[1])
    middle = _order(odd[0], even[1])
    return even[0], middle[0], middle[1], odd[1]


@kernel(inline=True)
def _merge_fours(x: Any, y: Any) -> Any:
    even, odd = _merge_twos(x[0::2], y[0::2]), _merge_twos(x[1::2], y[1::2])
    middle = _order(odd[0], even[1]) + _order(odd[1], even[2]) + _order(odd[2], even[3])
    return even[:1] + middle + odd[3:]


@kernel(inline=True)
def _merge_eights(x: Any, y: Any) -> Any:
    even, odd = _merge_fours(x[0::2], y[0::2]), _merge_fours(x[1::2], y[1::2])
    low = _order(odd[0], even[1]) + _order(odd[1], even[2]) + _order(odd[2], even[3])
    high = _order(odd[4], even[5]) + _order(odd[5], even[6]) + _order(odd[6], even[7])
    return even[:1] + low + _order(odd[3], even[4]) + high + odd[7:]


@kernel(inline=True)
def _store_eight(corners: Any, work: np.ndarray, row: int, j: int) -> None:
    for k in range(8):
        position, step = corners[k]
        work[(_CORNERS + row + k) * _STRIP + j] = int32(position).view(float32)
        work[(_STEPS + row + k) * _STRIP + j] = step


@kernel(inline=True)
def _walk_staircase(p: np.ndarray, q: np.ndarray, work: np.ndarray) -> None:
    """Find each cell's D and p q, and φ from the covariance of the indices under D."""
    for j in range(_STRIP):
        work[(_CORNERS + 16) * _STRIP + j] = int32(TWO * _SCALE).view(float32)
    for j in range(_STRIP):
        row_share, column_share = work[_BOUND * _STRIP + j], q[j]
        row, column = -work[_FIRST_CENTRE * _STRIP + j], -q[_CENTRE * _STRIP + j]
        last, covariance, covered = int32(0), ZERO, ZERO
        for k in range(17):
            corner = float32(work[(_CORNERS + k) * _STRIP + j]).view(int32)
            bound = float32(int32(corner - last)) * (ONE / _SCALE)
            bound = smaller(bound, smaller(row_share, column_share))
            work[(_BOUND + k) * _STRIP + j] = bound
            work[(_PRODUCT + k) * _STRIP + j] = row_share * column_share
            covariance += bound * row * column
            covered += row_share * column_share
            step = work[(_STEPS + k) * _STRIP + j]
            sideways = float32(step).view(int32) < 0
            row_share = row_share if sideways else step
            column_share = -step if sideways else column_share
            row += ZERO if sideways else ONE
            column += ONE if sideways else ZERO
            last = corner
        mix = work[_MIX * _STRIP + j] / covariance
        work[_MIX * _STRIP + j] = mix if covariance > ZERO else ZERO
        work[_COVERED * _STRIP + j] = covered


@kernel(inline=True)
def _add_scores(p: np.ndarray, q: np.ndarray, work: np.ndarray, out: np.ndarray) -> None:
    for j in range(_STRIP):
        rest = ONE - work[_MIX * _STRIP + j]
        work[_INFORMATION * _STRIP + j] = rest * log(rest) * (ONE - work[_COVERED * _STRIP + j])
    for k in range(17):
        bounds, products = work[(_BOUND + k) * _STRIP :], work[(_PRODUCT + k) * _STRIP :]
        for j in range(_STRIP):
            joint = products[j] + work[_MIX * _STRIP + j] * (bounds[j] - products[j])
            gain = log(joint / larger(products[j], float32(1e-30)))
            work[_INFORMATION * _STRIP + j] += joint * gain
    for j in range(len(out)):
        entropies = p[_ENTROPY * _STRIP + j] + q[_ENTROPY * _STRIP + j]
        score = TWO * work[_INFORMATION * _STRIP + j] / entropies
        # A window with under two entries above its minimum scores 1 or 0.
        regular = (p[_SPREAD * _STRIP + j] > ZERO) & (q[_SPREAD * _STRIP + j] > ZERO)
        same_mass = p[_MASS * _STRIP + j] == q[_MASS * _STRIP + j]
        same_shape = (p[_SPREAD * _STRIP + j] == q[_SPREAD * _STRIP + j]) & (
            p[_CENTRE * _STRIP + j] == q[_CENTRE * _STRIP + j]
        )
        same_level = (p[_LOW * _STRIP + j] == q[_LOW * _STRIP + j]) | (
            p[_MASS * _STRIP + j] == ZERO
        )
        out[j] += HALF * (
            score if regular else ONE if same_mass & same_shape & same_level else ZERO
        )

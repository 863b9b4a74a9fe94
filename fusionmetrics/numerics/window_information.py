"""FMI's score for a 3×3 window: mutual information under a Fréchet mixture.

The mixture J = φ D + (1 − φ) p q has marginals p and q, and the bound's increments D lie on a
staircase of 17 of the 81 cells. Off the staircase J / (p q) is 1 − φ, so

    I = Σ J ln |J / (p q)| over the staircase + (1 − φ) ln |1 − φ| (1 − Σ p q over the staircase).

The staircase comes from merging the two running sums. Each step works on a strip of windows
with one row of a scratch array for each quantity, and has no branches, so it vectorises.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import float32, int32, uint64

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import ONE, TWO, ZERO, larger, log, log_ratio, smaller
from fusionmetrics.numerics.tiles import Tile, flat, read_each

_STRIP = 64  # a fixed length lets the compiler see that the rows of an array do not overlap
# Rows of a description of windows, after their nine probabilities.
_ENTROPY, _CENTRE, _SPREAD, _NORM, _LOW, _MASS, _DESCRIPTION = range(9, 16)
# Rows of the working array.
_SHARES, _BOUND, _PRODUCT = 0, 9, 26
_FIRST_CENTRE, _MIX, _COVERED, _INFORMATION, _WORK = range(43, 48)
# Running sums are integers on this scale: exact, and strictly increasing.
_SCALE = float32(2**29)


def window_scores(sources: Sequence[np.ndarray], fused: np.ndarray, tile: Tile) -> np.ndarray:
    """The mean over the sources of each window's score, from float64 feature maps."""
    # The patches' rows are scored end to end. The two windows that span each joint are dropped,
    # as are those with which the last strip runs into the spare rows.
    width = tile.columns + 2
    spare = -(-(_STRIP + 2) // width)
    patches = read_each([fused, *sources], Tile(tile.top, tile.left, tile.rows + 2 + spare, width))
    out = np.zeros((tile.rows + spare, width), float32)
    p, q, work = (np.zeros(n * _STRIP, float32) for n in (_DESCRIPTION, _DESCRIPTION, _WORK))
    _score_strips(flat(patches), width, tile.rows * width, p, q, work, out.ravel())
    return out[: tile.rows, : tile.columns] / float32(len(sources))


@kernel
def _score_strips(
    patches: np.ndarray,
    width: int,
    count: int,
    p: np.ndarray,
    q: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    for start in range(0, count, _STRIP):
        for image in range(len(patches)):
            _describe(patches[image], start, width, p if image else q)
            if image:
                _orient(p, q, work)
                _walk_staircase(p, q, work)
                _add_scores(p, q, work, out, start)


@kernel(inline=True)
def _describe(patch: np.ndarray, start: int, width: int, out: np.ndarray) -> None:
    """Turn each window into a distribution, read column by column."""
    for j in range(_STRIP):
        low = patch[uint64(start + j)]  # unsigned indices let the loop vectorise
        for k in range(1, 9):
            low = smaller(low, patch[uint64(start + k % 3 * width + k // 3 + j)])
        for k in range(9):  # float32 only from here
            out[k * _STRIP + j] = patch[uint64(start + k % 3 * width + k // 3 + j)] - low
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
        for j in range(_STRIP):
            out[_ENTROPY * _STRIP + j] -= out[k * _STRIP + j] * log(out[k * _STRIP + j])


@kernel(inline=True)
def _orient(p: np.ndarray, q: np.ndarray, work: np.ndarray) -> None:
    """Choose the bound by the sign of ρ, and find |ρ| s."""
    for j in range(_STRIP):
        covariance = float32(-1 / 9)
        for k in range(9):
            covariance += p[k * _STRIP + j] * q[k * _STRIP + j]
        # The lower bound, for negative correlation, is the upper bound with p reversed.
        reverse = covariance < ZERO
        for k in range(9):
            forwards, backwards = p[k * _STRIP + j], p[(8 - k) * _STRIP + j]
            work[(_SHARES + k) * _STRIP + j] = backwards if reverse else forwards
        centre = p[_CENTRE * _STRIP + j]
        work[_FIRST_CENTRE * _STRIP + j] = float32(8) - centre if reverse else centre
        spreads = p[_SPREAD * _STRIP + j] * q[_SPREAD * _STRIP + j]
        norms = p[_NORM * _STRIP + j] * q[_NORM * _STRIP + j]
        work[_MIX * _STRIP + j] = abs(covariance) * np.sqrt(spreads / norms)


@kernel(inline=True)
def _corners(shares: np.ndarray, row: int, j: int, sign: float32) -> Any:
    """The eight inner running sums. Each carries the share that follows it, times `sign`."""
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
def _walk_staircase(p: np.ndarray, q: np.ndarray, work: np.ndarray) -> None:
    """Find each cell's D and p q, and φ from the covariance of the indices under D."""
    for j in range(_STRIP):
        corners = _merge_eights(_corners(work, _SHARES, j, ONE), _corners(q, 0, j, -ONE))
        row = work[_SHARES * _STRIP + j], -work[_FIRST_CENTRE * _STRIP + j]
        state = int32(0), row, (q[j], -q[_CENTRE * _STRIP + j]), ZERO, ZERO
        # In fours, since the compiler unrolls no longer loop, and vectorises only if it does.
        state = _four_steps(state, corners[:4], work, 0, j)
        state = _four_steps(state, corners[4:8], work, 4, j)
        state = _four_steps(state, corners[8:12], work, 8, j)
        state = _four_steps(state, corners[12:], work, 12, j)
        covariance, covered = _step(state, (int32(TWO * _SCALE), ZERO), work, 16, j)[3:]
        mix = work[_MIX * _STRIP + j] / covariance
        work[_MIX * _STRIP + j] = mix if covariance > ZERO else ZERO
        work[_COVERED * _STRIP + j] = covered


@kernel(inline=True)
def _four_steps(state: Any, corners: Any, work: np.ndarray, cell: int, j: int) -> Any:
    for k in range(4):
        state = _step(state, corners[k], work, cell + k, j)
    return state


@kernel(inline=True)
def _step(state: Any, corner: Any, work: np.ndarray, cell: int, j: int) -> Any:
    """Record the cell that ends at `corner`, and move down or sideways to the next."""
    start, (p, row), (q, column), covariance, covered = state
    end, share = corner
    bound = smaller(float32(int32(end - start)) * (ONE / _SCALE), smaller(p, q))
    work[(_BOUND + cell) * _STRIP + j] = bound
    work[(_PRODUCT + cell) * _STRIP + j] = p * q
    sideways = float32(share).view(int32) < 0
    across = ONE if sideways else ZERO
    next_row = p if sideways else share, row + (ONE - across)
    next_column = -share if sideways else q, column + across
    return end, next_row, next_column, covariance + bound * row * column, covered + p * q


@kernel(inline=True)
def _add_scores(
    p: np.ndarray, q: np.ndarray, work: np.ndarray, out: np.ndarray, start: int
) -> None:
    for j in range(_STRIP):
        rest = ONE - work[_MIX * _STRIP + j]
        work[_INFORMATION * _STRIP + j] = rest * log(rest) * (ONE - work[_COVERED * _STRIP + j])
    for k in range(17):
        for j in range(_STRIP):
            bound, product = work[(_BOUND + k) * _STRIP + j], work[(_PRODUCT + k) * _STRIP + j]
            joint = product + work[_MIX * _STRIP + j] * (bound - product)
            gain = log_ratio(joint, larger(product, float32(1e-30)))
            work[_INFORMATION * _STRIP + j] += joint * gain
    for j in range(_STRIP):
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
        same = ONE if same_mass & same_shape & same_level else ZERO
        out[uint64(start + j)] += score if regular else same

"""Fusion by gradient transfer and total variation.

The authors stop after five inexact reweighting steps. An exact minimiser gives another image, so
their steps are followed here.
"""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.methods.registry import declare

_TV_WEIGHT = 4.0
_PASSES = 5
_BINS = 1000
_MAX_STEPS = 500
_RESIDUAL_SHARE = 1 / 5


@declare("gtf", label="GTF", citation="Ma, Chen, Li and Huang, Information Fusion 31, 2016")
def gtf(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The intensities of A with the gradients of B."""
    target = a - b
    if np.ptp(target) < 1e-6:
        return a
    u, scale = target.copy(), np.full(target.shape, 2 * np.sqrt(0.1))
    for number in range(_PASSES):
        if number > 0:
            misfit = np.abs(u - target)
            scale = np.sqrt(np.maximum(misfit, _low_centres(misfit, 0.05)[1], out=misfit) / 2)
            del misfit
        stiffness = _stiffness(u)
        u /= scale
        work, lines = np.empty((2, *u.shape)), np.zeros((4, u.shape[1] + 1))
        _conjugate_gradients(scale, stiffness, u, target / scale, work[0], work[1], lines)
        u *= scale
        del work
    u += b
    return u


def _stiffness(u: np.ndarray) -> np.ndarray:
    """The weight of each pixel's squared gradient, which makes their sum the total variation."""
    squares = np.zeros(u.shape)
    squares[:, :-1] = np.diff(u, axis=1) ** 2
    squares[:-1] += np.diff(u, axis=0) ** 2
    centre, next_centre = _low_centres(squares, 0.01)
    np.maximum(squares, centre or next_centre, out=squares)
    return np.divide(2 * _TV_WEIGHT, np.sqrt(squares, out=squares), out=squares)


def _low_centres(values: np.ndarray, share: float) -> tuple[float, float]:
    """The centre of the histogram bin in which `share` of the values is passed, and the next."""
    low = values.min()
    spacing = max((values.max() - low) / (_BINS - 1), 1e-30)
    counts = np.zeros(_BINS + 1, np.int64)
    _count(values.ravel(), low, spacing, counts)
    centre = low + spacing * np.argmax(counts.cumsum() > share * values.size)
    return centre, centre + spacing


@kernel
def _count(values: np.ndarray, low: float, spacing: float, counts: np.ndarray) -> None:
    for value in values:
        counts[int((value - low) / spacing + 0.5)] += 1


@kernel(fastmath=True)
def _apply(
    scale: np.ndarray, stiffness: np.ndarray, v: np.ndarray, result: np.ndarray, lines: np.ndarray
) -> float:
    """Set `result` to v + φ·∇ᵀ(ψ·∇(φv)), and return its inner product with v."""
    height, width = v.shape
    here, across, down, above = lines[0], lines[1], lines[2], lines[3]
    above[:] = 0
    product = 0.0
    for y in range(height):
        below = min(y + 1, height - 1)
        for x in range(width):
            here[x] = scale[y, x] * v[y, x]
        for x in range(width - 1):
            across[x + 1] = stiffness[y, x] * (here[x + 1] - here[x])
        for x in range(width):
            down[x] = stiffness[y, x] * (scale[below, x] * v[below, x] - here[x])
        for x in range(width):
            value = v[y, x] + scale[y, x] * (across[x] - across[x + 1] + above[x] - down[x])
            result[y, x] = value
            product += value * v[y, x]
        above, down = down, above
    return product


@kernel(fastmath=True)
def _add_and_square(target: np.ndarray, gain: float, source: np.ndarray) -> float:
    squares = 0.0
    for y in range(target.shape[0]):
        for x in range(target.shape[1]):
            target[y, x] += gain * source[y, x]
            squares += target[y, x] * target[y, x]
    return squares


@kernel
def _conjugate_gradients(
    scale: np.ndarray,
    stiffness: np.ndarray,
    v: np.ndarray,
    residual: np.ndarray,
    direction: np.ndarray,
    image: np.ndarray,
    lines: np.ndarray,
) -> None:
    """Improve `v` in place. `residual` comes in as the right-hand side."""
    _apply(scale, stiffness, v, image, lines)
    squares = _add_and_square(residual, -1.0, image)
    enough = squares * _RESIDUAL_SHARE**2
    direction[:] = 0
    length = momentum = 0.0
    for step in range(_MAX_STEPS + 1):
        for y in range(v.shape[0]):
            for x in range(v.shape[1]):
                v[y, x] += length * direction[y, x]
                direction[y, x] = residual[y, x] + momentum * direction[y, x]
        if squares <= enough or step == _MAX_STEPS:
            return
        length = squares / _apply(scale, stiffness, direction, image, lines)
        previous, squares = squares, _add_and_square(residual, -length, image)
        momentum = squares / previous

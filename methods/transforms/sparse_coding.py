"""Convolutional sparse coding by ADMM (Wohlberg, IEEE Trans. Image Process. 25(1), 2016).

It minimises ½‖Σ dₘ ∗ Yₘ − h‖² + λΣ‖Yₘ‖₁, with periodic convolutions by 8×8 atoms. The iterates
are Wohlberg's, but a step takes two FFTs where he takes two for each atom. With D for synthesis,
his linear solve is

    X = Y − U + Dᵀr,  r = (h − D(Y − U)) / (ρ + DDᵀ),

in which only the one image r needs the Fourier domain. Dᵀr is a direct correlation, DY is cheap
as Y is sparse, and DU follows from the same recurrence as U.
"""

from typing import NamedTuple

import numpy as np
from scipy import fft

from fusionmetrics._support.jit import kernel

_SIZE = 8  # of an atom
_SPARSITY = 0.01  # λ
_RELAXATION = 1.8
_TOLERANCE = 1e-3
_MAX_STEPS = 500
_BALANCE = 1 + 18.3 ** (1 + np.log10(_SPARSITY))


class _Shrinkage(NamedTuple):
    """How one step splits Z into Y and U."""

    old_threshold: np.float32  # the last step's λ/ρ, which splits the stored Z
    u_gain: np.float32  # U is in units of 1/ρ, so it changes with ρ
    threshold: np.float32


def encode(atoms: np.ndarray, image: np.ndarray) -> tuple[np.ndarray, int]:
    """The sparse maps of `image`, as H×M×W, and the number of steps that they took.

    `atoms` is M×8×8 float32, with M even.
    """
    height, width = shape = image.shape
    # Y and U are the two parts into which soft thresholding splits Z, so only Z is stored.
    z = np.zeros((height, len(atoms), width), np.float32)
    if np.abs(image).max() < 1e-9:
        return z, 0
    power = sum(np.abs(fft.rfft2(atom.astype(float), shape)) ** 2 for atom in atoms)
    target = fft.rfft2(image)
    # The spectra of DY, DU and DZ.
    dy, du = np.zeros_like(target), np.zeros_like(target)
    rho, threshold, u_gain = 1.5, 0.0, 1.0
    for step in range(1, _MAX_STEPS + 1):
        r = (target - dy + du) * (1 / (rho + power))
        dz = dy + (1 - _RELAXATION) * du + (_RELAXATION * power) * r
        residual = np.pad(fft.irfft2(r, shape).astype(np.float32), (0, _SIZE - 1), "wrap")
        canvas = np.zeros_like(residual)
        old_threshold, threshold = threshold, _SPARSITY / rho
        shrinkage = _Shrinkage(*np.array([old_threshold, u_gain, threshold], np.float32))
        squares = _update_maps(atoms, residual, shrinkage, z, canvas)

        x_norm, y_norm, u_norm, gap, change = np.sqrt(squares) + 1e-30
        primal, dual = gap / max(x_norm, y_norm), change / u_norm
        if primal <= _TOLERANCE and dual <= _TOLERANCE:
            break
        u_gain = 1 / _penalty_factor(primal, dual) if step > 1 else 1.0
        rho /= u_gain
        dy = fft.rfft2(_wrapped(canvas))
        du = (dz - dy) * u_gain
    for row in z:
        row -= row.clip(np.float32(-threshold), np.float32(threshold))
    return z, step


def synthesise(atoms: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """The image Σ dₘ ∗ Yₘ of H×M×W sparse maps."""
    height, _, width = maps.shape
    canvas = np.zeros((height + _SIZE - 1, width + _SIZE - 1), np.float32)
    _synthesise(atoms, maps, canvas)
    return _wrapped(canvas)


def _penalty_factor(primal: float, dual: float) -> float:
    """The change of ρ that keeps the two residuals in balance."""
    ratio = primal / (_BALANCE * dual)
    return 1.0 if 1 / 1.2 <= ratio <= 1.2 else float(np.clip(np.sqrt(ratio), 1 / 100, 100))


def _wrapped(canvas: np.ndarray) -> np.ndarray:
    """Fold what spilled over the bottom and right back onto the top and left."""
    spill = _SIZE - 1
    canvas[:spill] += canvas[-spill:]
    canvas[:, :spill] += canvas[:, -spill:]
    return canvas[:-spill, :-spill].astype(np.float64)


@kernel(fastmath=True)
def _correlate_two(
    atoms: np.ndarray, m: int, image: np.ndarray, y: int, first: np.ndarray, second: np.ndarray
) -> None:
    """One row of the correlations with atoms m and m + 1, which share their loads."""
    first[:] = 0
    second[:] = 0
    for u in range(_SIZE):
        row, p, q = image[y + u], atoms[m, u], atoms[m + 1, u]
        p0, p1, p2, p3, p4, p5, p6, p7 = p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]
        q0, q1, q2, q3, q4, q5, q6, q7 = q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7]
        for x in range(len(first)):
            r0, r1, r2, r3 = row[x], row[x + 1], row[x + 2], row[x + 3]
            r4, r5, r6, r7 = row[x + 4], row[x + 5], row[x + 6], row[x + 7]
            first[x] += (
                p0 * r0 + p1 * r1 + p2 * r2 + p3 * r3 + p4 * r4 + p5 * r5 + p6 * r6 + p7 * r7
            )
            second[x] += (
                q0 * r0 + q1 * r1 + q2 * r2 + q3 * r3 + q4 * r4 + q5 * r5 + q6 * r6 + q7 * r7
            )


@kernel(fastmath=True)
def _shrink(
    correlation: np.ndarray,
    shrinkage: _Shrinkage,
    z: np.ndarray,
    y: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Update one row of one map, leave its new Y in `y`, and add to `squares`."""
    old_threshold, u_gain, threshold = shrinkage
    x_sum = y_sum = u_sum = gap_sum = change_sum = np.float32(0)
    for i in range(len(z)):
        old_u = min(max(z[i], -old_threshold), old_threshold)
        old_y = z[i] - old_u
        old_u *= u_gain
        x = old_y - old_u + correlation[i]
        new_z = old_y + np.float32(_RELAXATION) * (x - old_y) + old_u
        new_u = min(max(new_z, -threshold), threshold)
        new_y = new_z - new_u
        z[i], y[i] = new_z, new_y
        x_sum += x * x
        y_sum += new_y * new_y
        u_sum += new_u * new_u
        gap_sum += (x - new_y) * (x - new_y)
        change_sum += (new_y - old_y) * (new_y - old_y)
    for i, total in enumerate((x_sum, y_sum, u_sum, gap_sum, change_sum)):
        squares[i] += total


@kernel
def _stamp(
    atom: np.ndarray, coefficients: np.ndarray, canvas: np.ndarray, y: int, places: np.ndarray
) -> None:
    """Add the atom to the canvas at each coefficient of row y that is not zero."""
    count = np.uintp(0)  # of the coefficients that are not zero, whose columns go into `places`
    for x in range(len(coefficients)):
        places[count] = x
        count += np.uintp(coefficients[x] != 0)
    for u in range(_SIZE):
        row, p = canvas[y + u], atom[u]
        taps = p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]
        for place in places[:count]:
            coefficient = coefficients[place]
            for v in range(_SIZE):
                row[np.intp(place) + v] += coefficient * taps[v]


@kernel
def _update_maps(
    atoms: np.ndarray,
    residual: np.ndarray,
    shrinkage: _Shrinkage,
    z: np.ndarray,
    canvas: np.ndarray,
) -> np.ndarray:
    """Make one step of ADMM on `z`, and add the new DY to `canvas`.

    Returns the squared norms of X, Y, U, X − Y and the change in Y.
    """
    height, count, width = z.shape
    correlations, new_y = np.empty((2, width), np.float32), np.empty(width, np.float32)
    places, squares = np.empty(width, np.uint32), np.zeros(5)
    for y in range(height):
        for m in range(count):
            if m % 2 == 0:
                _correlate_two(atoms, m, residual, y, correlations[0], correlations[1])
            _shrink(correlations[m % 2], shrinkage, z[y, m], new_y, squares)
            _stamp(atoms[m], new_y, canvas, y, places)
    return squares


@kernel
def _synthesise(atoms: np.ndarray, maps: np.ndarray, canvas: np.ndarray) -> None:
    places = np.empty(maps.shape[2], np.uint32)
    for y in range(len(maps)):
        for m in range(len(atoms)):
            _stamp(atoms[m], maps[y, m], canvas, y, places)

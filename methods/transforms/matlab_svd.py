"""Singular vectors with the signs that MATLAB gave them in published results.

The signs follow from every rotation that LAPACK makes, and LAPACK 3.10 changed the sign of some
rotations. This is the QR iteration of Demmel and Kahan (SIAM J. Sci. Stat. Comput. 11(5), 1990)
with the earlier convention. The factorisations before it have kept their signs.
"""

import math

import numpy as np

# LAPACK's relative tolerance. Each further sweep may turn a vector round.
_TOLERANCE = 2.0 ** (-53 * 7 / 8)


def right_singular_vectors(tall: np.ndarray) -> np.ndarray:
    """As columns, by decreasing singular value, of a matrix with many rows and a few columns."""
    matrix, right = _bidiagonal(np.asarray(np.linalg.qr(tall, mode="r")))
    # Sweeps run from the larger end of the diagonal to the smaller.
    upwards = abs(matrix[0, 0]) < abs(matrix[-1, -1])
    _diagonalise(matrix, np.eye(len(matrix)), right, upwards)
    values = matrix.diagonal()
    return (right * np.where(values < 0, -1, 1))[:, np.argsort(-abs(values), kind="stable")]


def _bidiagonal(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A square matrix reflected into upper bidiagonal form, and the reflections on its right."""
    right = np.eye(len(matrix))
    for i in range(len(matrix) - 1):
        matrix[i:] = _reflection(matrix[i:, i]).T @ matrix[i:]
        reflection = _reflection(matrix[i, i + 1 :])
        matrix[:, i + 1 :] @= reflection
        right[:, i + 1 :] @= reflection
    return np.triu(np.tril(matrix, 1)), right


def _reflection(vector: np.ndarray) -> np.ndarray:
    return np.linalg.qr(vector[:, None], mode="complete").Q


def _diagonalise(matrix: np.ndarray, left: np.ndarray, right: np.ndarray, upwards: bool) -> None:
    """Rotate a bidiagonal matrix in place, and the columns of `left` and `right` with it."""
    if len(matrix) == 2 and matrix[0, 1]:
        u, values, vt = np.linalg.svd(matrix)
        matrix[:], left[:], right[:] = np.diag(values), left @ u, right @ vt.T
    if len(matrix) <= 2:
        return
    views = (
        (matrix[::-1, ::-1].T, right[:, ::-1], left[:, ::-1]) if upwards else (matrix, left, right)
    )
    while not (cut := _split_or_sweep(*views)):
        pass
    cut = len(matrix) - cut if upwards else cut
    for part in (slice(cut, None), slice(cut)):
        _diagonalise(matrix[part, part], left[:, part], right[:, part], upwards)


def _split_or_sweep(matrix: np.ndarray, left: np.ndarray, right: np.ndarray) -> int:
    """Where the matrix falls into two blocks or, if it does not yet, 0 after one more sweep."""
    diagonal, above = abs(matrix.diagonal()), abs(matrix.diagonal(1))
    if above[-1] <= _TOLERANCE * diagonal[-1]:
        return len(above)
    bounds = [diagonal[0]]
    for i, entry in enumerate(above, 1):
        if entry <= _TOLERANCE * bounds[-1]:
            return i
        bounds.append(diagonal[i] * bounds[-1] / (bounds[-1] + entry))
    # A shift would cost a small singular value its relative accuracy.
    graded = len(matrix) * min(bounds) <= 0.01 * abs(matrix).max()
    _sweep(matrix, left, right, 0 if graded else np.linalg.svdvals(matrix[-2:, -2:])[-1])
    return 0


def _sweep(matrix: np.ndarray, left: np.ndarray, right: np.ndarray, shift: float) -> None:
    f, g = matrix[0, :2]
    f -= shift and shift**2 / f
    for i in range(len(matrix) - 1):
        pair, next_pair = slice(i, i + 2), slice(i + 1, i + 3)
        rotation = _rotation(f, g)
        matrix[:, pair] @= rotation
        right[:, pair] @= rotation
        unshifted = matrix[i + 1, next_pair].copy()
        rotation = _rotation(*matrix[pair, i])
        matrix[pair] = rotation.T @ matrix[pair]
        left[:, pair] @= rotation
        if i + 2 < len(matrix):
            f, g = matrix[i, next_pair] if shift else unshifted
    matrix[:] = np.triu(np.tril(matrix, 1))


def _rotation(f: float, g: float) -> np.ndarray:
    """Turns the row (f, g) into (r, 0). Since LAPACK 3.10, r always has the sign of f."""
    r = math.hypot(f, g) * (-1 if f < -abs(g) else 1)
    return np.array([[f, -g], [g, f]]) / r if g else np.eye(2)

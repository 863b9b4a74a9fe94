"""Fusion by gradient transfer and total variation.

The authors stop after five inexact reweighting steps. An exact minimiser gives another image, so
their steps are followed here.
"""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare

_TV_WEIGHT = 4.0  # λ
_PASSES = 5
_BINS = 1000
_MAX_STEPS = 500
_RESIDUAL_SHARE = 1 / 5


@declare(
    "gtf",
    tasks=("infrared-visible",),
    label="GTF",
    citation=Citation(
        "Ma, J. and Chen, C. and Li, C. and Huang, J.",
        2016,
        "Infrared and Visible Image Fusion via Gradient Transfer and Total Variation Minimization",
        "Information Fusion",
        volume=31,
        pages="100-109",
    ),
)
def gtf(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The intensities of A with the gradients of B.

    The result is u + B, where u minimises Σ|u − (A − B)| + λ Σ|∇u|. Each pass puts weighted
    squares in place of the magnitudes, and improves u on that least-squares problem.
    """
    target = a - b
    if np.ptp(target) < 1e-6:
        return a
    u = target
    for number in range(_PASSES):
        scale = _fidelity_scale(u - target) if number else np.full(u.shape, 2 * np.sqrt(0.1))
        u = scale * _conjugate_gradients(scale, _gradient_weight(u), target / scale, u / scale)
    return u + b


def _fidelity_scale(misfit: np.ndarray) -> np.ndarray:
    """φ, for which (misfit / φ)² is in proportion to |misfit|."""
    magnitudes = np.abs(misfit)
    _, floor = _bin_centres_at(magnitudes, share=0.05)
    return np.sqrt(np.maximum(magnitudes, floor) / 2)


def _gradient_weight(u: np.ndarray) -> np.ndarray:
    """ψ, for which ψ · |∇u|² is in proportion to λ |∇u|."""
    squares = np.zeros(u.shape)
    squares[:, :-1] = np.diff(u, axis=1) ** 2
    squares[:-1] += np.diff(u, axis=0) ** 2
    centre, next_centre = _bin_centres_at(squares, share=0.01)
    return 2 * _TV_WEIGHT / np.sqrt(np.maximum(squares, centre or next_centre))


def _bin_centres_at(values: np.ndarray, share: float) -> tuple[float, float]:
    """The centre of the histogram bin in which `share` of the values is passed, and the next."""
    low = values.min()
    spacing = max((values.max() - low) / (_BINS - 1), 1e-30)
    counts = np.bincount(((values.ravel() - low) / spacing + 0.5).astype(int))
    centre = low + spacing * np.argmax(counts.cumsum() > share * values.size)
    return centre, centre + spacing


def _conjugate_gradients(
    scale: np.ndarray, weight: np.ndarray, right_side: np.ndarray, v: np.ndarray
) -> np.ndarray:
    """Improve `v` towards M v = right_side, until a fifth of the residual is left."""
    product = np.empty(v.shape)
    _multiply(scale, weight, v, product)
    residual = right_side - product
    direction = residual.copy()
    squares = _dot(residual, residual)
    enough = squares * _RESIDUAL_SHARE**2
    for _ in range(_MAX_STEPS):
        if squares <= enough:
            break
        _multiply(scale, weight, direction, product)
        length = squares / _dot(direction, product)
        _update(v, 1.0, length, direction)
        _update(residual, 1.0, -length, product)
        previous, squares = squares, _dot(residual, residual)
        _update(direction, squares / previous, 1.0, residual)
    return v


@kernel(strict=True)
def _multiply(scale: np.ndarray, weight: np.ndarray, v: np.ndarray, product: np.ndarray) -> None:
    """Set `product` to M v = v + φ · ∇ᵀ(ψ · ∇(φ v)), with φ the scale and ψ the weight."""
    height, width = v.shape
    # One row of φ v, and of ψ times its forward differences, which are 0 beyond the image.
    u, across = np.empty(width), np.zeros(width + 1)
    down, down_above = np.empty(width), np.zeros(width)
    for y in range(height):
        below = min(y + 1, height - 1)
        phi, psi, row, result = scale[y], weight[y], v[y], product[y]
        phi_below, row_below = scale[below], v[below]
        for x in range(width):
            u[x] = phi[x] * row[x]
            down[x] = psi[x] * (phi_below[x] * row_below[x] - u[x])
        for x in range(width - 1):
            across[x + 1] = psi[x] * (u[x + 1] - u[x])
        for x in range(width):
            divergence = across[x + 1] - across[x] + down[x] - down_above[x]
            result[x] = row[x] - phi[x] * divergence
        down_above, down = down, down_above


@kernel
def _update(image: np.ndarray, own_gain: float, gain: float, other: np.ndarray) -> None:
    """image ← own_gain · image + gain · other."""
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            image[y, x] = own_gain * image[y, x] + gain * other[y, x]


@kernel(fastmath=True)
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for y in range(first.shape[0]):
        for x in range(first.shape[1]):
            total += first[y, x] * second[y, x]
    return total

"""MATLAB's thinned Sobel edge map."""

import numpy as np
from numpy import float32

from fusionmetrics.compiling import kernel
from fusionmetrics.numerics.elementary import ONE, ZERO
from fusionmetrics.numerics.gradients import SOBEL, gradient_at
from fusionmetrics.numerics.tiles import REPLICATE, Tile, assemble, read, sum_layers, window_grid
from fusionmetrics.numerics.triple import Plane, shared


@shared
def edge_patterns(plane: Plane) -> np.ndarray:
    """Each 3×3 window of the edge map as nine bits, read column by column."""
    shape = plane.pixels.shape
    ridges = np.empty(shape, float32)

    def energy(tile: Tile) -> np.ndarray:
        patch = read(plane.pixels, tile.grown(2), REPLICATE)
        energies, leanings = np.empty((2, *tile.grown(1).shape), float32)
        out = np.empty((1, *tile.shape), float32)
        _thin(patch, tile.top, tile.left, energies, leanings, ridges, out[0])
        return out

    threshold = 4 * sum_layers(shape, energy)[0] / ridges.size

    def patterns(tile: Tile) -> np.ndarray:
        out = np.empty(tile.shape, np.uint16)
        _pack(ridges, threshold, tile.top, tile.left, np.empty(tile.columns + 2, np.uint16), out)
        return out

    return assemble(window_grid(shape, 3), patterns, np.uint16)


@kernel
def _thin(
    patch: np.ndarray,
    top: int,
    left: int,
    energies: np.ndarray,
    leanings: np.ndarray,
    ridges: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write Sx² + Sy² to `out`, and to `ridges` where it peaks across the edge."""
    for i in range(energies.shape[0]):
        for j in range(energies.shape[1]):
            across, down = gradient_at(patch, i, j, SOBEL)
            y, x = top + i - 1, left + j - 1
            inside = (y >= 0) & (y < ridges.shape[0]) & (x >= 0) & (x < ridges.shape[1])
            energies[i, j] = across * across + down * down if inside else -ONE
            leanings[i, j] = abs(across) - abs(down)
    for i in range(out.shape[0]):
        above, row, below, target = (
            energies[i],
            energies[i + 1],
            energies[i + 2],
            ridges[top + i, left:],
        )
        for j in range(out.shape[1]):
            energy, leaning = row[j + 1], leanings[i + 1, j + 1]
            peak_across = (leaning >= ZERO) & (row[j] <= energy) & (energy > row[j + 2])
            peak_down = (leaning <= ZERO) & (above[j + 1] <= energy) & (energy > below[j + 1])
            target[j] = energy if peak_across | peak_down else ZERO
            out[i, j] = energy


@kernel
def _pack(
    ridges: np.ndarray, threshold: float, top: int, left: int, columns: np.ndarray, out: np.ndarray
) -> None:
    for i in range(out.shape[0]):
        upper, middle, lower = (
            ridges[top + i, left:],
            ridges[top + i + 1, left:],
            ridges[top + i + 2, left:],
        )
        for j in range(len(columns)):
            columns[j] = (
                (upper[j] > threshold) + 2 * (middle[j] > threshold) + 4 * (lower[j] > threshold)
            )
        for j in range(out.shape[1]):
            out[i, j] = columns[j] + 8 * columns[j + 1] + 64 * columns[j + 2]

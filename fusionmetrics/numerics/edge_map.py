"""MATLAB's thinned Sobel edge map."""

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import ONE, ZERO
from fusionmetrics.numerics.fusion import GreyImage, cached
from fusionmetrics.numerics.gradients import SOBEL, gradient_at
from fusionmetrics.numerics.tiles import LARGE, Tile, mean_layers, read

THRESHOLD_FACTOR = 4


@cached
def edge_threshold(image: GreyImage) -> float:
    """An edge must exceed this multiple of the mean of Sx² + Sy²."""

    def energies(tile: Tile) -> np.ndarray:
        out = np.empty((1, *tile.shape), float32)
        _energies(read(image.pixels, tile.grown(1), "replicate"), out[0])
        return out

    return THRESHOLD_FACTOR * mean_layers(image.pixels.shape, energies, LARGE)[0]


@cached(bulky=True)
def edge_patterns(image: GreyImage, tile: Tile) -> np.ndarray:
    """Each 3×3 window of the edge map as nine bits, read column by column."""
    pixels = tile.under_windows(3)
    around = pixels.grown(1)
    energies, leanings = np.empty((2, *around.shape), float32)
    patch = read(image.pixels, around.grown(1), "replicate")
    rows, columns = image.pixels.shape
    _energies_inside(patch, around.top, around.left, rows, columns, energies, leanings)
    out = np.empty(tile.shape, np.uint16)
    _thin(energies, leanings, edge_threshold(image), np.zeros(pixels.columns, np.int32), out)
    return out


@kernel
def _energies(patch: np.ndarray, out: np.ndarray) -> None:
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            across, down = gradient_at(patch, i, j, SOBEL)
            out[i, j] = across * across + down * down


@kernel
def _energies_inside(
    patch: np.ndarray,
    top: int,
    left: int,
    rows: int,
    columns: int,
    energies: np.ndarray,
    leanings: np.ndarray,
) -> None:
    """Outside the image the energy is −1, which every pixel beats."""
    for i in range(energies.shape[0]):
        for j in range(energies.shape[1]):
            across, down = gradient_at(patch, i, j, SOBEL)
            energies[i, j] = across * across + down * down if 0 <= top + i < rows else -ONE
            leanings[i, j] = abs(across) - abs(down)
        if left < 0:
            energies[i, 0] = -ONE
        if left + energies.shape[1] > columns:
            energies[i, -1] = -ONE


@kernel
def _thin(
    energies: np.ndarray,
    leanings: np.ndarray,
    threshold: float,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    """An edge is strong, and peaks across its direction. `columns` holds the last three rows."""
    for i in range(out.shape[0] + 2):
        above, row, below = energies[i], energies[i + 1], energies[i + 2]
        for j in range(len(columns)):
            energy, leaning = row[j + 1], leanings[i + 1, j + 1]
            peak_across = (leaning >= ZERO) & (row[j] <= energy) & (energy > row[j + 2])
            peak_down = (leaning <= ZERO) & (above[j + 1] <= energy) & (energy > below[j + 1])
            is_edge = (peak_across | peak_down) & (energy > threshold)
            columns[j] = (columns[j] >> 1) + (4 if is_edge else 0)
        if i >= 2:
            target = out[i - 2]
            for j in range(len(target)):
                target[j] = columns[j] + 8 * columns[j + 1] + 64 * columns[j + 2]

"""Histograms of grey levels, and their entropies."""

import numpy as np

from fusionmetrics.compiling import kernel
from fusionmetrics.numerics.tiles import sum_bands
from fusionmetrics.numerics.triple import Plane, Triple, shared

LEVELS = 256


def stretch(pixels: np.ndarray) -> np.ndarray:
    """Spread the values over the whole levels 0..255. A constant image becomes black."""
    low, high = float(pixels.min()), float(pixels.max())
    out = np.empty(pixels.shape, np.uint8)
    _stretch_levels(pixels.ravel(), low, high - low or 1.0, out.ravel())
    return out


@shared
def levels(plane: Plane) -> np.ndarray:
    if plane.pixels.dtype == np.uint8:
        return plane.pixels
    out = np.empty(plane.pixels.shape, np.uint8)
    _round_levels(plane.pixels.ravel(), out.ravel())
    return out


@shared
def histogram(plane: Plane) -> np.ndarray:
    """The share of the pixels at each level."""
    return sum_bands(_count, LEVELS, levels(plane)) / plane.pixels.size


def joint_histogram(first: Plane, second: Plane) -> np.ndarray:
    """The number of pixels at each pair of levels."""
    return sum_bands(_count_pairs, LEVELS**2, levels(first), levels(second)).reshape(LEVELS, LEVELS)


@shared
def source_joint_histograms(triple: Triple) -> list[np.ndarray]:
    return [joint_histogram(source, triple.fused) for source in triple.sources]


def entropy(weights: np.ndarray) -> float:
    """The entropy in bits of counts or probabilities."""
    present = np.empty(weights.size)
    shares = present[: _gather_positive(weights.ravel(), present)]
    shares /= shares.sum()
    return 0.0 - float(np.sum(shares * np.log2(shares)))


def mutual_information(joint: np.ndarray) -> float:
    """In bits, from a joint histogram."""
    return max(entropy(joint.sum(axis=0)) + entropy(joint.sum(axis=1)) - entropy(joint), 0.0)


@kernel
def _round_levels(values: np.ndarray, out: np.ndarray) -> None:
    for j in range(len(values)):
        out[j] = (np.int32(values[j] + values[j]) + 1) >> 1  # halves go up, exactly, in float32


@kernel
def _stretch_levels(values: np.ndarray, low: float, span: float, out: np.ndarray) -> None:
    for j in range(len(values)):
        out[j] = np.int32(255 * (values[j] - low) / span + 0.5)


@kernel
def _gather_positive(weights: np.ndarray, out: np.ndarray) -> int:
    count = 0
    for weight in weights:
        out[np.uint64(count)] = weight
        count += weight > 0
    return count


# An increment must wait for the last one to the same bin. Flat areas would make that every one,
# so the first kernel keeps four tables, and the second adds up runs of equal pixels.
@kernel
def _count(pixels: np.ndarray, top: int, bottom: int, counts: np.ndarray) -> None:
    values = pixels[top:bottom].ravel()
    tables = np.zeros((4, LEVELS), np.int32)
    for j in range(len(values) // 4):
        for lane in range(4):
            tables[lane, values[4 * j + lane]] += 1
    for j in range(len(values) // 4 * 4, len(values)):
        tables[0, values[j]] += 1
    for level in range(LEVELS):
        counts[level] = tables[0, level] + tables[1, level] + tables[2, level] + tables[3, level]


@kernel
def _count_pairs(
    first: np.ndarray, second: np.ndarray, top: int, bottom: int, counts: np.ndarray
) -> None:
    table = np.zeros(LEVELS**2, np.int32)
    codes = np.empty(first.shape[1], np.uint16)
    for i in range(top, bottom):
        for j in range(len(codes)):
            codes[j] = first[i, j] * LEVELS + second[i, j]
        for j in range(len(codes)):
            table[codes[j]] += 1
    for code in range(LEVELS**2):
        counts[code] = table[code]

"""Histograms of grey levels, and their entropies."""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.fusion import Fusion, GreyImage, cached
from fusionmetrics.numerics.tiles import sum_bands

LEVELS = 256
# n log₂ n for the small counts that fill a joint histogram.
_TERMS = np.arange(1024) * np.log2(np.arange(1024).clip(1))


def stretch(pixels: np.ndarray) -> np.ndarray:
    """Spread the values over the whole levels 0..255. A constant image becomes black."""
    low, high = float(pixels.min()), float(pixels.max())
    out = np.empty(pixels.shape, np.uint8)
    _stretch_levels(pixels.ravel(), low, high - low or 1.0, out.ravel())
    return out


@cached
def levels(image: GreyImage) -> np.ndarray:
    if image.pixels.dtype == np.uint8:
        return image.pixels
    out = np.empty(image.pixels.shape, np.uint8)
    _round_levels(image.pixels.ravel(), out.ravel())
    return out


@cached
def histogram(image: GreyImage) -> np.ndarray:
    """The share of the pixels at each level."""
    return sum_bands(_count, LEVELS, levels(image)) / image.pixels.size


def joint_histogram(first: GreyImage, second: GreyImage) -> np.ndarray:
    """The number of pixels at each pair of levels."""
    return sum_bands(_count_pairs, LEVELS**2, levels(first), levels(second)).reshape(LEVELS, LEVELS)


@cached
def source_joint_histograms(fusion: Fusion) -> list[np.ndarray]:
    return [joint_histogram(source, fusion.fused) for source in fusion.sources]


def shannon_entropy(weights: np.ndarray) -> float:
    """The entropy in bits of counts or probabilities."""
    shares = weights[weights > 0]
    shares /= shares.sum()
    return 0.0 - float(np.sum(shares * np.log2(shares)))


def mutual_information(joint: np.ndarray) -> float:
    """In bits, from a joint histogram of counts."""
    return max(_mutual_information(joint, _TERMS, np.zeros(LEVELS)), 0.0)


@kernel
def _round_levels(values: np.ndarray, out: np.ndarray) -> None:
    for j in range(len(values)):
        out[j] = (np.int32(values[j] + values[j]) + 1) >> 1  # halves go up, exactly, in float32


@kernel
def _stretch_levels(values: np.ndarray, low: float, span: float, out: np.ndarray) -> None:
    for j in range(len(values)):
        out[j] = np.int32(255 * (values[j] - low) / span + 0.5)


@kernel(inline=True, strict=True)
def _term(count: float, terms: np.ndarray) -> float:
    return terms[np.uint32(np.int32(count))] if count < len(terms) else count * np.log2(count)


@kernel(strict=True)
def _mutual_information(joint: np.ndarray, terms: np.ndarray, columns: np.ndarray) -> float:
    """The sums are so ordered that a constant image gives exactly 0."""
    total = of_cells = of_rows = of_columns = 0.0
    for i in range(LEVELS):
        row = of_row = 0.0
        for j in range(LEVELS):
            row += joint[i, j]
            columns[j] += joint[i, j]
            of_row += _term(joint[i, j], terms)
        total, of_cells, of_rows = total + row, of_cells + of_row, of_rows + _term(row, terms)
    for column in columns:
        of_columns += _term(column, terms)
    return ((of_cells + _term(total, terms)) - (of_rows + of_columns)) / total


# An increment must wait for the last one to the same bin. Flat areas would make that every one,
# so there are four tables.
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

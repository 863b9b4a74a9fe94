"""Separable filters, in float64."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fusionmetrics._support.jit import kernel
from fusionmetrics.methods.transforms.padding import NOTHING, Padding, extend


def correlate(image: np.ndarray, taps: ArrayLike, padding: Padding, step: int = 1) -> np.ndarray:
    """Correlate with the centred outer product of `taps`, keeping every `step`-th pixel."""
    margin = np.size(taps) // 2
    rows, columns = (extend(np.arange(side), margin, padding) for side in image.shape)
    return correlate_at(image, taps, rows, columns, step, padding == "corner-zero")


def correlate_at(
    image: np.ndarray,
    taps: ArrayLike,
    rows: np.ndarray,
    columns: np.ndarray,
    step: int = 1,
    zero_corners: bool = False,
) -> np.ndarray:
    """Correlate the image that `rows` and `columns` pick out, wherever the filter fits in it."""
    taps = np.asarray(taps, np.float64)
    result = np.empty([(len(side) - len(taps)) // step + 1 for side in (rows, columns)])
    corner = len(taps) // 2 if zero_corners else 0
    image = np.ascontiguousarray(image, np.float64)
    lines = np.empty(image.shape[1] + 1), np.empty(len(columns)), np.empty(len(columns))
    _correlate(image, taps, rows, columns, step, corner, *lines, result)
    return result


class Boxes(NamedTuple):
    """The padded row and column numbers, and 1 over each window's height and width."""

    rows: np.ndarray
    columns: np.ndarray
    row_shares: np.ndarray
    column_shares: np.ndarray


def boxes(shape: tuple[int, ...], radius: int, padding: Padding | None = None) -> Boxes:
    """The (2·radius + 1)² windows; without `padding`, their parts in the image."""
    rows, columns = (extend(np.arange(side), radius, padding or "zero") for side in shape)
    window = np.ones(2 * radius + 1)
    row_shares, column_shares = (
        1 / np.convolve((side != NOTHING) | bool(padding), window, "valid")
        for side in (rows, columns)
    )
    # Unsigned indices need no test for a negative one. NOTHING becomes the spare zero at the end.
    return Boxes(rows, (columns % (shape[1] + 1)).astype(np.uint32), row_shares, column_shares)


def box_mean(image: np.ndarray, radius: int, padding: Padding) -> np.ndarray:
    """The mean over a (2·radius + 1)² window."""
    image, result = np.ascontiguousarray(image, np.float64), np.empty(image.shape)
    _box(image, boxes(image.shape, radius, padding), np.zeros(image.shape[1] + 1), result)
    return result


@kernel(inline=True)
def _add(target: np.ndarray, gain: float, source: np.ndarray) -> None:
    for x in range(min(len(target), len(source))):
        target[x] += gain * source[x]


@kernel
def _correlate(
    image: np.ndarray,
    taps: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    step: int,
    corner: int,
    down: np.ndarray,
    padded: np.ndarray,
    across: np.ndarray,
    result: np.ndarray,
) -> None:
    for y in range(len(result)):
        # `down` ends in a spare zero, which the index NOTHING reads.
        down[:] = 0
        for k in range(len(taps)):
            if taps[k] != 0 and rows[y * step + k] != NOTHING:
                _add(down, taps[k], image[rows[y * step + k]])
        for x in range(len(columns)):
            padded[x] = down[columns[x]]
        for side in range(2 * corner):
            x = side if side < corner else len(columns) - 2 * corner + side
            padded[x] = 0
            for k in range(len(taps)):
                row = y * step + k
                if corner <= row < len(rows) - corner and NOTHING not in (rows[row], columns[x]):
                    padded[x] += taps[k] * image[rows[row], columns[x]]
        line = result[y] if step == 1 else across
        line[:] = 0
        for k in range(len(taps)):
            if taps[k] != 0:
                _add(line, taps[k], padded[k:])
        if step > 1:
            for x in range(result.shape[1]):
                result[y, x] = across[x * step]


@kernel(inline=True)
def slide(down: np.ndarray, windows: Boxes, y: int, line: np.ndarray) -> None:
    """Row `y` of the windows' means, from their column sums, which end in a spare zero."""
    columns, column_shares, share = windows.columns, windows.column_shares, windows.row_shares[y]
    reach = len(columns) - len(line)
    total, entering = 0.0, columns[reach:]
    for x in range(reach):
        total += down[columns[x]]
    for x in range(len(line)):
        new = down[entering[x]]
        line[x] = (total + new) * (share * column_shares[x])
        total += new - down[columns[x]]


@kernel
def _box(image: np.ndarray, windows: Boxes, down: np.ndarray, result: np.ndarray) -> None:
    rows = windows.rows
    reach = len(rows) - len(image)
    for y in range(-reach, len(image)):
        if rows[y + reach] != NOTHING:
            _add(down, 1.0, image[rows[y + reach]])
        if y >= 0:
            slide(down, windows, y, result[y])
            if rows[y] != NOTHING:
                _add(down, -1.0, image[rows[y]])

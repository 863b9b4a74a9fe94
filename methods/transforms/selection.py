"""Rules that take each coefficient from one of two bands."""

from typing import Literal

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.methods.transforms.padding import extend

Selection = Literal["consistency", "max"]


def select(x: np.ndarray, y: np.ndarray, rule: Selection) -> np.ndarray:
    """Fuse two bands.

    `max` takes the larger magnitude, ties to `x`. `consistency` (Li, Manjunath and Mitra, 1995)
    compares the 3×3 maxima of the magnitudes, ties to `y`, and takes a 3×3 majority vote.
    """
    if rule == "max":
        return np.where(np.abs(x) >= np.abs(y), x, y)
    x, y = np.ascontiguousarray(x), np.ascontiguousarray(y)
    rows, columns = (extend(np.arange(side), 1, "corner-zero") for side in x.shape)
    fused = np.empty(x.shape)
    magnitudes, marks = np.zeros((2, 3, len(columns) + 2)), np.zeros((3, len(columns)), np.uint8)
    _consistent(x, y, rows, columns, magnitudes, marks, fused)
    return fused


@kernel(inline=True)
def _magnitudes(
    band: np.ndarray, rows: np.ndarray, columns: np.ndarray, row: int, line: np.ndarray
) -> None:
    """One row of the padded magnitudes, between the two zeros that end `line`."""
    if row == len(rows):
        line[:] = 0
        return
    source = band[rows[row]]
    for i in range(len(source)):
        line[i + 2] = abs(source[i])
    inner = 0 < row < len(rows) - 1
    line[1], line[-2] = inner * abs(source[columns[0]]), inner * abs(source[columns[-1]])


@kernel(inline=True)
def _column_maximum(lines: np.ndarray, i: int) -> float:
    return max(lines[0, i], lines[1, i], lines[2, i])


@kernel(inline=True)
def _maximum(lines: np.ndarray, i: int) -> float:
    left, middle = _column_maximum(lines, i), _column_maximum(lines, i + 1)
    return max(left, middle, _column_maximum(lines, i + 2))


@kernel
def _consistent(
    x: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    magnitudes: np.ndarray,
    marks: np.ndarray,
    fused: np.ndarray,
) -> None:
    # Three rows of each are kept, in turn. The marks lag a row behind, and the votes two more.
    of_x, of_y = magnitudes[0], magnitudes[1]
    for row in range(len(rows) + 1):
        _magnitudes(x, rows, columns, row, of_x[row % 3])
        _magnitudes(y, rows, columns, row, of_y[row % 3])
        marked = marks[row % 3]
        for i in range(len(marked)):
            marked[i] = _maximum(of_x, i) > _maximum(of_y, i)
        if row < 3:
            continue
        line, from_x, from_y = fused[row - 3], x[row - 3], y[row - 3]
        for i in range(len(line)):
            votes = 0
            for k in range(3):
                votes += marks[0, i + k] + marks[1, i + k] + marks[2, i + k]
            first, second = from_x[i], from_y[i]
            line[i] = first if votes >= 5 else second

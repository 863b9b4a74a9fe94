"""Laplacian pyramids. The authors of LP and of CNN treat the borders differently."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fusionmetrics.methods.transforms.filters import correlate, correlate_at
from fusionmetrics.methods.transforms.padding import NOTHING, extend

BINOMIAL = np.array([1, 4, 6, 4, 1]) / 16


class Pyramid(NamedTuple):
    """How to halve an image, and how to enlarge one to a given shape."""

    down: Callable[[np.ndarray], np.ndarray]
    up: Callable[[np.ndarray, tuple[int, ...]], np.ndarray]


def _with_zeros(indices: np.ndarray) -> np.ndarray:
    spread = np.full(2 * len(indices), NOTHING)
    spread[::2] = indices
    return spread


def _up_with_zero_corners(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    rows, columns = (extend(_with_zeros(np.arange(n)), 2, "corner-zero") for n in image.shape)
    enlarged = correlate_at(image, 2 * BINOMIAL, rows, columns, zero_corners=True)
    return enlarged[: shape[0], : shape[1]]


def _up_with_replicated_edges(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    rows, columns = (_with_zeros(extend(np.arange(n), 1, "replicate")) for n in image.shape)
    return correlate_at(image, 2 * BINOMIAL, rows[: shape[0] + 4], columns[: shape[1] + 4])


# From Rockinger's fusion toolbox, for even sizes.
ROCKINGER = Pyramid(lambda x: correlate(x, BINOMIAL, "corner-zero", 2), _up_with_zero_corners)
MIRRORED = Pyramid(lambda x: correlate(x, BINOMIAL, "half-sample", 2), _up_with_replicated_edges)

"""Burt and Adelson's REDUCE and EXPAND. The programs of LP and CNN treat the border differently."""

import numpy as np

from fusionmetrics.methods.transforms.rockinger import pad_with_zero_corners
from fusionmetrics.numerics.borders import pad
from fusionmetrics.numerics.filters import correlate

_BINOMIAL = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)


def reduce(image: np.ndarray) -> np.ndarray:
    """Blur, and keep the even rows and columns."""
    return correlate(image, _BINOMIAL, "symmetric", step=2)


def expand(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Enlarge a reduced image to the shape that it had."""
    spread = _with_zeros_between(pad(image, 1, "replicate"))
    return correlate(spread, _BINOMIAL, None)[: shape[0], : shape[1]]


def rockinger_reduce(image: np.ndarray) -> np.ndarray:
    """`reduce` with Rockinger's border, for even sizes."""
    return correlate(pad_with_zero_corners(image, 2), _BINOMIAL, None, step=2)


def rockinger_expand(image: np.ndarray) -> np.ndarray:
    """`expand` with Rockinger's border, to twice the size."""
    return correlate(pad_with_zero_corners(_with_zeros_between(image), 2), _BINOMIAL, None)


def _with_zeros_between(image: np.ndarray) -> np.ndarray:
    """Twice the size, with the same mean."""
    spread = np.zeros((2 * image.shape[0], 2 * image.shape[1]))
    spread[::2, ::2] = 4 * image
    return spread

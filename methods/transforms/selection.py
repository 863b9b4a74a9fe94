"""Rules that take each coefficient from one of two bands."""

from typing import Literal

import numpy as np

from fusionmetrics.methods.transforms.rockinger import pad_with_zero_corners
from fusionmetrics.numerics.borders import pad

Selection = Literal["consistency", "max"]


def select(x: np.ndarray, y: np.ndarray, rule: Selection) -> np.ndarray:
    """Fuse two bands.

    `max` takes the larger magnitude, ties to `x`. `consistency` (Li, Manjunath and Mitra, 1995)
    compares the 3×3 maxima of the magnitudes, ties to `y`, and takes a 3×3 majority vote.
    """
    if rule == "max":
        return np.where(np.abs(x) >= np.abs(y), x, y)
    prefer_x = _activity(x) > _activity(y)
    votes = _over_3x3(np.add, prefer_x.astype(np.uint8))
    return np.where(votes >= 5, x, y)


def _activity(band: np.ndarray) -> np.ndarray:
    """The largest magnitude in each 3×3 window, also one pixel beyond the band for the vote."""
    return _over_3x3(np.maximum, pad(pad_with_zero_corners(np.abs(band), 1), 1, "zero"))


def _over_3x3(combine: np.ufunc, image: np.ndarray) -> np.ndarray:
    """Combine the values of each 3×3 window that fits in the image."""
    rows = combine(combine(image[:-2], image[1:-1]), image[2:])
    return combine(combine(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])

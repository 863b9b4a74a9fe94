"""The border of Rockinger's fusion toolbox, which the programs of LP, DWT and CNN inherit."""

import numpy as np

from fusionmetrics.numerics.borders import pad


def pad_with_zero_corners(image: np.ndarray, margin: int) -> np.ndarray:
    """Mirror the four sides about their outer pixels, and leave the four corners 0."""
    padded = pad(image, margin, "reflect")
    for rows in np.s_[:margin], np.s_[-margin:]:
        padded[rows, :margin] = padded[rows, -margin:] = 0
    return padded

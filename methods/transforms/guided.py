"""The guided filter (He, Sun and Tang, 2013), in one sweep down the image."""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.methods.transforms.filters import Boxes, boxes, slide


def guided_filter(guide: np.ndarray, p: np.ndarray, radius: int, eps: float) -> np.ndarray:
    """Smooth `p`, keeping the edges of `guide` whose local variance is well above `eps`."""
    guide = np.ascontiguousarray(guide, np.float64)
    p = np.ascontiguousarray(p, bool if p.dtype == bool else np.float64)
    height, width = guide.shape
    result, fits = np.empty(guide.shape), np.empty((min(2 * radius + 1, height), 2, width))
    down, means = np.zeros((6, width + 1)), np.empty((4, width))
    _sweep(guide, p, radius, float(eps), boxes(guide.shape, radius), down, means, fits, result)
    return result


@kernel(inline=True)
def _add_moments(down: np.ndarray, sign: float, guide: np.ndarray, p: np.ndarray) -> None:
    for x in range(len(guide)):
        signed = sign * guide[x]
        down[0, x] += signed
        down[1, x] += sign * p[x]
        down[2, x] += signed * p[x]
        down[3, x] += signed * guide[x]


@kernel(inline=True)
def _add_fit(down: np.ndarray, sign: float, fit: np.ndarray) -> None:
    for x in range(fit.shape[1]):
        down[4, x] += sign * fit[0, x]
        down[5, x] += sign * fit[1, x]


@kernel(strict=True)
def _sweep(
    guide: np.ndarray,
    p: np.ndarray,
    radius: int,
    eps: float,
    windows: Boxes,
    down: np.ndarray,
    means: np.ndarray,
    fits: np.ndarray,
    result: np.ndarray,
) -> None:
    """Each window's fit, a slope and an offset, lags `radius` rows behind; their mean twice that.

    `down` holds the column sums of the four moments and the fits, and `fits` their latest rows.
    """
    height, width = guide.shape
    for entering in range(height + 2 * radius):
        if entering < height:
            _add_moments(down, 1.0, guide[entering], p[entering])
        y = entering - radius
        if 0 <= y < height:
            for k in range(4):
                slide(down[k], windows, y, means[k])
            fit = fits[y % len(fits)]
            for x in range(width):
                mean, of_p = means[0, x], means[1, x]
                slope = (means[2, x] - mean * of_p) / (means[3, x] - mean * mean + eps)
                fit[0, x], fit[1, x] = slope, of_p - mean * slope
            _add_fit(down, 1.0, fit)
            if y >= radius:
                _add_moments(down, -1.0, guide[y - radius], p[y - radius])
        y -= radius
        if y >= 0:
            for k in range(2):
                slide(down[4 + k], windows, y, means[k])
            for x in range(width):
                result[y, x] = means[0, x] * guide[y, x] + means[1, x]
            if y >= radius:
                _add_fit(down, -1.0, fits[(y - radius) % len(fits)])

"""The guided filter (He, Sun and Tang, 2013)."""

import numpy as np

from fusionmetrics.methods.transforms.filters import box_mean


def guided_filter(guide: np.ndarray, p: np.ndarray, radius: int, eps: float) -> np.ndarray:
    """Smooth `p`, keeping the edges of `guide` whose local variance is well above `eps`."""
    guide, p = np.asarray(guide, np.float64), np.asarray(p, np.float64)
    guide_mean = box_mean(guide, radius)
    offset = box_mean(p, radius)
    slope = box_mean(guide * p, radius)
    slope -= guide_mean * offset
    variance = box_mean(guide * guide, radius)
    variance -= guide_mean * guide_mean
    variance += eps
    slope /= variance
    guide_mean *= slope
    offset -= guide_mean
    del variance, guide_mean
    result = box_mean(slope, radius)
    result *= guide
    result += box_mean(offset, radius)
    return result

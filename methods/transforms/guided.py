"""The guided filter (He, Sun and Tang, 2013)."""

import numpy as np

from fusionmetrics.methods.transforms.filters import box_mean


def guided_filter(guide: np.ndarray, p: np.ndarray, radius: int, eps: float) -> np.ndarray:
    """Smooth `p`, keeping the edges of `guide` whose local variance is well above `eps`."""
    guide, p = np.ascontiguousarray(guide, np.float64), np.ascontiguousarray(p, np.float64)
    # Arrays are reused, as fresh memory costs more than the arithmetic on a large image.
    spare = guide * p
    guide_mean, offset, slope = (box_mean(image, radius) for image in (guide, p, spare))
    del p
    slope -= np.multiply(guide_mean, offset, out=spare)
    variance = box_mean(np.square(guide, out=spare), radius)
    variance -= np.square(guide_mean, out=spare)
    variance += eps
    slope /= variance
    guide_mean *= slope
    offset -= guide_mean
    result = box_mean(slope, radius, out=spare)
    result *= guide
    result += box_mean(offset, radius, out=variance)
    return result

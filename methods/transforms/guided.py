"""The guided filter (He, Sun and Tang, IEEE Trans. Pattern Anal. Mach. Intell. 35(6), 2013)."""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import larger, smaller


def guided_filter(guide: np.ndarray, image: np.ndarray, radius: int, eps: float) -> np.ndarray:
    """Smooth `image`, keeping the edges of `guide` whose local variance is well above `eps`.

    In each window a line is fitted, image ≈ slope · guide + offset. A pixel takes the mean of
    the lines of the windows that hold it.
    """

    width = guide.shape[1]
    columns = np.arange(width)
    column_shares = 1 / ((columns + radius + 1).clip(max=width) - (columns - radius).clip(min=0))

    def mean(values: np.ndarray) -> np.ndarray:
        sums, means = np.zeros(width + 2 * radius), np.empty(guide.shape)
        _window_mean(np.ascontiguousarray(values, np.float64), radius, column_shares, sums, means)
        return means

    mean_guide, mean_image = mean(guide), mean(image)
    covariance = mean(guide * image) - mean_guide * mean_image
    variance = mean(guide * guide) - mean_guide * mean_guide
    slope = covariance / (variance + eps)
    offset = mean_image - slope * mean_guide
    return mean(slope) * guide + mean(offset)


@kernel
def _window_mean(
    image: np.ndarray, radius: int, column_shares: np.ndarray, sums: np.ndarray, means: np.ndarray
) -> None:
    """Over the part of each (2·radius + 1)² window that lies in the image, by running sums.

    `sums` holds the sum of each column of the window, between margins of zeros.
    """
    height, width = image.shape
    inside, entering = sums[radius : radius + width], sums[2 * radius :]
    for y in range(-radius, height):
        if y + radius < height:
            for x in range(width):
                inside[x] += image[y + radius, x]
        if y > radius:
            for x in range(width):
                inside[x] -= image[y - radius - 1, x]
        if y >= 0:
            row_share = 1 / (smaller(y + radius + 1, height) - larger(y - radius, 0))
            total = 0.0
            for x in range(2 * radius):
                total += sums[x]
            for x in range(width):
                means[y, x] = (total + entering[x]) * (row_share * column_shares[x])
                total += entering[x] - sums[x]

"""The guided filter (He, Sun and Tang, IEEE Trans. Pattern Anal. Mach. Intell. 35(6), 2013)."""

import numpy as np

from fusionmetrics._support.jit import kernel


def guided_filter(guide: np.ndarray, image: np.ndarray, radius: int, eps: float) -> np.ndarray:
    """Smooth `image`, keeping the edges of `guide` whose local variance is well above `eps`.

    In each window a line is fitted, image ≈ slope · guide + offset. A pixel takes the mean of
    the lines of the windows that hold it.
    """

    def mean(values: np.ndarray) -> np.ndarray:
        return _window_mean(np.ascontiguousarray(values, np.float64), radius, np.empty(guide.shape))

    mean_guide, mean_image = mean(guide), mean(image)
    covariance = mean(guide * image) - mean_guide * mean_image
    variance = mean(guide * guide) - mean_guide * mean_guide
    slope = covariance / (variance + eps)
    offset = mean_image - slope * mean_guide
    return mean(slope) * guide + mean(offset)


@kernel
def _window_mean(image: np.ndarray, radius: int, means: np.ndarray) -> np.ndarray:
    """Over the part of each (2·radius + 1)² window that lies in the image, by running sums."""
    height, width = image.shape
    columns = np.arange(width)
    widths = np.minimum(columns + radius + 1, width) - np.maximum(columns - radius, 0)
    column_shares = 1 / widths
    # The sum of each column of the window, between margins of zeros.
    sums = np.zeros(width + 2 * radius)
    inside, entering = sums[radius : radius + width], sums[2 * radius :]
    for y in range(-radius, height):
        if y + radius < height:
            for x in range(width):
                inside[x] += image[y + radius, x]
        if y > radius:
            for x in range(width):
                inside[x] -= image[y - radius - 1, x]
        if y >= 0:
            row_share = 1 / (min(y + radius + 1, height) - max(y - radius, 0))
            total = sums[: 2 * radius].sum()
            for x in range(width):
                means[y, x] = (total + entering[x]) * (row_share * column_shares[x])
                total += entering[x] - sums[x]
    return means

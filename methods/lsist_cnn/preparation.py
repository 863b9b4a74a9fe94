"""What is done to each source before the transform. Images are H×W or H×W×3, on 0..1."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from fusionmetrics.numerics.borders import SCIPY_MODES

_Y = np.array([0.299, 0.587, 0.114])  # BT.601's weights; `images.LUMA` has MATLAB's longer ones
_TO_YCBCR = np.array([_Y, (np.eye(3)[2] - _Y) / 1.772, (np.eye(3)[0] - _Y) / 1.402])


def hat_sharpen(image: NDArray, radius: int) -> NDArray:
    """Each channel plus its top-hat, minus its bottom-hat, under a flat disc (equations 1, 2)."""
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    disc = y**2 + x**2 <= radius**2
    footprint = disc[..., None] if image.ndim == 3 else disc
    # Under a disc, repeating the border is the same as ignoring what lies outside.
    top_hat = ndimage.white_tophat(image, footprint=footprint, mode=SCIPY_MODES["replicate"])
    bottom_hat = ndimage.black_tophat(image, footprint=footprint, mode=SCIPY_MODES["replicate"])
    return np.clip(image + top_hat - bottom_hat, 0, 1)


def luma(image: NDArray) -> NDArray:
    return image @ _Y if image.ndim == 3 else image


def grey_pca(image: NDArray) -> NDArray:
    """Seo and Kim's grey: principal components weighted by their variances, stretched to 0..1.

    For a grey image that is the stretch alone. A constant image keeps its luma.
    """
    if not np.ptp(image, axis=(0, 1)).any():
        return luma(image)
    if image.ndim == 3:
        pixels = image.reshape(-1, 3) @ _TO_YCBCR.T
        variances, axes = np.linalg.eigh(np.cov(pixels.T))
        # An axis has no sign of its own. Its first real component, Y as a rule, is made positive.
        leading = axes[np.argmax(np.abs(axes) > 1e-12, axis=0), range(3)]
        image = (pixels @ (axes * np.sign(leading)) @ variances).reshape(image.shape[:2])
    return (image - image.min()) / np.ptp(image)

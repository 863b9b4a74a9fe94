"""From three channels to one."""

from collections.abc import Sequence

import numpy as np

# MATLAB's rgb2gray, with which most published scores were made.
LUMA = (0.298936021293775, 0.587043074451121, 0.114020904255103)


def grey(pixels: np.ndarray, weights: Sequence[float] = LUMA) -> np.ndarray:
    """The luma of H×W×3 pixels: rounded uint8 for uint8, else float32. H×W is returned as it is."""
    if pixels.ndim == 2:
        return pixels
    from fusionmetrics.images.kernels import weigh_channels

    whole = pixels.dtype == np.uint8
    rgb = np.ascontiguousarray(pixels, np.uint8 if whole else np.float32)
    luma = np.empty(rgb.shape[:2], rgb.dtype)
    red, green, blue = map(float, weights)
    weigh_channels(rgb.ravel(), red, green, blue, 0.5 if whole else 0.0, luma.ravel())
    return luma


def drop_equal_channels(pixels: np.ndarray) -> np.ndarray:
    """Grey stored as RGB becomes H×W."""
    if pixels.ndim == 2:
        return pixels
    from fusionmetrics.images.kernels import first_channel_if_grey

    channel = np.empty(pixels.shape[:2], pixels.dtype)
    return channel if first_channel_if_grey(pixels.ravel(), channel.ravel()) else pixels

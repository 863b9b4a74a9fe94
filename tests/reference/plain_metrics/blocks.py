"""The pieces that several metrics are made of."""

import numpy as np
import torch
from scipy import ndimage

from fusionmetrics.differentiable.structure import luminance, structure
from fusionmetrics.differentiable.windows import Moments

BORDERS = {"zero": "constant", "replicate": "nearest", "reflect": "mirror"}
SOBEL = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
PREWITT = np.array([[-1, 0, 1], [-1, 0, 1], [-1, 0, 1]])


def as_batch(*images):
    """As the channels of one 1×K×H×W tensor."""
    return torch.from_numpy(np.stack(images))[None]


def rounded(x):
    """Halves go up, as in MATLAB."""
    return np.floor(x + 0.5)


def stretch(x):
    return rounded(255 * (x - x.min()) / (np.ptp(x) or 1))


def divide(top, bottom, otherwise):
    """top / bottom, and `otherwise` where the bottom is 0."""
    return np.where(bottom == 0, otherwise, top / np.where(bottom == 0, 1, bottom))


def ratio(x, y, both_zero):
    return divide(np.minimum(x, y), np.maximum(x, y), both_zero)


def sigmoid(x, steepness, midpoint):
    return 1 / (1 + np.exp(-steepness * (x - midpoint)))


def gradient(x, border, mask=SOBEL):
    """Sx and Sy."""
    return [ndimage.correlate(x, each, mode=BORDERS[border]) for each in (mask, mask.T)]


def length(sx, sy):
    return np.sqrt(sx**2 + sy**2)


def gauss(size, sigma):
    """One side of a Gaussian window that sums to 1."""
    taps = np.exp(-0.5 * ((np.arange(size) - size // 2) / sigma) ** 2)
    return taps / taps.sum()


def blur(x, taps):
    """Correlate with taps ⊗ taps, with a zero border."""
    down = ndimage.correlate1d(x, taps, axis=0, mode="constant")
    return ndimage.correlate1d(down, taps, axis=1, mode="constant")


def window_means(x, taps):
    """The weighted mean of each window that fits inside the image."""
    margin = len(taps) // 2
    return blur(x, taps)[margin:-margin, margin:-margin]


def moments(x, y, taps, floor):
    """Each window's means, variances and covariance. A variance under `floor` counts as 0."""
    mx, my = window_means(x, taps), window_means(y, taps)
    vx, vy = window_means(x * x, taps) - mx * mx, window_means(y * y, taps) - my * my
    vx, vy = np.where(vx < floor, 0, vx), np.where(vy < floor, 0, vy)
    c = np.where((vx == 0) | (vy == 0), 0, window_means(x * y, taps) - mx * my)
    return mx, my, vx, vy, c


GAUSS_11 = gauss(11, 1.5)


def ssim_map(x, y, taps=GAUSS_11, c1=2.55**2, c2=7.65**2):
    local = Moments(*moments(x, y, taps, floor=1e-8))
    return luminance(local, c1) * structure(local, c2)

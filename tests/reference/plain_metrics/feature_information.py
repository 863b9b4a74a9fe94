"""Feature mutual information (Haghighat et al. 2011; Haghighat and Razian 2014)."""

from importlib.resources import files

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, special

from plain_metrics.blocks import divide, gradient


def fmi_pixel(sources, f):
    return fmi(sources, f, edge_map)


def fmi_pixel_raw(sources, f):
    return fmi(sources, f, lambda x: x)


def fmi_dct(sources, f):
    return fmi(sources, f, lambda x: fft.dctn(x, norm="ortho"))


def fmi_w(sources, f):
    return fmi(sources, f, meyer_bands)


def edge_map(x):
    """MATLAB's edge(x, "sobel")."""
    sx, sy = gradient(x, "replicate")
    e = sx**2 + sy**2
    around = np.pad(e, 1, constant_values=-1)
    left, right = around[1:-1, :-2], around[1:-1, 2:]
    upper, lower = around[:-2, 1:-1], around[2:, 1:-1]
    peak_across = (abs(sx) >= abs(sy)) & (left <= e) & (e > right)
    peak_down = (abs(sy) >= abs(sx)) & (upper <= e) & (e > lower)
    return ((e > 4 * e.mean()) & (peak_across | peak_down)).astype(float)


def meyer_bands(x):
    """MATLAB's dwt2(x, "dmey"), whose filter has 102 taps."""
    low = np.loadtxt(files("fusionmetrics.numerics") / "meyer_taps.txt")
    high = -((-1) ** np.arange(102)) * low
    wavelet = pywt.Wavelet(filter_bank=(low[::-1], high, low, high[::-1]))
    ca, (ch, cv, cd) = pywt.dwt2(x, wavelet, "symmetric")
    return np.block([[ca, ch], [cv, cd]])


def fmi(sources, f, feature):
    *sources, f = (windows(feature(x)) for x in (*sources, f))
    return np.mean([window_scores(x, y) for s in sources for x, y in zip(s, f, strict=True)])


def windows(x):
    """Rows × columns × 9: each 3×3 window, read column by column."""
    each = sliding_window_view(x, (3, 3)).swapaxes(2, 3)
    return each.reshape(*each.shape[:2], 9)


def window_scores(x, y):
    """One score for each row of nine values."""
    p, q = x - x.min(axis=1, keepdims=True), y - y.min(axis=1, keepdims=True)
    entries_p, entries_q = np.count_nonzero(p, axis=1), np.count_nonzero(q, axis=1)
    same = np.all(x == y, axis=1) | ((entries_p == 0) & (entries_q == 0))
    regular = ~same & (entries_p > 1) & (entries_q > 1)
    scores = same.astype(float)
    p, q = (d[regular] / d[regular].sum(axis=1, keepdims=True) for d in (p, q))
    scores[regular] = normalised_information(p, q)
    return scores


def normalised_information(p, q):
    """Of distributions over nine positions, joined by a mixture with a Fréchet bound."""
    rho = np.mean((p - 1 / 9) * (q - 1 / 9), axis=1) / (p.std(axis=1) * q.std(axis=1))
    running_p, running_q = (np.pad(d, [(0, 0), (1, 0)]).cumsum(axis=1) for d in (p, q))
    rows, columns = running_p[:, :, None], running_q[:, None, :]
    upper, lower = np.minimum(rows, columns), np.maximum(rows + columns - 1, 0)
    bound = np.where(rho[:, None, None] >= 0, upper, lower)
    covariance = np.sum(bound - rows * columns, axis=(1, 2))
    phi = divide(rho * deviation(p) * deviation(q), covariance, 0)[:, None, None]
    increments = np.diff(np.diff(bound, axis=1), axis=2)
    joint = phi * increments + (1 - phi) * p[:, :, None] * q[:, None, :]
    apart = entropy(p) + entropy(q)
    return 2 * (apart - entropy(joint.reshape(-1, 81))) / apart


def deviation(p):
    """The standard deviation of the position."""
    position = np.arange(1, 10)
    return np.sqrt(np.sum(p * (position - (p @ position)[:, None]) ** 2, axis=1))


def entropy(p):
    """In bits. The joint distribution may have negative entries."""
    return -np.sum(special.xlogy(p, abs(p)), axis=1) / np.log(2)

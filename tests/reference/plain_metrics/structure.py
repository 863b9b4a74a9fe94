"""The metrics of Piella, Yang and Cvejic, which mix the maps of SSIM."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from plain_metrics.blocks import (
    GAUSS_11,
    PREWITT,
    divide,
    gauss,
    gradient,
    length,
    moments,
    ssim_map,
)

YANG = {"taps": gauss(7, 1.5), "c1": 2e-16, "c2": 2e-16}


def q0(sources, f):
    def means(x):
        return sliding_window_view(x, (8, 8)).mean(axis=(2, 3))

    def index(s):
        ms, mf = means(s), means(f)
        variances, c = means(s * s + f * f) - ms**2 - mf**2, means(s * f) - ms * mf
        structure = divide(2 * c, np.where(variances < 1e-8, 0, variances), 1)
        return divide(2 * ms * mf, ms**2 + mf**2, 1) * structure

    return np.mean([index(s) for s in sources])


def piella(sources, f):
    """The mixed map, and each window's salience."""
    variances = np.array([moments(s, f, GAUSS_11, floor=1e-8)[2] for s in sources])
    variances = np.where(variances.sum(axis=0) == 0, 0.5, variances)
    mixed = np.average([ssim_map(s, f) for s in sources], axis=0, weights=variances)
    return mixed, variances.max(axis=0)


def qs(sources, f):
    mixed, _ = piella(sources, f)
    return np.mean(mixed)


def qw(sources, f):
    mixed, salience = piella(sources, f)
    return np.average(mixed, weights=salience)


def qw_mefb(sources, f):
    *sources, f = (length(*gradient(x, "zero", PREWITT)) for x in (*sources, f))
    return qw(sources, f)


def qe(sources, f):
    return qw(sources, f) * qw_mefb(sources, f)


def qy(a, b, f):
    _, _, va, vb, _ = moments(a, b, YANG["taps"], floor=1e-8)
    share = divide(va, va + vb, 0.5)
    af, bf, ab = ssim_map(a, f, **YANG), ssim_map(b, f, **YANG), ssim_map(a, b, **YANG)
    return np.mean(np.where(ab >= 0.75, share * af + (1 - share) * bf, np.maximum(af, bf)))


def qc(a, b, f):
    (*_, ca), (*_, cb) = (moments(s, f, YANG["taps"], floor=1e-8) for s in (a, b))
    share = divide(ca, ca + cb, 0.5).clip(0, 1)
    return np.mean(share * ssim_map(a, f, **YANG) + (1 - share) * ssim_map(b, f, **YANG))


def qc_liu(a, b, f):
    (*_, ca), (*_, cb) = (moments(s, f, YANG["taps"], floor=1e-8) for s in (a, b))
    share = divide(ca, ca + cb, 2 * np.sign(ca))
    mixed = share * ssim_map(a, f, **YANG) + (1 - share) * ssim_map(b, f, **YANG)
    return np.mean(np.select([share < 0, share > 1], [0, 1], mixed), where=(ca != 0) | (cb != 0))

"""SSIM, and the metrics of Piella, Yang and Cvejic that mix its maps."""

import numpy as np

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
CDDFUSE = {"taps": np.full(7, 1 / 7), "c1": 0.02**2, "c2": 0.06**2, "variance_scale": 49 / 48}


def ssim(a, b, f):
    return ssim_sum(a, b, f) / 2


def ssim_sum(a, b, f):
    return np.mean(ssim_map(a, f)) + np.mean(ssim_map(b, f))


def ssim_cddfuse(a, b, f):
    return np.mean(ssim_map(a, f, **CDDFUSE)) + np.mean(ssim_map(b, f, **CDDFUSE))


def piella(a, b, f):
    """The mixed map, and each window's salience."""
    _, _, va, vb, _ = moments(a, b, GAUSS_11, floor=1e-8)
    va, vb = (np.where(va + vb == 0, 0.5, v) for v in (va, vb))
    return (va * ssim_map(a, f) + vb * ssim_map(b, f)) / (va + vb), np.maximum(va, vb)


def qs(a, b, f):
    mixed, _ = piella(a, b, f)
    return np.mean(mixed)


def qw(a, b, f):
    mixed, salience = piella(a, b, f)
    return np.average(mixed, weights=salience)


def qe(a, b, f):
    edges = (length(*gradient(x, "zero", PREWITT)) for x in (a, b, f))
    return qw(a, b, f) * qw(*edges)


def qy(a, b, f):
    _, _, va, vb, _ = moments(a, b, YANG["taps"], floor=1e-8)
    share = divide(va, va + vb, 0.5)
    af, bf, ab = ssim_map(a, f, **YANG), ssim_map(b, f, **YANG), ssim_map(a, b, **YANG)
    return np.mean(np.where(ab >= 0.75, share * af + (1 - share) * bf, np.maximum(af, bf)))


def qc(a, b, f):
    (*_, ca), (*_, cb) = (moments(s, f, YANG["taps"], floor=1e-8) for s in (a, b))
    share = divide(ca, ca + cb, 0.5).clip(0, 1)
    return np.mean(share * ssim_map(a, f, **YANG) + (1 - share) * ssim_map(b, f, **YANG))

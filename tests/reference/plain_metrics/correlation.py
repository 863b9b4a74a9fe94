"""CRR, SCD, SD and the squared errors."""

import numpy as np


def pearson(x, y):
    return np.corrcoef(x.ravel(), y.ravel())[0, 1]


def crr(a, b, f):
    return (pearson(a, f) + pearson(b, f)) / 2


def scd(a, b, f):
    return pearson(f - b, a) + pearson(f - a, b)


def sd(f):
    return np.std(f)


def mse(a, b, f):
    return np.mean([np.mean((s - f) ** 2) for s in (a, b)])


def mse_unit(a, b, f):
    return mse(a, b, f) / 255**2


def rmse(a, b, f):
    return np.mean([np.sqrt(np.mean((s - f) ** 2)) for s in (a, b)])


def rmse_vifb(a, b, f):
    return np.mean([np.sqrt(np.sum((s - f) ** 2)) / f.size for s in (a, b)])


def psnr(a, b, f):
    return 10 * np.log10(255**2 / mse(a, b, f))


def psnr_unit(a, b, f):
    return 10 * np.log10(255**2 / mse_unit(a, b, f))


def psnr_peak(a, b, f):
    return 10 * np.log10(f.max() ** 2 / mse(a, b, f))


def psnr_vifb(a, b, f):
    return 10 * np.log10(255**2 / rmse_vifb(a, b, f))

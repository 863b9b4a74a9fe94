"""The squared errors."""

import numpy as np


def mse(sources, f):
    return np.mean([np.mean((s - f) ** 2) for s in sources])


def mse_unit(sources, f):
    return mse(sources, f) / 255**2


def rmse(sources, f):
    return np.mean([np.sqrt(np.mean((s - f) ** 2)) for s in sources])


def rmse_vifb(sources, f):
    return np.mean([np.sqrt(np.sum((s - f) ** 2)) / f.size for s in sources])


def psnr(sources, f):
    return 10 * np.log10(255**2 / mse(sources, f))


def psnr_unit(sources, f):
    return 10 * np.log10(255**2 / mse_unit(sources, f))


def psnr_peak(sources, f):
    return 10 * np.log10(f.max() ** 2 / mse(sources, f))


def psnr_vifb(sources, f):
    return 10 * np.log10(255**2 / rmse_vifb(sources, f))


def mse_truth(truth, f):
    return np.mean((truth - f) ** 2)


def rmse_truth(truth, f):
    return np.sqrt(mse_truth(truth, f))


def psnr_truth(truth, f):
    return 10 * np.log10(255**2 / mse_truth(truth, f))

"""The squared errors."""

import numpy as np

from plain_metrics.blocks import rounded


def sd_uint8(f):
    above = np.maximum(rounded(rounded(f) - rounded(f).mean()), 0)
    return np.sqrt(np.mean(np.minimum(above**2, 255)))


def sd_nestfuse(f):
    return np.sqrt(np.sum((f / 255 - np.mean(f / 255)) ** 2))


def mse(sources, f):
    return np.mean([np.mean((s - f) ** 2) for s in sources])


def mse_unit(sources, f):
    return mse(sources, f) / 255**2


def rmse(sources, f):
    return np.mean([np.sqrt(np.mean((s - f) ** 2)) for s in sources])


def rmse_vifb(sources, f):
    return np.mean([np.sqrt(np.sum((s - f) ** 2)) / f.size for s in sources])


@np.errstate(divide="ignore")  # equal images give infinity
def psnr(sources, f):
    return 10 * np.log10(255**2 / mse(sources, f))


def psnr_unit(sources, f):
    return 10 * np.log10(255**2 / mse_unit(sources, f))


def psnr_peak(sources, f):
    return 10 * np.log10(f.max() ** 2 / mse(sources, f))


def psnr_vifb(sources, f):
    return 10 * np.log10(255**2 / rmse_vifb(sources, f))


def psnr_mean(sources, f):
    return np.mean([psnr([s], f) for s in sources])


def mse_truth(truth, f):
    return np.mean((truth - f) ** 2)


def rmse_truth(truth, f):
    return np.sqrt(mse_truth(truth, f))


@np.errstate(divide="ignore")
def psnr_truth(truth, f):
    return 10 * np.log10(255**2 / mse_truth(truth, f))

"""EI and Qsf."""

import numpy as np

from plain_metrics.blocks import gradient, length


def ei(f):
    return np.mean(length(*gradient(f, "replicate")))


def qsf(sources, f):
    def differences(x):
        diagonals = x[1:, 1:] - x[:-1, :-1], x[1:, :-1] - x[:-1, 1:]
        return np.diff(x, axis=0), np.diff(x, axis=1), *diagonals

    weights = 1, 1, np.sqrt(0.5), np.sqrt(0.5)
    achieved = reference = 0
    for w, *ds, df in zip(weights, *map(differences, (*sources, f)), strict=True):
        achieved += w * np.sum(df**2)
        reference += w * np.sum(np.max(np.abs(ds), axis=0) ** 2)
    return np.sqrt(achieved) / np.sqrt(reference) - 1

"""SF, AG, EI and Qsf."""

import numpy as np

from plain_metrics.blocks import gradient, length


def sf(f):
    down, across = np.diff(f, axis=0), np.diff(f, axis=1)
    return np.sqrt((np.sum(down**2) + np.sum(across**2)) / f.size)


def sf_unit(f):
    return sf(f) / 255


def sf_differences(f):
    down, across = np.diff(f, axis=0), np.diff(f, axis=1)
    return np.sqrt(np.mean(down**2) + np.mean(across**2))


def ag(f):
    down, across = np.diff(f, axis=0)[:, :-1], np.diff(f, axis=1)[:-1]
    return np.mean(np.sqrt((down**2 + across**2) / 2))


def ag_central(f):
    rows, columns = f.shape
    return ag_central_mean(f) * f.size / ((rows - 1) * (columns - 1))


def ag_central_mean(f):
    down, across = np.gradient(f)
    return np.mean(np.sqrt((down**2 + across**2) / 2))


def ag_kumar(f):
    down, across = np.roll(f, -1, axis=0) - f, np.roll(f, -1, axis=1) - f
    return np.mean(np.sqrt(down**2 + across**2))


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

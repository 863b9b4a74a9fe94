"""Nabf, Labf and Qg."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fusionmetrics.differentiable import edges as of_qabf
from plain_metrics.blocks import SOBEL, as_batch, divide, gradient, length, ratio, sigmoid

RIGHT_ANGLE = np.pi / 2


def nabf(a, b, f):
    return loss_at_artefacts(*petrovic(a, b, f))


def nabf_unit(a, b, f):
    """All weights are equal on 0..1. The rounding of these very sums breaks the ties."""

    def edges(x):
        blocks = sliding_window_view(np.pad(x / 255, 1, "reflect"), (3, 3)).transpose(2, 3, 0, 1)
        sx, sy = (sum(sum(blocks * mask[..., None, None] / 8)) for mask in (SOBEL, SOBEL.T))
        return length(sx, sy), np.arctan(divide(sx, sy, np.where(sx == 0, 0, np.inf)))

    def quality(gs, angle_s):
        direction = abs(abs(angle_s - angle_f) - RIGHT_ANGLE) / RIGHT_ANGLE
        strength = 0.9999 * sigmoid(ratio(gs, gf, both_zero=0), 19, 0.5)
        return np.sqrt(strength * 0.9995 * sigmoid(direction, 22, 0.5))

    (ga, angle_a), (gb, angle_b), (gf, angle_f) = map(edges, (a, b, f))
    loss = 1 - (quality(ga, angle_a) + quality(gb, angle_b)) / 2
    return np.mean(loss * (gf > np.maximum(ga, gb)))


def nabf_petrovic(a, b, f):
    qa, qb, wa, wb, artefact = petrovic(a, b, f)
    return np.sum((2 - qa - qb) * (wa + wb), where=artefact) / np.sum(wa + wb)


def labf(a, b, f):
    qa, qb, wa, wb, artefact = petrovic(a, b, f)
    return np.sum((1 - qa) * wa + (1 - qb) * wb, where=~artefact) / np.sum(wa + wb)


def loss_at_artefacts(qa, qb, wa, wb, artefact):
    return np.sum((1 - qa) * wa + (1 - qb) * wb, where=artefact) / np.sum(wa + wb)


def petrovic(a, b, f):
    """Each source's quality and weight, as in `qabf:petrovic`, and where the artefacts are."""
    maps = of_qabf.petrovic(as_batch(a, b), as_batch(f))
    (qa, qb), (wa, wb), stronger = (x[0].numpy() for x in maps)
    return qa, qb, wa, wb, stronger.all(axis=0)


def qg(sources, f):
    def not_zero(x):
        return np.where(x == 0, 1e-5, x)

    def edges(x):
        sx, sy = gradient(x, "zero")
        return length(sx, sy), np.arctan(sy / not_zero(sx))

    gf, angle_f = edges(f)
    kept = weight = 0
    for gs, angle_s in map(edges, sources):
        strength = np.where(gs > gf, gf / not_zero(gs), not_zero(gs) / not_zero(gf))
        direction = abs(abs(angle_s - angle_f) - RIGHT_ANGLE) / RIGHT_ANGLE
        kept += sigmoid(strength, 10, 0.5) * sigmoid(direction, 20, 0.75) * not_zero(gs)
        weight += not_zero(gs)
    return np.mean(kept / weight)

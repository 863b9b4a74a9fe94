"""Nabf, Labf and Qg."""

import numpy as np

from fusionmetrics.differentiable import edges as of_qabf
from plain_metrics.blocks import as_batch, gradient, length, sigmoid

RIGHT_ANGLE = np.pi / 2


def nabf(a, b, f):
    return loss_at_artefacts(*petrovic(a, b, f))


def nabf_unit(a, b, f):
    return loss_at_artefacts(*petrovic(a, b, f, weak_edge=2 * 255))


def nabf_petrovic(a, b, f):
    qa, qb, wa, wb, artefact = petrovic(a, b, f)
    return np.sum((2 - qa - qb) * (wa + wb), where=artefact) / np.sum(wa + wb)


def labf(a, b, f):
    qa, qb, wa, wb, artefact = petrovic(a, b, f)
    return np.sum((1 - qa) * wa + (1 - qb) * wb, where=~artefact) / np.sum(wa + wb)


def loss_at_artefacts(qa, qb, wa, wb, artefact):
    return np.sum((1 - qa) * wa + (1 - qb) * wb, where=artefact) / np.sum(wa + wb)


def petrovic(a, b, f, weak_edge=2):
    """Each source's quality and weight, as in `qabf:petrovic`, and where the artefacts are."""
    maps = of_qabf.petrovic(as_batch(a, b), as_batch(f), weak_edge)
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

"""Qabf, Nabf, Labf and Qg."""

import numpy as np

from plain_metrics.blocks import divide, gradient, length, ratio, sigmoid

RIGHT_ANGLE = np.pi / 2


def qabf(a, b, f):
    return xydeas(a, b, f, at_tie=lambda gf: 1)


def qabf_script(a, b, f):
    return xydeas(a, b, f, at_tie=lambda gf: gf)


def qabf_vifb(a, b, f):
    return xydeas(a, b, f, at_tie=lambda gf: 255 * gf)


def xydeas(a, b, f, at_tie):
    """Xydeas and Petrović 2000."""

    def edges(x):
        sx, sy = gradient(x, "zero")
        return length(sx, sy), np.arctan(divide(-sy, sx, np.inf))

    gf, angle_f = edges(f)
    kept = weight = 0
    for gs, angle_s in map(edges, (a, b)):
        strength = np.where(gs == gf, at_tie(gf), ratio(gs, gf, both_zero=1))
        direction = 1 - abs(angle_s - angle_f) / RIGHT_ANGLE
        quality = 0.9994 * sigmoid(strength, 15, 0.5) * 0.9879 * sigmoid(direction, 22, 0.8)
        kept += np.sum(quality * gs)
        weight += np.sum(gs)
    return kept / weight


def qabf_petrovic(a, b, f):
    qa, qb, wa, wb, _ = petrovic(a, b, f)
    return np.sum(qa * wa + qb * wb) / np.sum(wa + wb)


def nabf(a, b, f):
    return loss_at_artefacts(*petrovic(a, b, f))


def nabf_unit(a, b, f):
    return loss_at_artefacts(*petrovic(a, b, f, divisor=8 * 255))


def nabf_petrovic(a, b, f):
    qa, qb, wa, wb, artefact = petrovic(a, b, f)
    return np.sum((2 - qa - qb) * (wa + wb), where=artefact) / np.sum(wa + wb)


def labf(a, b, f):
    qa, qb, wa, wb, artefact = petrovic(a, b, f)
    return np.sum((1 - qa) * wa + (1 - qb) * wb, where=~artefact) / np.sum(wa + wb)


def loss_at_artefacts(qa, qb, wa, wb, artefact):
    return np.sum((1 - qa) * wa + (1 - qb) * wb, where=artefact) / np.sum(wa + wb)


def petrovic(a, b, f, divisor=8):
    """Petrović and Xydeas 2005: each source's quality and weight, and where the artefacts are."""

    def edges(x):
        sx, sy = gradient(x, "reflect")
        vertical = np.where(sx == 0, 0, np.copysign(np.inf, sx))
        return length(sx, sy) / divisor, np.arctan(divide(sx, sy, vertical))

    (ga, angle_a), (gb, angle_b), (gf, angle_f) = map(edges, (a, b, f))

    def quality(gs, angle_s):
        strength = ratio(gs, gf, both_zero=0)
        direction = abs(abs(angle_s - angle_f) - RIGHT_ANGLE) / RIGHT_ANGLE
        return np.sqrt(0.9999 * sigmoid(strength, 19, 0.5) * 0.9995 * sigmoid(direction, 22, 0.5))

    wa, wb = (np.where(gs >= 2, gs**1.5, 0.001) for gs in (ga, gb))
    return quality(ga, angle_a), quality(gb, angle_b), wa, wb, (gf > ga) & (gf > gb)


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

"""Qabf (Xydeas and Petrović 2000), and its later form (Petrović and Xydeas 2005)."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from fusionmetrics.differentiable.arithmetic import PIXELS, SOURCES, divide, power, root
from fusionmetrics.differentiable.declaring import of_sources
from fusionmetrics.differentiable.inputs import rounded_like
from fusionmetrics.metrics import edges as constants
from fusionmetrics.numerics.elementary import Sigmoid
from fusionmetrics.numerics.gradients import ROUNDING

_RIGHT_ANGLE = math.pi / 2
_TIES = {"": constants.PAPERS_TIE, "script": constants.SCRIPT_TIE, "vifb": constants.VIFB_TIE}


@of_sources
def qabf(s: Tensor, f: Tensor, variant: str) -> Tensor:
    """Edge preservation: Qabf = Σ (QA gA + QB gB) / Σ (gA + gB).

    g is the strength of an edge. Q says how well F keeps that strength and the edge's direction.
    """
    if variant:  # the variants jump where strengths are equal, so rounding must not part them
        s, f = rounded_like(s, s), rounded_like(f, f)
    if variant == "petrovic":
        quality, weight, _ = petrovic(s, f)
    else:
        quality, weight = _xydeas(s, f, _TIES[variant])
    return divide((quality * weight).sum((SOURCES, *PIXELS)), weight.sum((SOURCES, *PIXELS)))


def _xydeas(s: Tensor, f: Tensor, tie: constants.TieRule) -> tuple[Tensor, Tensor]:
    (gs, angle_s), (gf, angle_f) = _edges(s, "constant"), _edges(f, "constant")
    strength = torch.where(gs == gf, tie.constant + tie.factor * gf, _ratio(gs, gf))
    direction = 1 - (angle_s - angle_f).abs() / _RIGHT_ANGLE
    kept_strength = _sigmoid(constants.XYDEAS_STRENGTH, strength)
    return kept_strength * _sigmoid(constants.XYDEAS_DIRECTION, direction), gs


def petrovic(s: Tensor, f: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For each source, maps of the quality, of its weight, and of where F has the stronger edge."""
    (gs, angle_s), (gf, angle_f) = _edges(s, "reflect"), _edges(f, "reflect")
    direction = (1 - (angle_s - angle_f).abs() / _RIGHT_ANGLE).abs()
    kept_strength = _sigmoid(constants.PETROVIC_STRENGTH, _ratio(gs, gf))
    quality = (kept_strength * _sigmoid(constants.PETROVIC_DIRECTION, direction)).sqrt()
    scaled = gs * constants.PETROVIC_SOBEL_SCALE
    weight = power(scaled, 1.5).where(scaled >= constants.WEAK_EDGE, constants.WEAK_EDGE_WEIGHT)
    return quality, weight, gf > gs


def _edges(x: Tensor, border: str) -> tuple[Tensor, Tensor]:
    """The strength and the direction of the Sobel gradient."""
    x = functional.pad(x, (1, 1, 1, 1), border)
    sx, sy = _sobel(x), _sobel(x.mT).mT
    return root(sx**2 + sy**2), divide(-sy, sx).atan().where(sx != 0, _RIGHT_ANGLE)


def _sobel(x: Tensor) -> Tensor:
    across = x[..., 2:] - x[..., :-2]
    sx = across[..., :-2, :] + 2 * across[..., 1:-1, :] + across[..., 2:, :]
    return functional.hardshrink(sx, float(ROUNDING))


def _ratio(x: Tensor, y: Tensor) -> Tensor:
    return divide(x.minimum(y), x.maximum(y))


def _sigmoid(curve: Sigmoid, x: Tensor) -> Tensor:
    return curve.peak * (curve.steepness * (x - curve.midpoint)).sigmoid()

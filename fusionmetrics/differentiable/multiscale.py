"""MEF-SSIM (Ma, Zeng and Wang 2015) and classic MS-SSIM (Wang, Simoncelli and Bovik 2003)."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from fusionmetrics.differentiable.arithmetic import PIXELS, SOURCES, divide, floored, power, root
from fusionmetrics.differentiable.declaring import of_sources
from fusionmetrics.differentiable.structure import luminance, structure
from fusionmetrics.differentiable.windows import moments, window_means
from fusionmetrics.metrics.multiscale import MEF_EXPONENTS, WANG_EXPONENTS
from fusionmetrics.numerics.desired_patch import EPSILON, LARGEST_POWER, LENGTH_OFFSET, SIDE
from fusionmetrics.numerics.filters import Taps
from fusionmetrics.numerics.similarity import VARIANCE_FLOOR, WANG_WINDOW

_UNIFORM = (1 / SIDE,) * SIDE


@of_sources
def ms_ssim(s: Tensor, f: Tensor, variant: str) -> Tensor:
    """MEF-SSIM: (Q₁^0.0448 · Q₂^0.2856 · Q₃^0.3001)^(1 / 0.6305), with one Q for each scale.

    Q is the mean of (2 cov(d, f) + C) / (var(d) + var(f) + C), where d is the desired patch.
    """
    classic = variant in ("wang", "truth")
    exponents = (WANG_EXPONENTS if classic else MEF_EXPONENTS).tolist()
    factors = []
    for scale, exponent in enumerate(exponents, 1):
        if classic:
            local = moments(s, f, WANG_WINDOW.taps)
            scores = structure(local, WANG_WINDOW.c2)
            if scale == len(exponents):
                scores = scores * luminance(local, WANG_WINDOW.c1)
        else:
            scores = _against_desired_patches(s, f)
        factors.append(power(scores.mean(PIXELS), exponent))
        s, f = (functional.avg_pool2d(x, 2, ceil_mode=True) for x in (s, f))
    return torch.stack(factors).prod(0).mean(SOURCES)


def _against_desired_patches(s: Tensor, f: Tensor) -> Tensor:
    """The desired patch is a weighted sum of the sources', so its moments follow from theirs."""
    shares, local = _desired_shares(s), moments(s, f, WANG_WINDOW.taps)
    desired = local._replace(
        variance_s=_variance_of_sum(shares, _covariances(s, WANG_WINDOW.taps)),
        covariance=_sum(shares * local.covariance),
    )
    return structure(desired, WANG_WINDOW.c2)


def _desired_shares(s: Tensor) -> Tensor:
    """How much of each source's patch, less its mean, goes into the desired patch."""
    covariances = _covariances(s, _UNIFORM)
    lengths = _length(covariances.diagonal(dim1=1, dim2=2).movedim(-1, SOURCES))
    together = _length(_variance_of_sum(torch.ones_like(lengths), covariances))
    consistency = (together + EPSILON) / (_sum(lengths) + EPSILON)
    p = (math.pi / 2 * consistency).clamp(max=math.atan(LARGEST_POWER)).tan()
    contrasts = lengths + LENGTH_OFFSET
    weights = (lengths > 0) * ((contrasts / SIDE) ** p + EPSILON) / contrasts
    shares = divide(weights, _sum(weights))
    length = _length(_variance_of_sum(shares, covariances))
    return shares * divide(contrasts.amax(SOURCES, keepdim=True), length)


def _covariances(s: Tensor, taps: Taps) -> Tensor:
    """Of every two of the K sources, as N×K×K maps."""
    means = window_means(s, taps)
    return window_means(s[:, :, None] * s[:, None], taps) - means[:, :, None] * means[:, None]


def _variance_of_sum(shares: Tensor, covariances: Tensor) -> Tensor:
    return _sum(shares * (shares[:, :, None] * covariances).sum(SOURCES))


def _length(variance: Tensor) -> Tensor:
    """Of a patch less its mean."""
    return SIDE * root(floored(variance, VARIANCE_FLOOR))


def _sum(maps: Tensor) -> Tensor:
    return maps.sum(SOURCES, keepdim=True)

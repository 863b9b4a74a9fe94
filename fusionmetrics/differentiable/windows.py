"""Means, variances and covariances in each window that fits inside the image."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from fusionmetrics.differentiable.arithmetic import PIXELS
from fusionmetrics.numerics.filters import Taps


class Moments(NamedTuple):
    """Of a source S and the fused image F."""

    mean_s: Tensor
    mean_f: Tensor
    variance_s: Tensor
    variance_f: Tensor
    covariance: Tensor


def moments(s: Tensor, f: Tensor, taps: Taps) -> Moments:
    mean_s, mean_f = window_means(s, taps), window_means(f, taps)
    return Moments(
        mean_s,
        mean_f,
        window_means(s**2, taps) - mean_s**2,
        window_means(f**2, taps) - mean_f**2,
        window_means(s * f, taps) - mean_s * mean_f,
    )


def window_means(images: Tensor, taps: Taps) -> Tensor:
    """With the weights taps ⊗ taps."""
    for axis in PIXELS:
        images = _Correlation.apply(images, taps, axis)
    return images


class _Correlation(torch.autograd.Function):
    """Along one axis, as a sum of shifted images. PyTorch's convolutions are slow in float64."""

    @staticmethod
    def forward(ctx: Any, images: Tensor, taps: Taps, axis: int) -> Tensor:
        ctx.taps, ctx.axis = taps, axis
        length = images.shape[axis] - len(taps) + 1
        total = images.narrow(axis, 0, length) * taps[0]
        for shift in range(1, len(taps)):
            total.add_(images.narrow(axis, shift, length), alpha=taps[shift])
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        margins = (len(ctx.taps) - 1,) * 2
        padded = functional.pad(gradient, margins if ctx.axis == -1 else (0, 0, *margins))
        return _Correlation.apply(padded, ctx.taps[::-1], ctx.axis), None, None

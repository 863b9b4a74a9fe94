"""The steps that several of these networks have in common."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn


def leaky(convolutions: Iterable[nn.Module], slope: float) -> nn.Sequential:
    """The convolutions in turn, each followed by a leaky ReLU."""
    activation = nn.LeakyReLU(slope, inplace=True)
    return nn.Sequential(*(layer for conv in convolutions for layer in (conv, activation)))


def squash(z: Tensor) -> Tensor:
    """A last layer's output on 0..1."""
    return (z.tanh() + 1) / 2


def side_by_side(*maps: Tensor) -> Tensor:
    """Concatenate channels. Plain `cat` would leave one-channel maps in the slower layout."""
    return torch.cat(maps, dim=1).contiguous(memory_format=torch.channels_last)


def normalise_(x: Tensor, scale: Tensor | float = 1) -> Tensor:
    """Instance normalisation, in place and a few rows at a time: PyTorch's would copy the map."""
    # A constant map must become exactly 0, or the next layers would amplify its rounding errors.
    x -= x[:, :, :1, :1].clone()
    strips = x.split(8, dim=2)
    pixels = x[0, 0].numel()
    x -= torch.stack([strip.sum((2, 3), keepdim=True) for strip in strips]).sum(0) / pixels
    squares = torch.stack([strip.square().sum((2, 3), keepdim=True) for strip in strips])
    return x.mul_(scale * (squares.sum(0) / pixels + 1e-5).rsqrt())

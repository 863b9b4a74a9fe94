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

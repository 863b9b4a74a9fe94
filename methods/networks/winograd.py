"""Winograd's minimal filtering (Lavin and Gray, CVPR 2016), for wide convolutions on a CPU.

A 3×3 convolution of 6×6 patches becomes 36 matrix products, with a quarter of the multiplications
of PyTorch's direct convolution.
"""

from typing import cast

import torch
from torch import Tensor, nn
from torch.backends.cpu import get_cpu_capability
from torch.nn import functional

KERNEL, PATCH = 3, 6
STEP = PATCH - KERNEL + 1
# Where polynomials are evaluated, besides infinity. These keep float32's rounding errors small.
POINTS = (0, 0.625, -0.625, 1.5, -1.5)
# Patches transformed at a time: enough for efficient products, few enough to stay in the cache.
BATCH = 256


def _evaluation(terms: int) -> Tensor:
    """The matrix that evaluates a polynomial in two variables at every pair of points."""
    finite = torch.tensor(POINTS, dtype=torch.float64)[:, None] ** torch.arange(terms)
    matrix = torch.cat([finite, torch.eye(terms)[-1:]])
    return torch.kron(matrix, matrix)


class Winograd(nn.Module):
    """The same function as `conv`, a 3×3 layer with a zero padding of 1, for one image."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv = conv
        self.bias = cast(Tensor, conv.bias)
        taps = conv.weight.permute(2, 3, 1, 0).flatten(0, 1).double()
        self.kernels = nn.Buffer(torch.tensordot(_evaluation(KERNEL), taps, 1))
        self.spread = nn.Buffer(_evaluation(PATCH).inverse().T.contiguous())
        self.gather = nn.Buffer(_evaluation(STEP).T.contiguous())

    def forward(self, x: Tensor) -> Tensor:
        if not x.is_cpu:
            return self.conv(x)
        x = functional.pad(x, (1, 1, 1, 1))
        image, overlap = x[0].permute(1, 2, 0), KERNEL - 1
        result = x.new_empty(1, len(image) - overlap, x.shape[3] - overlap, self.conv.out_channels)
        rows = STEP * max(1, BATCH * STEP // x.shape[3])
        for top in range(0, result.shape[1], rows):
            strip = result[0, top : top + rows]
            filtered = self._filter(image[top : top + rows + overlap])
            torch.add(filtered[: len(strip), : strip.shape[1]], self.bias, out=strip)
        return result.permute(0, 3, 1, 2)

    def _filter(self, image: Tensor) -> Tensor:
        """H×W×C in and out, the output grown to a whole number of patches."""
        below, right = ((PATCH - length) % STEP for length in image.shape[:2])
        if below or right:
            image = functional.pad(image, (0, 0, 0, right, 0, below))
        patches = image.unfold(0, PATCH, STEP).unfold(1, PATCH, STEP).permute(0, 1, 3, 4, 2)
        rows, columns = patches.shape[:2]
        values = _each(self.spread, patches.reshape(rows * columns, PATCH**2, -1))
        products = torch.bmm(values.transpose(0, 1), self.kernels).transpose(0, 1)
        blocks = _each(self.gather, products).view(rows, columns, STEP, STEP, -1)
        return blocks.transpose(1, 2).reshape(rows * STEP, columns * STEP, -1)


def _each(matrix: Tensor, patches: Tensor) -> Tensor:
    return torch.bmm(matrix.expand(len(patches), -1, -1), patches)


def fastest(conv: nn.Conv2d) -> nn.Module:
    """`conv`, in Winograd's form where that repays the transforms.

    It does so for wide layers on a processor with AVX2. With AVX-512, PyTorch's own is quicker.
    """
    wide = conv.in_channels >= 64 and conv.out_channels >= 128
    return Winograd(conv) if wide and get_cpu_capability() == "AVX2" else conv

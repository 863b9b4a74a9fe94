"""Winograd's minimal filtering (Lavin and Gray, CVPR 2016), for wide convolutions on a CPU.

A convolution of 6×6 patches becomes 36 matrix products, with a quarter of the multiplications
for a 3×3 kernel and about a third for a 5×5 one. PyTorch's own CPU convolution is direct.
"""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

PATCH = 6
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
    """The same function as `conv`, which has a stride of 1 and takes one image at a time."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv = conv
        self.bias = cast(Tensor, conv.bias)
        self.size = conv.kernel_size[0]
        self.step = PATCH - self.size + 1
        taps = conv.weight.permute(2, 3, 1, 0).flatten(0, 1).double()
        self.kernels = nn.Buffer(torch.tensordot(_evaluation(self.size), taps, 1))
        self.spread = nn.Buffer(_evaluation(PATCH).inverse().T.contiguous())
        self.gather = nn.Buffer(_evaluation(self.step).T.contiguous())

    def forward(self, x: Tensor) -> Tensor:
        if not x.is_cpu:
            return self.conv(x)
        if margin := int(self.conv.padding[0]):
            x = functional.pad(
                x, (margin,) * 4, self.conv.padding_mode.replace("zeros", "constant")
            )
        image, overlap = x[0].permute(1, 2, 0), self.size - 1
        result = x.new_empty(1, len(image) - overlap, x.shape[3] - overlap, self.conv.out_channels)
        rows = self.step * max(1, BATCH * self.step // x.shape[3])
        for top in range(0, result.shape[1], rows):
            strip = result[0, top : top + rows]
            filtered = self._filter(image[top : top + rows + overlap])
            torch.add(filtered[: len(strip), : strip.shape[1]], self.bias, out=strip)
        return result.permute(0, 3, 1, 2)

    def _filter(self, image: Tensor) -> Tensor:
        """H×W×C in and out, the output grown to a whole number of patches."""
        step = self.step
        below, right = ((PATCH - length) % step for length in image.shape[:2])
        if below or right:
            image = functional.pad(image, (0, 0, 0, right, 0, below))
        patches = image.unfold(0, PATCH, step).unfold(1, PATCH, step).permute(0, 1, 3, 4, 2)
        rows, columns = patches.shape[:2]
        values = _each(self.spread, patches.reshape(rows * columns, PATCH**2, -1))
        products = torch.bmm(values.transpose(0, 1), self.kernels).transpose(0, 1)
        blocks = _each(self.gather, products).view(rows, columns, step, step, -1)
        return blocks.transpose(1, 2).reshape(rows * step, columns * step, -1)


def _each(matrix: Tensor, patches: Tensor) -> Tensor:
    return torch.bmm(matrix.expand(len(patches), -1, -1), patches)


def fastest(conv: nn.Conv2d) -> nn.Module:
    """`conv`, in Winograd's form if it is wide enough to repay the transforms."""
    return Winograd(conv) if min(conv.in_channels, conv.out_channels) >= 128 else conv

"""Winograd's minimal filtering (Lavin and Gray, CVPR 2016), for wide convolutions on a CPU.

Each 6×6 patch is transformed, so that the convolution becomes 36 products of matrices, and the
result is transformed back. A 3×3 layer then needs a quarter of the multiplications.
"""

import numpy as np
import torch
from numpy import uint64
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_count, thread_map

PATCH = 6
# Where polynomials are evaluated, besides infinity. These keep float32's rounding errors small.
POINTS = (0, 0.625, -0.625, 1.5, -1.5)
# Patches transformed at a time: enough for efficient products, few enough to stay in the cache.
BATCH = 600
# From this many inputs × outputs on, the products save more than the transforms cost.
WIDE = 64 * 128


def fastest(conv: nn.Conv2d) -> nn.Module:
    """`conv`, in Winograd's form where that is quicker."""
    plain = conv.stride == conv.dilation == (1, 1) and conv.groups == 1
    fits = conv.kernel_size in ((3, 3), (5, 5)) and not isinstance(conv.padding, str)
    return (
        Winograd(conv) if plain and fits and conv.in_channels * conv.out_channels >= WIDE else conv
    )


class Winograd(nn.Module):
    """The same function as `conv`, in float32 and without gradients."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv, size = conv, conv.kernel_size[0]
        self.step = PATCH - size + 1
        self.spread = np.ascontiguousarray(_evaluation(PATCH).inverse().T, np.float32)
        self.gather = np.ascontiguousarray(_evaluation(self.step).T, np.float32)
        points, weight = _evaluation(size), conv.weight.detach().double()
        kernels = torch.einsum("iy,jx,ocyx->ijoc", points, points, weight)
        self.kernels = kernels.reshape(-1, conv.in_channels, 1, 1).float().contiguous()
        self.biases = None
        if conv.bias is not None:  # spread so that gathering gives it to every pixel
            shares = _evaluation(self.step).T.pinverse().sum(1)
            self.biases = torch.kron(shares.kron(shares), conv.bias.detach().double()).float()

    def forward(self, x: Tensor) -> Tensor:
        conv = self.conv
        if not x.is_cpu or min(x.shape[2:]) < PATCH:
            return conv(x)
        if any(conv.padding):
            down, across = map(int, conv.padding)
            mode = "constant" if conv.padding_mode == "zeros" else conv.padding_mode
            x = functional.pad(x, (across, across, down, down), mode)
        images = x.permute(0, 2, 3, 1).contiguous().numpy()
        rows, columns = (length - PATCH + self.step for length in images.shape[1:3])
        results = x.new_empty(len(images), rows, columns, conv.out_channels)
        # The last patch of a row or column is moved back to fit.
        tops, lefts = (np.arange(0, n, self.step).clip(max=n - self.step) for n in (rows, columns))
        corners = np.stack(np.meshgrid(range(len(images)), tops, lefts, indexing="ij"), -1)
        corners = corners.reshape(-1, 3)
        for batch in np.array_split(corners, -(-len(corners) // BATCH)):
            self._filter(images, batch, results.numpy())
        return results.permute(0, 3, 1, 2)

    def _filter(self, images: np.ndarray, corners: np.ndarray, results: np.ndarray) -> None:
        count = len(corners)
        apart = np.outer(range(count), (1, 0, 0))  # each patch as an image of its own
        values = torch.empty(count, PATCH, PATCH, images.shape[3], dtype=torch.float32)
        _transform(self.spread, images, corners, values.numpy(), apart)
        # The products as a grouped 1×1 convolution. The dilation changes nothing, but makes PyTorch
        # choose oneDNN, which can be twice as quick as its BLAS.
        row = values.view(1, 1, count, -1).permute(0, 3, 1, 2)
        products = functional.conv2d(row, self.kernels, self.biases, dilation=2, groups=PATCH**2)
        patches = products.permute(0, 2, 3, 1).contiguous().view(count, PATCH, PATCH, -1)
        _transform(self.gather, patches.numpy(), apart, results, corners)


def _evaluation(terms: int) -> Tensor:
    """The matrix that evaluates a polynomial at each point."""
    finite = torch.tensor(POINTS, dtype=torch.float64)[:, None] ** torch.arange(terms)
    return torch.cat([finite, torch.eye(terms)[-1:]])


def _transform(
    matrix: np.ndarray,
    source: np.ndarray,
    reads: np.ndarray,
    target: np.ndarray,
    writes: np.ndarray,
) -> None:
    """matrix · patch · matrixᵀ in each channel, from N×H×W×C to N×H×W×C.

    `reads` and `writes` hold the image, row and column of each patch's first pixel.
    """

    def transform_part(part: slice) -> None:
        # PyTorch aligns its memory for vector instructions, and NumPy does not.
        down = torch.empty(PATCH * source.shape[3], dtype=torch.float32).numpy()
        _transform_patches(matrix, *_flat(source, reads[part]), *_flat(target, writes[part]), down)

    length = -(-len(reads) // thread_count())
    thread_map(transform_part, [slice(n, n + length) for n in range(0, len(reads), length)])


def _flat(images: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """The values, where each patch starts among them, and the length of a row."""
    _, height, width, channels = images.shape
    return images.ravel(), corners @ (height * width, width, 1) * channels, width * channels


@kernel
def _transform_patches(
    matrix: np.ndarray,
    source: np.ndarray,
    reads: np.ndarray,
    source_row: int,
    target: np.ndarray,
    writes: np.ndarray,
    target_row: int,
    down: np.ndarray,
) -> None:
    channels = len(down) // PATCH
    for patch in range(len(reads)):
        for i in range(len(matrix)):
            _weigh(matrix[i], source, reads[patch], source_row, down, 0, len(down))
            for j in range(len(matrix)):
                start = writes[patch] + i * target_row + j * channels
                _weigh(matrix[j], down, 0, channels, target, start, channels)


@kernel(inline=True)
def _weigh(
    weights: np.ndarray,
    source: np.ndarray,
    first: int,
    stride: int,
    target: np.ndarray,
    start: int,
    length: int,
) -> None:
    """The weighted sum of six stretches of `source`. Unsigned indices let the loop vectorise."""
    w = weights[0], weights[1], weights[2], weights[3], weights[4], weights[5]
    for j in range(length):
        total = w[0] * source[uint64(first + j)]
        for k in range(1, PATCH):
            total += w[k] * source[uint64(first + k * stride + j)]
        target[uint64(start + j)] = total

"""The encoders for inference on a CPU, where PyTorch's layers of 2 to 16 channels are slow.

A block's three 1×1 convolutions add up to one matrix product over a stack of planes: its input,
the three chained maps, the gradients and a plane of ones for the bias. Kernels fill the stack.
"""

from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics._support.jit import kernel
from fusionmetrics.methods.networks.grpafusion.network import (
    SCALES,
    SLOPE,
    GradientResidualBlock,
    GRPAFusion,
)

Block = GradientResidualBlock


def encode(network: GRPAFusion, infrared: Tensor, visible: Tensor) -> Tensor:
    """`network.encode(infrared, visible)` for one pair."""
    height, width = infrared.shape[2:]
    features = infrared.new_empty(height * width, network.channels)
    encoders = network.infrared, network.visible
    for encoder, image, half in zip(
        encoders, (infrared, visible), features.chunk(2, 1), strict=True
    ):
        _encode_one(encoder, image[0, 0], half)
    return features.relu_().view(1, height, width, -1).permute(0, 3, 1, 2)


def _encode_one(encoder: nn.Sequential, image: Tensor, out: Tensor) -> None:
    """Fill `out`, pixels × channels, with the features before their last ReLU."""
    entry, _, first, second = cast(tuple[nn.Conv2d, nn.Module, Block, Block], encoder)
    first_mix, second_mix = _mix(first), _mix(second)
    first_stack = image.new_empty(first_mix.shape[1], *image.shape)
    second_stack = image.new_empty(second_mix.shape[1], *image.shape)

    lifted = torch.mul(entry.weight[..., 0], image, out=first_stack[: entry.out_channels])
    functional.leaky_relu_(lifted.add_(entry.get_parameter("bias")[:, None, None]), SLOPE)
    between = second_stack[: len(first_mix)].flatten(1)
    torch.mm(first_mix, _filled(first_stack, first), out=between).relu_()
    torch.mm(_filled(second_stack, second).T, second_mix.T, out=out)


def _mix(block: Block) -> Tensor:
    """The block's outputs × the planes of its stack."""
    structure, coarse = block.structure.weight.flatten(1), block.coarse.weight.flatten(1).clone()
    group = coarse.shape[1] // SCALES
    coarse[:, :group] += structure[:, :group]  # the first group passes unchanged
    layers = [block.structure, block.coarse, *filter(None, [block.fine])]
    bias = torch.stack([layer.get_parameter("bias") for layer in layers]).sum(dim=0)
    fine = [layer.weight.flatten(1) for layer in layers[2:]]
    return torch.cat([coarse, structure[:, group:], *fine, bias[:, None]], dim=1)


def _filled(stack: Tensor, block: Block) -> Tensor:
    """Complete a stack that holds the block's input, and return it as planes × pixels."""
    channels = block.coarse.in_channels
    planes = stack.numpy()
    groups = planes[: 2 * channels - channels // SCALES].reshape(
        2 * SCALES - 1, -1, *planes.shape[1:]
    )
    for index, layer in enumerate(block.scales):
        source = groups[1] if index == 0 else groups[index + 1] + groups[SCALES + index - 1]
        weights, bias = (
            layer.get_parameter(name).detach().contiguous().numpy() for name in ("weight", "bias")
        )
        _convolve(source, weights, bias, groups[SCALES + index])
    if block.fine is not None:
        _sobel(planes[:channels], planes[-1 - channels : -1])
    planes[-1] = 1
    return stack.flatten(1)


@kernel(inline=True)
def _roll(rows: NDArray, plane: NDArray, y: int) -> None:
    """Put row `y` of `plane`, padded with zeros, in its place in a ring of three rows."""
    row = rows[y % 3, 1:]
    if 0 <= y < len(plane):
        source = plane[y]
        for x in range(len(source)):
            row[x] = source[x]
    else:
        row[:] = 0


@kernel(fastmath=True)
def _convolve(planes: NDArray, weights: NDArray, bias: NDArray, out: NDArray) -> None:
    """A 3×3 convolution with zero padding, then the leaky ReLU."""
    channels, height, width = planes.shape
    rings = np.zeros((channels, 3, width + 2), np.float32)
    for y in range(-1, height):
        for i in range(channels):
            _roll(rings[i], planes[i], y + 1)
        for o in range(channels if y >= 0 else 0):
            total = out[o, y]
            total[:] = bias[o]
            for i in range(channels):
                up, here, down = rings[i, (y - 1) % 3], rings[i, y % 3], rings[i, (y + 1) % 3]
                w = weights[o, i]
                a, b, c = w[0, 0], w[0, 1], w[0, 2]
                d, e, f = w[1, 0], w[1, 1], w[1, 2]
                g, h, k = w[2, 0], w[2, 1], w[2, 2]
                for x in range(width):
                    total[x] += (
                        (a * up[x] + b * up[x + 1] + c * up[x + 2])
                        + (d * here[x] + e * here[x + 1] + f * here[x + 2])
                        + (g * down[x] + h * down[x + 1] + k * down[x + 2])
                    )
            for x in range(width):
                total[x] = max(total[x], np.float32(SLOPE) * total[x])


@kernel(fastmath=True)
def _sobel(planes: NDArray, out: NDArray) -> None:
    channels, height, width = planes.shape
    two = np.float32(2)
    for i in range(channels):
        ring = np.zeros((3, width + 2), np.float32)
        _roll(ring, planes[i], 0)
        for y in range(height):
            _roll(ring, planes[i], y + 1)
            up, here, down, row = ring[(y - 1) % 3], ring[y % 3], ring[(y + 1) % 3], out[i, y]
            for x in range(width):
                falling, rising = up[x] - down[x + 2], down[x] - up[x + 2]
                across = falling + rising + two * (here[x] - here[x + 2])
                row[x] = abs(across) + abs(falling - rising + two * (up[x + 1] - down[x + 1]))

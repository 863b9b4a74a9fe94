from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import leaky, side_by_side, squash

WIDTH = 32
SLOPE = 0.01
TILE = 256
BAND = 1024  # rows swept sideways at a time: a longer column leaves the cache

# The axis that each direction travels along, and whether it starts at the far end.
DIRECTIONS = {"up": (2, True), "right": (3, False), "down": (2, False), "left": (3, True)}


class SweepAndConvolve(nn.Module):
    """h ← max(0, gain·h + bias + x) in four directions, then `conv` of the four side by side.

    The convolution is summed direction by direction, so only one swept map exists at a time.
    """

    def __init__(self, checkpoint: Checkpoint, prefix: str, conv: nn.Module) -> None:
        super().__init__()
        names = [f"{prefix}.{direction}_weight" for direction in DIRECTIONS]
        self.gains = nn.ParameterList(
            checkpoint.parameter(f"{name}.weight", WIDTH, 1, 1, 1) for name in names
        )
        self.biases = nn.ParameterList(
            checkpoint.parameter(f"{name}.bias", WIDTH) for name in names
        )
        self.conv = conv

    def forward(self, x: Tensor) -> Tensor:
        total, swept = torch.empty_like(x), torch.empty_like(x)
        total.copy_(self.conv.get_parameter("bias").view(WIDTH, 1, 1))
        kernels = self.conv.get_parameter("weight").split(WIDTH, dim=1)
        for kernel, gain, bias, (axis, backwards) in zip(
            kernels, self.gains, self.biases, DIRECTIONS.values(), strict=True
        ):
            for band in swept.copy_(x).split(BAND if axis == 3 else x.shape[2], dim=2):
                _sweep(
                    band.unbind(axis)[:: -1 if backwards else 1],
                    gain.view(WIDTH, 1),
                    bias.view(WIDTH, 1),
                )
            for tile in tiling.overlapping_tiles(x.shape, TILE, 1):
                total[tile.core] += functional.conv2d(swept[tile.outer], kernel, padding=1)[
                    tile.inner
                ]
        return total


def _sweep(lines: Sequence[Tensor], gain: Tensor, bias: Tensor) -> None:
    lines[0].relu_()
    for previous, line in pairwise(lines):
        line.add_(bias).addcmul_(gain, previous).relu_()


class SuperFusion(nn.Module):
    """Infrared and visible on 0..1 in, one image out. Every pixel depends on the whole pair."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()

        def conv(name: str, inputs: int, outputs: int) -> nn.Module:
            return checkpoint.fill(nn.Conv2d(inputs, outputs, 3, padding=1), f"{name}.model.0")

        def chain(name: str, *widths: int) -> nn.Sequential:
            steps = enumerate(pairwise(widths))
            return leaky([conv(f"{name}.{i}", *step) for i, step in steps], SLOPE)

        self.infrared = chain("encoder_ir", 1, 8, 16, 16, WIDTH)
        self.visible = chain("encoder_vi", 1, 8, 16, 16, WIDTH)
        self.enter = conv("SAM.conv_in", 2 * WIDTH, WIDTH)
        self.first = SweepAndConvolve(checkpoint, "SAM.irnn1", conv("SAM.conv2", 4 * WIDTH, WIDTH))
        self.second = SweepAndConvolve(checkpoint, "SAM.irnn2", conv("SAM.conv3", 4 * WIDTH, WIDTH))
        # The authors' program skips the sigmoid meant to end this, so the mask is unbounded.
        self.mask = nn.Sequential(nn.LeakyReLU(SLOPE), conv("SAM.conv_out", WIDTH, WIDTH))
        self.decoder = chain("decoder", WIDTH, 16, 16, 8).append(conv("decoder.3", 8, 1))

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        a = tiling.tiled(self.infrared, infrared, reach=4, side=TILE)
        b = tiling.tiled(self.visible, visible, reach=4, side=TILE)
        x = tiling.tiled(lambda *both: self.enter(side_by_side(*both)), a, b, reach=1, side=TILE)
        x = self.first(x)
        return tiling.tiled(self._decode, a, b, self.second(x), reach=5, side=TILE)

    def _decode(self, a: Tensor, b: Tensor, attention: Tensor) -> Tensor:
        return squash(self.decoder(torch.lerp(b, a, self.mask(attention))))


def build(weights: Path) -> SuperFusion:
    return SuperFusion(read_pytorch("SuperFusion", weights, entry="FN"))

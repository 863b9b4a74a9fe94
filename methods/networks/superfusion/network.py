from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn

from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import leaky, side_by_side, squash

WIDTH = 32
SLOPE = 0.01

# The axis that each direction travels along, and whether it starts at the far end.
DIRECTIONS = {"up": (2, True), "right": (3, False), "down": (2, False), "left": (3, True)}


class Sweep(nn.Module):
    """h ← max(0, gain·h + bias + x) along rows and columns, in four directions."""

    def __init__(self, checkpoint: Checkpoint, prefix: str) -> None:
        super().__init__()
        names = [f"{prefix}.{direction}_weight" for direction in DIRECTIONS]
        self.gains = nn.ParameterList(
            checkpoint.parameter(f"{name}.weight", WIDTH, 1, 1, 1) for name in names
        )
        self.biases = nn.ParameterList(
            checkpoint.parameter(f"{name}.bias", WIDTH) for name in names
        )

    def forward(self, x: Tensor) -> Tensor:
        swept = side_by_side(x, x, x, x)
        for part, gain, bias, (axis, backwards) in zip(
            swept.split(WIDTH, dim=1), self.gains, self.biases, DIRECTIONS.values(), strict=True
        ):
            gain, bias = gain.view(WIDTH, 1), bias.view(WIDTH, 1)
            lines = part.unbind(axis)[:: -1 if backwards else 1]
            lines[0].relu_()
            for previous, line in pairwise(lines):
                line.add_(bias).addcmul_(gain, previous).relu_()
        return swept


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
        # The authors' program skips the sigmoid meant to end this, so the mask is unbounded.
        self.mask = nn.Sequential(
            conv("SAM.conv_in", 2 * WIDTH, WIDTH),
            Sweep(checkpoint, "SAM.irnn1"),
            conv("SAM.conv2", 4 * WIDTH, WIDTH),
            Sweep(checkpoint, "SAM.irnn2"),
            leaky([conv("SAM.conv3", 4 * WIDTH, WIDTH)], SLOPE),
            conv("SAM.conv_out", WIDTH, WIDTH),
        )
        self.decoder = chain("decoder", WIDTH, 16, 16, 8).append(conv("decoder.3", 8, 1))

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        a, b = self.infrared(infrared), self.visible(visible)
        return squash(self.decoder(torch.lerp(b, a, self.mask(side_by_side(a, b)))))


def build(weights: Path) -> SuperFusion:
    return SuperFusion(read_pytorch("SuperFusion", weights, entry="FN"))

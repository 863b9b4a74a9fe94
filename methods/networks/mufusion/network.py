from collections import Counter
from itertools import product
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import side_by_side

# The authors' tiles. They are part of the method: other tiles give another image.
PATCH, STEP = 128, 124

# Inputs, outputs and stride of each layer.
LAYERS = {
    "conv1": (2, 32, 1),
    "conv2": (32, 32, 1),
    "conv3": (64, 64, 2),
    "conv4": (64, 64, 1),
    "conv5": (128, 64, 1),
    "conv6": (192, 64, 1),
    "conv66": (64, 64, 1),
    "conv55": (128, 64, 1),
    "conv44": (128, 64, 1),
    "conv33": (128, 64, 1),
    "conv22": (96, 32, 1),
    "conv11": (64, 1, 1),
}


class MUFusion(nn.Module):
    """Two images on 0..1 in, one out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.convs = nn.ModuleDict()
        for name, (inputs, outputs, stride) in LAYERS.items():
            conv = nn.Conv2d(inputs, outputs, 3, stride, padding=1, padding_mode="reflect")
            self.convs[name] = checkpoint.fill(conv, f"{name}.1")

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        total, covers = torch.zeros_like(a), torch.zeros_like(a)
        for (top, left), times in Counter(product(*map(_starts, a.shape[2:]))).items():
            patch = (..., slice(top, top + PATCH), slice(left, left + PATCH))
            total[patch] += times * self._fuse(a[patch], b[patch])
            covers[patch] += times
        return total / covers

    def _fuse(self, a: Tensor, b: Tensor) -> Tensor:
        def layer(name: str, *maps: Tensor) -> Tensor:
            return self.convs[name](side_by_side(*maps) if maps[1:] else maps[0]).relu_()

        e1 = layer("conv1", a, b)
        e2 = layer("conv2", e1)
        e3 = layer("conv3", e1, e2)
        e4 = layer("conv4", e3)
        e5 = layer("conv5", e3, e4)
        e6 = layer("conv6", e3, e4, e5)
        d6 = layer("conv66", e6)
        d5 = layer("conv55", e5, d6)
        d4 = layer("conv44", e4, d5)
        d3 = layer("conv33", e3, d4)
        d2 = layer("conv22", e2, functional.interpolate(d3, scale_factor=2, mode="bicubic"))
        return self.convs["conv11"](side_by_side(e1, d2)).tanh()


def _starts(length: int) -> list[int]:
    """The last tile ends at the border. Where it repeats the one before, it counts twice."""
    return [*range(0, length - PATCH + 1, STEP), length - PATCH]


def build(weights: Path) -> MUFusion:
    return MUFusion(read_pytorch("MUFusion", weights))

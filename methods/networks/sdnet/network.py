import math
from pathlib import Path

import torch
from torch import Tensor, nn

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_tensorflow
from fusionmetrics.methods.networks.layers import leaky, squash

REACH = 5
TILE = tiling.side_for(channels=128)

# The kernel's side, inputs and outputs of each layer of a branch.
BRANCH = [(5, 1, 16), (3, 16, 16), (3, 32, 16), (3, 48, 16)]
# After these layers, the file holds the decomposition network, which serves only in training.
FILE_SIZE = 268_364


class Branch(nn.Module):
    """One source in, the maps of its four densely connected layers out."""

    def __init__(self, checkpoint: Checkpoint, tag: str) -> None:
        super().__init__()
        convs = (
            checkpoint.fill(nn.Conv2d(inputs, outputs, side, padding=side // 2), f"layer{n}_{tag}")
            for n, (side, inputs, outputs) in enumerate(BRANCH, 1)
        )
        self.layers = nn.ModuleList(leaky([conv], 0.2) for conv in convs)

    def forward(self, image: Tensor) -> list[Tensor]:
        maps: list[Tensor] = []
        for layer in self.layers:
            maps.append(layer(torch.cat(maps, dim=1) if maps else image))
        return maps


class SDNet(nn.Module):
    """Two images on 0..1 in, one out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.first, self.second = Branch(checkpoint, "ir"), Branch(checkpoint, "vi")
        self.squeeze = checkpoint.fill(nn.Conv2d(128, 1, 1), "layer5_fuse")

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return tiling.tiled(self._fuse, 2 * a - 1, 2 * b - 1, reach=REACH, side=TILE)

    def _fuse(self, a: Tensor, b: Tensor) -> Tensor:
        pairs = zip(self.first(a), self.second(b), strict=True)
        return squash(self.squeeze(torch.cat([each for pair in pairs for each in pair], dim=1)))


def build(weights: Path) -> SDNet:
    shapes = {
        f"layer{n}_{tag}": (side, side, inputs, outputs)
        for n, (side, inputs, outputs) in enumerate(BRANCH, 1)
        for tag in ("ir", "vi")
    }
    layers, offset = {}, 0
    for name, shape in (shapes | {"layer5_fuse": (1, 1, 128, 1)}).items():
        layers[name] = offset, shape
        offset += 4 * (shape[-1] + math.prod(shape))
    return SDNet(read_tensorflow("SDNet", weights, FILE_SIZE, layers))

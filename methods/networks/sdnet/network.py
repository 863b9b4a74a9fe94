import math
from functools import reduce
from pathlib import Path

import torch
from torch import Tensor, nn

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_tensorflow
from fusionmetrics.methods.networks.layers import leaky, squash

REACH = 5
TILE = tiling.side_for(channels=288)  # all its maps together, joined ones included

# The kernel's side, inputs and outputs of each layer of a branch.
BRANCH = [(5, 1, 16), (3, 16, 16), (3, 32, 16), (3, 48, 16)]
# After these layers, the file holds the decomposition network, which serves only in training.
FILE_SIZE = 268_364


class Branch(nn.Module):
    """One source in. Out comes its share of the last layer, which weighs all the dense maps."""

    def __init__(self, checkpoint: Checkpoint, tag: str, shares: Tensor) -> None:
        super().__init__()
        convs = (
            checkpoint.fill(nn.Conv2d(inputs, outputs, side, padding=side // 2), f"layer{n}_{tag}")
            for n, (side, inputs, outputs) in enumerate(BRANCH, 1)
        )
        self.layers = nn.ModuleList(leaky([conv], 0.2) for conv in convs)
        self.shares = nn.Parameter(shares)

    def forward(self, image: Tensor) -> Tensor:
        first, second, *rest = self.layers
        maps = [x := first(image), second(x)]
        for layer in rest:
            maps.append(layer(torch.cat(maps, dim=1)))
        weighed = (x.movedim(1, -1) @ share for x, share in zip(maps, self.shares, strict=True))
        return reduce(Tensor.add_, weighed)[:, None]


class SDNet(nn.Module):
    """Two images on 0..1 in, one out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        # The last layer takes the two branches' maps in turns. Joining them would take longer.
        shares = checkpoint.parameter("layer5_fuse.weight", 1, 128, 1, 1).view(4, 2, 16)
        self.first = Branch(checkpoint, "ir", shares[:, 0])
        self.second = Branch(checkpoint, "vi", shares[:, 1])
        self.bias = checkpoint.parameter("layer5_fuse.bias", 1)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return tiling.tiled(self._fuse, 2 * a - 1, 2 * b - 1, reach=REACH, side=TILE)

    def _fuse(self, a: Tensor, b: Tensor) -> Tensor:
        return squash(self.first(a) + self.second(b) + self.bias)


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

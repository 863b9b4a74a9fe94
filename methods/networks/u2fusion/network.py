import math
from pathlib import Path

import torch
from torch import Tensor, nn

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_tensorflow
from fusionmetrics.methods.networks.layers import leaky, side_by_side, squash

REACH = 10
TILE = tiling.side_for(channels=264)

# Inputs and outputs of each layer, in the order of the checkpoint.
LAYERS = {
    "conv1_1": (2, 44),
    **{f"dense_block_conv{i}": (44 * i, 44) for i in range(1, 6)},
    "conv2_1": (264, 128),
    "conv2_2": (128, 64),
    "conv2_3": (64, 32),
    "conv2_4": (32, 1),
}


class U2Fusion(nn.Module):
    """Two images on 0..1 in, one out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        convs = [
            checkpoint.fill(nn.Conv2d(*widths, 3, padding=1, padding_mode="reflect"), name)
            for name, widths in LAYERS.items()
        ]
        self.first = leaky(convs[:1], 0.2)
        self.dense = nn.ModuleList(leaky([conv], 0.2) for conv in convs[1:6])
        self.decoder = leaky(convs[6:-1], 0.2).append(convs[-1])

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        return tiling.tiled(self._fuse, first, second, reach=REACH, side=TILE)

    def _fuse(self, first: Tensor, second: Tensor) -> Tensor:
        features = self.first(side_by_side(first, second))
        for layer in self.dense:
            features = torch.cat([layer(features), features], dim=1)
        return squash(self.decoder(features))


def build(weights: Path) -> U2Fusion:
    layers, offset = {}, 0
    for name, (inputs, outputs) in LAYERS.items():
        shape = (3, 3, inputs, outputs)
        layers[name] = offset, shape
        offset += 4 * (outputs + math.prod(shape))
    return U2Fusion(read_tensorflow("U2Fusion", weights, offset, layers))

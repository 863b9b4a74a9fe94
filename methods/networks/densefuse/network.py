from pathlib import Path

import torch
from torch import Tensor, nn

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch

REACH = 8
TILE = tiling.side_for(channels=64)


class DenseFuse(nn.Module):
    """Two images on 0..255 in, one out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()

        def layer(name: str, inputs: int, outputs: int) -> nn.Module:
            conv = nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode="reflect")
            return nn.Sequential(checkpoint.fill(conv, f"{name}.conv2d"), nn.ReLU(inplace=True))

        self.first = layer("conv1", 1, 16)
        self.dense = nn.ModuleList(
            layer(f"DB1.denseblock.{i}.dense_conv", 16 * (i + 1), 16) for i in range(3)
        )
        self.decoder = nn.Sequential(
            layer("conv2", 64, 64),
            layer("conv3", 64, 32),
            layer("conv4", 32, 16),
            layer("conv5", 16, 1),
        )

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return tiling.tiled(self._fuse, a, b, reach=REACH, side=TILE)

    def _fuse(self, a: Tensor, b: Tensor) -> Tensor:
        return self.decoder(self._encode(a).add_(self._encode(b)).div_(2))

    def _encode(self, image: Tensor) -> Tensor:
        features = self.first(image)
        for layer in self.dense:
            features = torch.cat([features, layer(features)], dim=1)
        return features


def build(weights: Path) -> DenseFuse:
    return DenseFuse(read_pytorch("DenseFuse", weights))

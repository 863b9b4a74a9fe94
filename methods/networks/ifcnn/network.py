from collections.abc import Sequence
from functools import partial, reduce
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from fusionmetrics.methods.networks import runtime, tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch

REACH = 5
TILE = tiling.side_for(channels=64)

IMAGENET_MEANS = (0.485, 0.456, 0.406)
IMAGENET_DEVIATIONS = (0.229, 0.224, 0.225)


def _conv(inputs: int, side: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, 64, side, padding=side // 2, padding_mode="replicate", bias=False)


class IFCNN(nn.Module):
    """Any number of RGB images on 0..255 in, one out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.extract = nn.Sequential(
            checkpoint.fill(_conv(3, 7), "conv1"),
            checkpoint.fill_normalised(_conv(64, 3), "conv2.conv", "conv2.bn"),
            nn.ReLU(inplace=True),
        )
        self.reconstruct = nn.Sequential(
            checkpoint.fill_normalised(_conv(64, 3), "conv3.conv", "conv3.bn"),
            nn.ReLU(inplace=True),
            checkpoint.fill(nn.Conv2d(64, 3, 1), "conv4"),
        )

    def forward(self, *sources: Tensor, rule: str, normalise: bool) -> Tensor:
        fuse = partial(self._fuse, rule=rule, normalise=normalise)
        return tiling.tiled(fuse, *sources, reach=REACH, side=TILE)

    def _fuse(self, *sources: Tensor, rule: str, normalise: bool) -> Tensor:
        like = next(self.parameters())
        mean = like.new_tensor(IMAGENET_MEANS if normalise else [0]).view(-1, 1, 1)
        deviation = like.new_tensor(IMAGENET_DEVIATIONS if normalise else [1]).view(-1, 1, 1)
        # One source at a time, so that a tall stack needs no more memory here than a pair.
        features = (
            self.extract((each.to(like.device) / 255 - mean) / deviation) for each in sources
        )
        merged = reduce(Tensor.clamp_min_ if rule == "max" else Tensor.add_, features)
        if rule == "mean":
            merged /= len(sources)
        return 255 * (self.reconstruct(merged) * deviation + mean)


def build(weights: Path) -> IFCNN:
    return IFCNN(read_pytorch("IFCNN", weights))


def fuse_stack(
    weights: Path, sources: Sequence[np.ndarray], rule: str, normalise: bool
) -> np.ndarray:
    """H×W×3 arrays in and out. The sources are not copied, and reach a GPU tile by tile."""
    network = runtime.load(build, weights)
    with runtime.inference():
        images = (torch.as_tensor(each, dtype=torch.float32, device="cpu") for each in sources)
        fused = network(
            *(image[None].permute(0, 3, 1, 2) for image in images), rule=rule, normalise=normalise
        )
        return np.dstack([runtime.to_array(channel) for channel in fused.split(1, dim=1)])

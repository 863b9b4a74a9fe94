import warnings
from pathlib import Path
from typing import cast

import scipy.io
import torch
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.errors import InputWarning
from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import (
    Checkpoint,
    convolution,
    read_pytorch,
    wrong_file,
)

# VGG-19 up to conv4_1, stage by stage: MatConvNet's name, torchvision's index, inputs, outputs.
STAGES = [
    [("conv1_1", 0, 3, 64), ("conv1_2", 2, 64, 64)],
    [("conv2_1", 5, 64, 128), ("conv2_2", 7, 128, 128)],
    [("conv3_1", 10, 128, 256), *((f"conv3_{i}", 8 + 2 * i, 256, 256) for i in (2, 3, 4))],
    [("conv4_1", 19, 256, 512)],
]
STRIDES = (1, 2, 4, 8)
TORCHVISION_DEVIATIONS = (0.229, 0.224, 0.225)

# Both in pixels of the coarsest stage.
REACH = 4
TILE = 96


class DetailFusion(nn.Module):
    """Two detail layers in, the fused detail out."""

    def __init__(self, checkpoint: Checkpoint, colour_gains: Tensor) -> None:
        super().__init__()
        self.stages = [
            nn.ModuleList(
                checkpoint.fill(nn.Conv2d(inputs, outputs, 3, padding=1), f"features.{i}")
                for _, i, inputs, outputs in stage
            )
            for stage in STAGES
        ]
        self.convs = nn.ModuleList(self.stages)
        # The three colour channels would hold the same image, so their kernels are added.
        first = cast(nn.Conv2d, self.stages[0][0])
        first.weight = nn.Parameter((first.weight * colour_gains.view(3, 1, 1)).sum(1, True))

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        height, width = a.shape[2:]
        fused = torch.full_like(a, -torch.inf)
        for stride, in_a, in_b in zip(STRIDES, self._activity(a), self._activity(b), strict=True):
            share = (in_a / (in_a + in_b)).nan_to_num_(0.5)
            share = share.repeat_interleave(stride, 2).repeat_interleave(stride, 3)
            fused = fused.maximum(torch.lerp(b, a, share[..., :height, :width]))
        return fused

    def _activity(self, detail: Tensor) -> list[Tensor]:
        """For each stage, the 3×3 mean of the summed magnitudes of its first convolution."""
        maps = [torch.empty_like(detail[..., ::stride, ::stride]) for stride in STRIDES]
        for tile in tiling.overlapping_tiles(maps[-1].shape, TILE, REACH):
            x = detail[_finer(tile.outer, 1)]
            for stride, whole, (first, *rest) in zip(STRIDES, maps, self.stages, strict=True):
                # The paper names the ReLU's output, but the authors' program reads its input.
                x = first(functional.max_pool2d(x, 2, ceil_mode=True) if stride > 1 else x)
                magnitude = x.abs().sum(1, keepdim=True)
                whole[_finer(tile.core, stride)] = magnitude[_finer(tile.inner, stride)]
                x = x.relu_()
                for conv in rest:
                    x = conv(x).relu_()
        return [functional.avg_pool2d(functional.pad(m, (1, 1, 1, 1)), 3, 1) for m in maps]


def _finer(region: tuple, stride: int) -> tuple:
    """A region of the coarsest stage, in the pixels of the stage with this stride."""
    factor = STRIDES[-1] // stride
    return (..., *(slice(factor * span.start, factor * span.stop) for span in region[1:]))


def build(weights: Path) -> DetailFusion:
    if weights.suffix.lower() == ".mat":
        return DetailFusion(_read_matconvnet(weights), torch.ones(3))
    # One input unit of the authors' VGG is a grey level; one of torchvision's is 255 deviations.
    gains = 1 / (255 * torch.tensor(TORCHVISION_DEVIATIONS))
    network = DetailFusion(read_pytorch("VGG-19", weights), gains)
    warnings.warn(
        "DLF is running on substitute weights: torchvision's VGG-19 was trained apart from the "
        "MatConvNet one that the authors use, so the results are not theirs.",
        InputWarning,
        stacklevel=2,
    )
    return network


def _read_matconvnet(path: Path) -> Checkpoint:
    tensors: dict[str, Tensor] = {}
    try:
        layers = scipy.io.loadmat(path, variable_names=["layers"], simplify_cells=True)["layers"]
        named = {layer["name"]: layer for layer in layers}
        for name, index, *_ in (layer for stage in STAGES for layer in stage):
            tensors |= convolution(f"features.{index}", *named[name]["weights"])
    except Exception as error:  # A foreign file can fail the reader in almost any way.
        raise wrong_file("VGG-19", path, "it does not hold MatConvNet's layers") from error
    return Checkpoint("VGG-19", path, tensors)

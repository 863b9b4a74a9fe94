"""A very small fusion network, to stand for yours."""

from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

from fusionmetrics.methods import register


class Net(nn.Module):
    """It weighs the sources at each pixel. A second branch, if there is one, adds detail."""

    def __init__(self, detail: bool = True) -> None:
        super().__init__()
        self.share = _branch()
        self.detail = _branch() if detail else None

    def forward(self, infrared: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
        both = torch.cat([infrared, visible], dim=1) - 0.5
        share = torch.sigmoid(self.share(both))
        fused = share * infrared + (1 - share) * visible
        return fused if self.detail is None else fused + self.detail(both)


@register(tensors=True)
def fuse(infrared: torch.Tensor, visible: torch.Tensor, weights: Path) -> torch.Tensor:
    return _trained(weights).to(infrared.device)(infrared, visible).clamp(0, 1)


@cache
def _trained(weights: Path) -> Net:
    state = load_file(weights)
    net = Net(detail="detail.0.weight" in state)
    net.load_state_dict(state)
    return net.eval()


def _branch() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(2, 12, 3, padding=1, padding_mode="replicate"),
        nn.ReLU(),
        nn.Conv2d(12, 1, 3, padding=1, padding_mode="replicate"),
    )

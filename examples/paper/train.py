"""Train the network with and without its detail branch, with three seeds each.

It learns from random patterns, so it has seen none of the pairs that it is scored on.
"""

from pathlib import Path

import torch
from net import Net
from safetensors.torch import save_file
from torch.nn import functional

STEPS = 400
BATCH, SIDE = 8, 32


def pattern() -> torch.Tensor:
    """Smooth shading, a few sharp edges and some grain."""

    def noise(side: int, mode: str) -> torch.Tensor:
        return functional.interpolate(torch.rand(BATCH, 1, side, side), SIDE, mode=mode)

    grain = 0.1 * torch.rand(BATCH, 1, 1, 1) * noise(SIDE, "nearest")
    return 0.5 * noise(2, "bilinear") + 0.4 * noise(3, "nearest") + grain


def loss(infrared: torch.Tensor, visible: torch.Tensor, fused: torch.Tensor) -> torch.Tensor:
    """Keep the brighter value and the stronger edge."""
    total = functional.l1_loss(fused, torch.maximum(infrared, visible))
    for axis in (2, 3):
        a, b, f = (image.diff(dim=axis) for image in (infrared, visible, fused))
        total = total + 10 * functional.l1_loss(f, torch.where(a.abs() > b.abs(), a, b))
    return total


def train(detail: bool, seed: int) -> Net:
    torch.manual_seed(seed)
    net = Net(detail)
    optimiser = torch.optim.Adam(net.parameters(), lr=0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        infrared, visible = pattern(), pattern()
        optimiser.zero_grad()
        loss(infrared, visible, net(infrared, visible)).backward()
        optimiser.step()
        schedule.step()
    return net


if __name__ == "__main__":
    folder = Path(__file__).with_name("weights")
    folder.mkdir(exist_ok=True)
    for name, detail in (("full", True), ("no-detail", False)):
        for seed in (1, 2, 3):
            save_file(train(detail, seed).state_dict(), folder / f"{name}-{seed}.safetensors")

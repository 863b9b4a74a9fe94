"""Print the manual's table of how much training on Qabf raises a network's Qabf.

One small network is trained with each loss on RoadScene's training pairs. The ordinary metrics then
score its 8-bit results on the test pairs. Each figure is a mean over the seeds.
"""

import numpy as np
import torch
from torch import Tensor, nn

import fusionmetrics as fm
from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.differentiable import FusionLoss
from fusionmetrics.images import grey

SEEDS, STEPS, BATCH, SIDE = range(3), 600, 8, 48
METRICS = ["qabf", "ssim", "vif", "mi", "scd", "en", "qcv"]
# The weights of the usual loss and of 1 − Qabf.
LOSSES = {"usual": (1, 0), "usual + Qabf": (1, 1), "Qabf alone": (0, 1)}


def read(split: str) -> list[Tensor]:
    """Each pair as 2×H×W on 0..1."""
    pairs = open_dataset("roadscene", split).pairs
    return [torch.tensor(np.stack([grey(s.read().pixels) for s in p.sources])) / 255 for p in pairs]


def usual_loss(ir: Tensor, vis: Tensor, fused: Tensor) -> Tensor:
    """Follow the brighter source's level, and the steeper source's slope."""
    loss = (fused - ir.maximum(vis)).abs().mean()
    for axis in (2, 3):
        of_ir, of_vis, of_fused = (x.diff(dim=axis).abs() for x in (ir, vis, fused))
        loss = loss + 5 * (of_fused - of_ir.maximum(of_vis)).abs().mean()
    return loss


def train(pairs: list[Tensor], usual_weight: float, qabf_weight: float, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = nn.Sequential(
        *(nn.Conv2d(2, 16, 3, padding=1), nn.LeakyReLU()),
        *(nn.Conv2d(16, 16, 3, padding=1), nn.LeakyReLU()),
        *(nn.Conv2d(16, 1, 3, padding=1), nn.Sigmoid()),
    )
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=STEPS)
    qabf_loss = FusionLoss({"qabf": qabf_weight}, data_range=1.0)

    def patch(pair: Tensor) -> Tensor:
        top, left = (random.integers(length - SIDE) for length in pair.shape[1:])
        return pair[:, top : top + SIDE, left : left + SIDE]

    for _ in range(STEPS):
        patches = torch.stack([patch(pairs[i]) for i in random.integers(len(pairs), size=BATCH)])
        (ir, vis), fused = patches.split(1, dim=1), network(patches)
        optimiser.zero_grad()
        (usual_weight * usual_loss(ir, vis, fused) + qabf_loss(ir, vis, fused=fused)).backward()
        optimiser.step()
        schedule.step()
    return network.requires_grad_(False)


def score(network: nn.Module, pairs: list[Tensor]) -> list[float]:
    results = [(255 * network(pair)).round().byte() for pair in pairs]
    ir, vis = ([pair[source] for pair in pairs] for source in (0, 1))
    return list(fm.score(ir, vis, fused=results, metrics=METRICS, data_range=1.0).mean().values())


if __name__ == "__main__":
    training, test = read("train"), read("test")
    for loss, weights in LOSSES.items():
        scores = np.array([score(train(training, *weights, seed), test) for seed in SEEDS])
        print(loss)
        for name, values in zip(METRICS, scores.T, strict=True):
            print(f"  {name:5}{values.mean():9.3f}  ({values.min():.3f} to {values.max():.3f})")

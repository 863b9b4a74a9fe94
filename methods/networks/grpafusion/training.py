"""How GRPAFusion is trained: its recipes, batches and validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.grpafusion.inference import in_tiles
from fusionmetrics.methods.networks.grpafusion.loss import content_target, fusion_loss
from fusionmetrics.methods.networks.grpafusion.network import GRPAFusion
from fusionmetrics.methods.training.data import TrainingData, read_pairs
from fusionmetrics.methods.training.recipes import TrainingRecipe

DIMMED_SHARE = 0.25  # of the relit crops: both sources are darkened, at times to black


@dataclass(frozen=True, kw_only=True)
class GRPAFusionRecipe(TrainingRecipe[GRPAFusion]):
    """Pairs are resized to `side`, or else cut to it at random, flipped, and relit or made flat.

    Each pair is a 2×H×W array on 0..255, infrared first.
    """

    network = method = "grpafusion"
    variants: ClassVar[dict[str, dict[str, Any]]] = {
        "full": {},
        "no-gradient-residual": {"gradient_residual": False},
        "no-psa": {"psa": False},
        "global-average": {"content": "global-average"},
    }

    channels: int
    side: int
    resize: bool = False
    relit_share: float = 0.0
    flat_share: float = 0.0
    gradient_residual: bool = True
    psa: bool = True
    content: Literal["level-map", "global-average"] = "level-map"

    def read(self, data: TrainingData) -> tuple[list[NDArray], list[NDArray]]:
        return (
            read_pairs(data.training, self.side, self.resize),
            read_pairs(data.validation, self.side, self.resize),
        )

    def new_network(self) -> GRPAFusion:
        return GRPAFusion(self.channels, self.gradient_residual, self.psa)

    def optimiser(self, network: GRPAFusion) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), self.rate, fused=True)

    def fall(self, step: int, steps: int) -> float:
        """Held, then linear over the last 40%: runs of different lengths begin alike."""
        return min(1.0, (steps - step) / (0.4 * steps))

    def loss(self, network: GRPAFusion, images: Sequence[NDArray], step: int) -> Tensor:
        infrared, visible = _tensors(self.batch_at(images, step), network)
        return fusion_loss(network(infrared, visible), infrared, visible, self.content)

    def batch_at(self, pairs: Sequence[NDArray], step: int) -> NDArray:
        """2×N×side×side on 0..1."""
        random = np.random.default_rng([self.seed, 1, step])
        samples = []
        for position in range(step * self.batch, (step + 1) * self.batch):
            epoch, place = divmod(position, len(pairs))
            order = np.random.default_rng([self.seed, 0, epoch]).permutation(len(pairs))
            pair = pairs[order[place]]
            samples.append(pair / 255 if self.resize else _augmented_crop(pair, self, random))
        return np.stack(samples, axis=1)

    def validate(self, network: GRPAFusion, images: Sequence[NDArray]) -> dict[str, float]:
        """Mean loss over whole images, of the network and of the content target as the output."""
        losses = []
        for pair in images:
            a, b = _tensors(pair / 255, network)
            outputs = in_tiles(network, a, b), content_target(a, b, self.content)
            losses.append([fusion_loss(y, a, b, self.content).item() for y in outputs])
        loss, target_loss = np.mean(losses, axis=0).tolist()
        return {"validation loss": loss, "content target's loss": target_loss}


PRESETS = {
    "shipped": GRPAFusionRecipe(
        channels=64,
        side=48,
        batch=2,
        rate=2e-3,
        clip=1.0,
        steps=102_000,
        relit_share=0.5,
        flat_share=0.04,
    ),
    "paper": GRPAFusionRecipe(
        channels=128, side=256, resize=True, batch=4, rate=1e-4, epochs=4, decay=False
    ),
}


def _tensors(sources: NDArray, network: GRPAFusion) -> list[Tensor]:
    device = next(network.parameters()).device
    return [runtime.to_tensor(source, device) for source in sources]


def _augmented_crop(
    pair: NDArray, recipe: GRPAFusionRecipe, random: np.random.Generator
) -> NDArray:
    top, left = random.integers(np.array(pair.shape[1:]) - recipe.side + 1)
    down, across = random.choice([-1, 1], size=2)
    crop = pair[:, top : top + recipe.side, left : left + recipe.side][:, ::down, ::across] / 255
    if random.random() < recipe.flat_share:
        return _flat(crop.shape, random)
    return _relit(crop, random) if random.random() < recipe.relit_share else crop


def _flat(shape: tuple[int, ...], random: np.random.Generator) -> NDArray:
    """One level for each source, at times black or white. Without it, even areas get a ripple."""
    levels = random.uniform(-0.15, 1.15, (random.integers(1, 3), 1, 1))
    return np.broadcast_to(levels.clip(0, 1), shape)


def _relit(crop: NDArray, random: np.random.Generator) -> NDArray:
    """Another exposure for each source. Without it, road scenes teach that black is dark grey."""
    each = (2, 1, 1)
    gamma = 2 ** random.uniform(-0.5, 0.75, each)
    gain, offset = random.uniform(0.4, 1.4, each), random.uniform(-0.25, 0.05, each)
    crop = (gain * crop**gamma + offset).clip(0, 1)
    if random.random() < DIMMED_SHARE:
        crop *= max(0, random.uniform(-0.1, 0.6))
    return crop

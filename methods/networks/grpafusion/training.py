"""GRPAFusion's batches, loss and validation."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.grpafusion.inference import in_tiles
from fusionmetrics.methods.networks.grpafusion.loss import content_target, fusion_loss
from fusionmetrics.methods.networks.grpafusion.network import GRPAFusion
from fusionmetrics.methods.training.recipes import GRPAFusionRecipe

DIMMED_SHARE = 0.25  # of the relit crops: both sources are darkened, at times to black


class GRPAFusionTask:
    """Each pair is a 2×H×W array on 0..255, infrared first."""

    def __init__(
        self,
        recipe: GRPAFusionRecipe,
        training: Sequence[NDArray],
        validation: Sequence[NDArray],
        device: torch.device,
    ) -> None:
        self.recipe, self.training, self.validation = recipe, training, validation
        self.device = device
        network = GRPAFusion(recipe.channels, recipe.gradient_residual, recipe.psa)
        self.network = runtime.place(network, device)
        self.optimiser = torch.optim.Adam(self.network.parameters(), recipe.rate, fused=True)

    def loss(self, step: int) -> Tensor:
        infrared, visible = (runtime.to_tensor(x, self.device) for x in self.batch(step))
        return fusion_loss(self.network(infrared, visible), infrared, visible, self.recipe.content)

    def batch(self, step: int) -> NDArray:
        """2×N×side×side on 0..1. It depends on the seed and step alone, so resuming is exact."""
        recipe, count = self.recipe, len(self.training)
        random = np.random.default_rng([recipe.seed, 1, step])
        samples = []
        for position in range(step * recipe.batch, (step + 1) * recipe.batch):
            epoch, place = divmod(position, count)
            order = np.random.default_rng([recipe.seed, 0, epoch]).permutation(count)
            pair = self.training[order[place]]
            samples.append(pair / 255 if recipe.resize else _augmented_crop(pair, recipe, random))
        return np.stack(samples, axis=1)

    def validate(self) -> dict[str, float]:
        """Mean loss over whole images, of the network and of the content target as the output."""
        losses, content = [], self.recipe.content
        for pair in self.validation:
            a, b = (runtime.to_tensor(source / 255, self.device) for source in pair)
            outputs = in_tiles(self.network, a, b), content_target(a, b, content)
            losses.append([fusion_loss(y, a, b, content).item() for y in outputs])
        loss, target_loss = np.mean(losses, axis=0).tolist()
        return {"validation loss": loss, "content target's loss": target_loss}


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

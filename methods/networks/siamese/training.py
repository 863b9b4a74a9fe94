"""The Siamese network's patch pairs, loss and validation.

A pair is the same 16×16 place in a photograph and in a blurred copy of it.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.errors import InputError
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.siamese.network import PATCH, Siamese
from fusionmetrics.methods.training.recipes import SiameseRecipe

BLUR_SIGMA, BLUR_RADIUS, MOST_BLURS = 2, 3, 5
LEAST_VARIANCE = 25  # on 0..255: a flatter patch looks the same when blurred
MOST_DRAWS = 10_000
VALIDATION_PLACES = 512


class SiameseTask:
    """Each photograph is an H×W array on 0..255."""

    def __init__(
        self,
        recipe: SiameseRecipe,
        training: Sequence[NDArray],
        validation: Sequence[NDArray],
        device: torch.device,
    ) -> None:
        self.recipe, self.training, self.device = recipe, training, device
        self.held_out = draw_patches(validation, VALIDATION_PLACES, np.random.default_rng(0))
        self.network = runtime.place(_initialised(Siamese()), device)
        self.optimiser = torch.optim.SGD(
            self.network.parameters(),
            recipe.rate,
            recipe.momentum,
            weight_decay=recipe.weight_decay,
        )

    def loss(self, step: int) -> Tensor:
        random = np.random.default_rng([self.recipe.seed, 1, step])
        patches = draw_patches(self.training, -(-self.recipe.batch // 2), random)
        return functional.cross_entropy(*classify(self.network, patches))

    def validate(self) -> dict[str, float]:
        outputs, classes = classify(self.network, self.held_out)
        return {
            "validation loss": functional.cross_entropy(outputs, classes).item(),
            "accuracy": (outputs.argmax(dim=1) == classes).float().mean().item(),
        }


def draw_patches(
    photographs: Sequence[NDArray], count: int, random: np.random.Generator
) -> NDArray:
    """2×count×16×16 on 0..1: sharp patches, then their blurred twins."""
    return np.stack([_draw_pair(photographs, random) for _ in range(count)], axis=1)


def classify(network: Siamese, patches: NDArray) -> tuple[Tensor, Tensor]:
    """The outputs and the true classes of each pair in both orders, which share their features."""
    device = network.output.weight.device
    sharp, blurred = (network.branch(runtime.to_tensor(x, device)) for x in patches)
    stacked = torch.cat([torch.cat([blurred, sharp], dim=1), torch.cat([sharp, blurred], dim=1)])
    classes = torch.arange(2, device=device).repeat_interleave(len(sharp))
    return functional.linear(stacked.flatten(1), network.output.weight.flatten(1)), classes


def _draw_pair(photographs: Sequence[NDArray], random: np.random.Generator) -> NDArray:
    for _ in range(MOST_DRAWS):
        photograph = photographs[int(random.integers(len(photographs)))]
        top, left = random.integers(np.array(photograph.shape) - PATCH + 1)
        sharp = photograph[top : top + PATCH, left : left + PATCH]
        if sharp.var() >= LEAST_VARIANCE:
            times = int(random.integers(MOST_BLURS)) + 1
            pair = np.stack([sharp, _blurred(photograph, top, left, times)])
            return np.rot90(pair, int(random.integers(4)), axes=(1, 2)) / 255
    raise InputError(
        "The images are almost flat, so blur does not show. Train on sharp photographs."
    )


def _blurred(photograph: NDArray, top: int, left: int, times: int) -> NDArray:
    reach = BLUR_RADIUS * times
    y, x = min(top, reach), min(left, reach)
    area = photograph[top - y : top + PATCH + reach, left - x : left + PATCH + reach].astype(float)
    for _ in range(times):
        area = ndimage.gaussian_filter(area, BLUR_SIGMA, radius=BLUR_RADIUS)
    return area[y : y + PATCH, x : x + PATCH].round()


@torch.no_grad()
def _initialised(network: Siamese) -> Siamese:
    for layer in (network.first, network.second, network.third):
        nn.init.kaiming_normal_(layer.weight)
        layer.get_parameter("bias").zero_()
    # Brightness dwarfs texture in a patch. Kernels that sum to zero start blind to it.
    network.first.weight -= network.first.weight.mean(dim=(2, 3), keepdim=True)
    network.output.weight.zero_()
    return network

"""How the Siamese network is trained: its recipe, patch pairs and validation.

A pair is the same 16×16 place in a photograph and in a blurred copy of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.errors import InputError
from fusionmetrics.images import grey, load_image
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.siamese.network import PATCH, Siamese
from fusionmetrics.methods.training.data import SourcePair, TrainingData, read_pairs
from fusionmetrics.methods.training.recipes import TrainingRecipe

BLUR_SIGMA, BLUR_RADIUS, MOST_BLURS = 2, 3, 5
LEAST_VARIANCE = 25  # on 0..255: a flatter patch looks the same when blurred
MOST_DRAWS = 10_000
VALIDATION_PLACES = 512

# The photographs inside scikit-image's wheel, by file. Drawings and blurred shots are left out.
TRAINING_PHOTOGRAPHS = (
    "astronaut.png", "brick.png", "coffee.png", "grass.png", "hubble_deep_field.jpg", "ihc.png",
    "moon.png", "motorcycle_left.png", "page.png", "text.png",
)  # fmt: skip
VALIDATION_PHOTOGRAPHS = ("camera.png", "chelsea.png", "coins.png", "gravel.png", "rocket.jpg")


@dataclass(frozen=True, kw_only=True)
class SiameseRecipe(TrainingRecipe[Siamese]):
    """The defaults are the CT/MRI paper's settings for SGD. It states no rate and no length.

    Each photograph is an H×W array on 0..255.
    """

    network = "siamese"
    method = "lsist-cnn"

    batch: int = 128
    momentum: float = 0.9
    weight_decay: float = 1e-5

    def read(self, data: TrainingData) -> tuple[list[NDArray], list[NDArray]]:
        return (
            read_photographs(TRAINING_PHOTOGRAPHS) + _second_sources(data.training),
            read_photographs(VALIDATION_PHOTOGRAPHS) + _second_sources(data.validation),
        )

    @torch.no_grad()
    def new_network(self) -> Siamese:
        network = Siamese()
        for layer in (network.first, network.second, network.third):
            nn.init.kaiming_normal_(layer.weight)
            layer.get_parameter("bias").zero_()
        # Brightness dwarfs texture in a patch. Kernels that sum to zero start blind to it.
        network.first.weight -= network.first.weight.mean(dim=(2, 3), keepdim=True)
        network.output.weight.zero_()
        return network

    def optimiser(self, network: Siamese) -> torch.optim.Optimizer:
        return torch.optim.SGD(
            network.parameters(), self.rate, self.momentum, weight_decay=self.weight_decay
        )

    def loss(self, network: Siamese, images: Sequence[NDArray], step: int) -> Tensor:
        random = np.random.default_rng([self.seed, 1, step])
        patches = draw_patches(images, -(-self.batch // 2), random)
        return functional.cross_entropy(*classify(network, patches))

    def validate(self, network: Siamese, images: Sequence[NDArray]) -> dict[str, float]:
        patches = draw_patches(images, VALIDATION_PLACES, np.random.default_rng(0))
        outputs, classes = classify(network, patches)
        return {
            "validation loss": functional.cross_entropy(outputs, classes).item(),
            "accuracy": (outputs.argmax(dim=1) == classes).float().mean().item(),
        }


PRESETS = {"shipped": SiameseRecipe(rate=0.02, clip=1.0, steps=1000)}


def read_photographs(names: Sequence[str]) -> list[NDArray]:
    return [grey(load_image(Path(str(files("skimage.data") / name))).pixels) for name in names]


def _second_sources(pairs: Sequence[SourcePair]) -> list[NDArray]:
    return [pair[1] for pair in read_pairs(pairs, PATCH, resize=False)]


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

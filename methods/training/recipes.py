"""What a recipe is, and how a method's recipe is found.

A network is trainable if its folder has a `training.py` with `PRESETS`, its recipes by name.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Generic

import torch
from numpy.typing import NDArray
from torch import Tensor

from fusionmetrics._support.names import look_up
from fusionmetrics.errors import InputError
from fusionmetrics.methods import networks
from fusionmetrics.methods.networks.runtime import Network
from fusionmetrics.methods.training.data import TrainingData

LONGEST_RISE = 500  # steps


@dataclass(frozen=True, kw_only=True)
class TrainingRecipe(ABC, Generic[Network]):
    """How one network is trained. The fields are every setting that shapes the weights.

    The length is `steps`, or else `epochs` passes over the training images.
    """

    network: ClassVar[str]  # its name in a weight file
    method: ClassVar[str]  # the fusion method that takes the weights
    variants: ClassVar[dict[str, dict[str, Any]]] = {}  # the fields that each ablation changes

    batch: int
    rate: float
    steps: int | None = None
    epochs: int = 0
    decay: bool = True
    clip: float | None = None  # the largest norm of a gradient
    seed: int = 0

    def __post_init__(self) -> None:
        length = self.epochs if self.steps is None else self.steps
        for name, value in {"batch": self.batch, "rate": self.rate, "length": length}.items():
            if not 0 < value < math.inf:
                raise InputError(f"The training {name} is {value}. Give a number above 0.")
        if not 0 <= self.seed < 2**63:
            raise InputError(f"The seed is {self.seed}. Give a whole number from 0 to 2^63 − 1.")

    @abstractmethod
    def read(self, data: TrainingData) -> tuple[list[NDArray], list[NDArray]]:
        """The images to learn from and those held out, as `loss` and `validate` take them."""

    @abstractmethod
    def new_network(self) -> Network:
        """The network with its first weights."""

    @abstractmethod
    def optimiser(self, network: Network) -> torch.optim.Optimizer: ...

    @abstractmethod
    def loss(self, network: Network, images: Sequence[NDArray], step: int) -> Tensor:
        """The loss on one batch, chosen by the seed and step alone so that resuming is exact."""

    @abstractmethod
    def validate(self, network: Network, images: Sequence[NDArray]) -> dict[str, float]:
        """Scores by name, among them "validation loss"."""

    def rate_at(self, step: int, steps: int) -> float:
        """Constant, or with `decay` a short linear rise and then a fall to 0."""
        if not self.decay:
            return self.rate
        rise = min(1.0, (step + 1) / min(0.02 * steps, LONGEST_RISE))
        return self.rate * rise * self.fall(step, steps)

    def fall(self, step: int, steps: int) -> float:
        return (1 + math.cos(math.pi * step / steps)) / 2


def recipe_for(
    method: str, name: str = "shipped", variant: str | None = None, **changes: Any
) -> TrainingRecipe:
    """A method's recipe, for one of its ablations, with those `changes` that are not None."""
    recipe = look_up(name, look_up(method, _presets(), "trainable method"), f"{method} recipe")
    if variant is not None:
        if not recipe.variants:
            raise InputError(f"{method} has no variants to train. Leave out --variant.")
        changes |= look_up(variant, recipe.variants, "variant")
    return replace(recipe, **{key: value for key, value in changes.items() if value is not None})


def _presets() -> dict[str, dict[str, TrainingRecipe]]:
    """Each network's recipes, under the network's name and under its method's."""
    found = {}
    for file in sorted(Path(networks.__file__).parent.glob("*/training.py")):
        presets = import_module(f"{networks.__name__}.{file.parent.name}.training").PRESETS
        for recipe in presets.values():
            found[recipe.method] = found[recipe.network] = presets
    return found

"""How each network is trained. A recipe holds every setting that shapes the weights."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

from fusionmetrics._support.names import look_up
from fusionmetrics.errors import InputError

LONGEST_RISE = 500  # steps


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The length is `steps`, or else `epochs` passes over the training images."""

    network: ClassVar[str]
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

    def rate_at(self, step: int, steps: int) -> float:
        """Constant, or with `decay` a short linear rise and then a fall to 0."""
        if not self.decay:
            return self.rate
        rise = min(1.0, (step + 1) / min(0.02 * steps, LONGEST_RISE))
        return self.rate * rise * self.fall(step, steps)

    def fall(self, step: int, steps: int) -> float:
        return (1 + math.cos(math.pi * step / steps)) / 2


@dataclass(frozen=True, kw_only=True)
class GRPAFusionRecipe(Recipe):
    """Pairs are resized to `side`, or else cut to it at random, flipped, and relit or made flat."""

    network = "grpafusion"
    channels: int
    side: int
    resize: bool = False
    relit_share: float = 0.0
    flat_share: float = 0.0
    gradient_residual: bool = True
    psa: bool = True
    content: Literal["level-map", "global-average"] = "level-map"

    def fall(self, step: int, steps: int) -> float:
        """Held, then linear over the last 40%: runs of different lengths begin alike."""
        return min(1.0, (steps - step) / (0.4 * steps))


@dataclass(frozen=True, kw_only=True)
class SiameseRecipe(Recipe):
    """The defaults are the CT/MRI paper's settings for SGD. It states no rate and no length."""

    network = "siamese"
    batch: int = 128
    momentum: float = 0.9
    weight_decay: float = 1e-5


_SIAMESE: dict[str, Recipe] = {"shipped": SiameseRecipe(rate=0.02, clip=1.0, steps=1000)}
RECIPES: dict[str, dict[str, Recipe]] = {
    "grpafusion": {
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
    },
    "lsist-cnn": _SIAMESE,
    "siamese": _SIAMESE,
}
ABLATIONS: dict[str, dict[str, Any]] = {
    "no-gradient-residual": {"gradient_residual": False},
    "no-psa": {"psa": False},
    "global-average": {"content": "global-average"},
}


def recipe_for(
    method: str, name: str = "shipped", variant: str | None = None, **changes: Any
) -> Recipe:
    """A method's recipe, for one of its ablations, with those `changes` that are not None."""
    recipe = look_up(name, look_up(method, RECIPES, "trainable method"), f"{method} recipe")
    if variant is not None:
        if not isinstance(recipe, GRPAFusionRecipe):
            raise InputError(f"{method} has no variants to train. Leave out --variant.")
        changes |= look_up(variant, {"full": {}} | ABLATIONS, "variant")
    return replace(recipe, **{key: value for key, value in changes.items() if value is not None})

"""What a network is trained on, read into memory in the form that its task takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from fusionmetrics.errors import InputError
from fusionmetrics.images import ImageLike, grey, load_image, load_images

MEMORY_LIMIT = 8e9

Pair = tuple[ImageLike | Callable[[], ImageLike], ImageLike | Callable[[], ImageLike]]

# The photographs inside scikit-image's wheel, by file. Drawings and blurred shots are left out.
TRAINING_PHOTOGRAPHS = (
    "astronaut.png", "brick.png", "coffee.png", "grass.png", "hubble_deep_field.jpg", "ihc.png",
    "moon.png", "motorcycle_left.png", "page.png", "text.png",
)  # fmt: skip
VALIDATION_PHOTOGRAPHS = ("camera.png", "chelsea.png", "coins.png", "gravel.png", "rocket.jpg")


@dataclass(frozen=True)
class TrainingData:
    """Pairs, infrared first. A source is an array, a path, or a function that reads one.

    `name` and `split` say where the training pairs are from, so that leaderboards can flag them.
    """

    name: str
    training: Sequence[Pair]
    validation: Sequence[Pair]
    split: str = ""


def read_pairs(pairs: Sequence[Pair], side: int, resize: bool) -> list[NDArray]:
    """Each pair's luma as 2×H×W on 0..255: resized to `side`, or else at least that large."""
    stacks = []
    for pair in pairs:
        a, b = load_images({k: x() if callable(x) else x for k, x in zip("ab", pair, strict=True)})
        planes = [grey(a.pixels), grey(b.pixels)]
        if resize:
            planes = [_resized(plane, side) for plane in planes]
        if min(planes[0].shape) < side:
            raise InputError(
                f"{a.name} is too small to train on. Use at least {side}×{side} pixels."
            )
        stacks.append(np.stack(planes))
        if len(stacks) == 1 and stacks[0].nbytes * len(pairs) > MEMORY_LIMIT:
            raise InputError(
                f"{len(pairs)} pairs like {a.name} would take over {MEMORY_LIMIT / 1e9:.0f} GB of "
                "memory. Use fewer with --limit, or --recipe paper, which shrinks them."
            )
    return stacks


def photographs(names: Sequence[str]) -> list[NDArray]:
    return [grey(load_image(Path(str(files("skimage.data") / name))).pixels) for name in names]


def _resized(plane: NDArray, side: int) -> NDArray:
    return np.asarray(
        PIL.Image.fromarray(plane).resize((side, side), PIL.Image.Resampling.BILINEAR)
    )

"""What a network is trained on, read into memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from fusionmetrics.errors import InputError
from fusionmetrics.images import ImageLike, grey, load_images

MEMORY_LIMIT = 8e9

SourcePair = tuple[ImageLike | Callable[[], ImageLike], ImageLike | Callable[[], ImageLike]]


@dataclass(frozen=True)
class TrainingData:
    """Pairs, infrared first. A source is an array, a path, or a function that reads one.

    `name` and `split` say where the training pairs are from, so that leaderboards can flag them.
    """

    name: str
    training: Sequence[SourcePair]
    validation: Sequence[SourcePair]
    split: str = ""


def read_pairs(pairs: Sequence[SourcePair], side: int, resize: bool) -> list[NDArray]:
    """Each pair's luma as 2×H×W on 0..255: resized to `side`, or else at least that large."""
    stacks, held = [], 0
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
        held += stacks[-1].nbytes
        if held / len(stacks) * len(pairs) > MEMORY_LIMIT:
            raise InputError(
                f"{len(pairs)} pairs like {a.name} would take over {MEMORY_LIMIT / 1e9:.0f} GB of "
                "memory. Use fewer with --limit, or smaller images."
            )
    return stacks


def _resized(plane: NDArray, side: int) -> NDArray:
    return np.asarray(
        PIL.Image.fromarray(plane).resize((side, side), PIL.Image.Resampling.BILINEAR)
    )

"""How an image goes on beyond its edges, shown for a row `p q r`."""

from typing import Any, Literal

import numpy as np

Padding = Literal[
    "zero",  # 0 0 | p q r
    "replicate",  # p p | p q r
    "half-sample",  # q p | p q r
    "whole-sample",  # r q | p q r
    "corner-zero",  # whole-sample, but 0 in the four corners, as in Rockinger's toolbox
]

# Stands for a zero in a list of indices.
NOTHING = -1

_NUMPY_MODES: dict[str, Any] = {
    "zero": "constant",
    "replicate": "edge",
    "half-sample": "symmetric",
    "whole-sample": "reflect",
    "corner-zero": "reflect",
}


def extend(indices: np.ndarray, margin: int, padding: Padding) -> np.ndarray:
    """Pad a list of row or column numbers, so that a filter needs no padded copy of the image."""
    return np.pad(indices - NOTHING, margin, _NUMPY_MODES[padding]) + NOTHING


def pad_to_multiple(image: np.ndarray, multiple: int, padding: Padding) -> np.ndarray:
    """Pad at the bottom and right until both sides are multiples; no copy if they are already."""
    margins = [(0, -side % multiple) for side in image.shape]
    needed = any(after for _, after in margins)
    return np.pad(image, margins, _NUMPY_MODES[padding]) if needed else image

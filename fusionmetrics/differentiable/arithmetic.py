"""Steps that give 0, with a gradient of 0, where the plain ones would give NaN or infinity.

Each replaces the bad input as well as the output, since 0 × ∞ would be NaN on the way back.
"""

from torch import Tensor

PIXELS = -2, -1  # the axes of an image
SOURCES = 1  # the axis that holds the sources


def divide(top: Tensor, bottom: Tensor) -> Tensor:
    defined = bottom != 0
    return top / bottom.where(defined, 1) * defined


def power(base: Tensor, exponent: float) -> Tensor:
    positive = base > 0
    return base.where(positive, 1) ** exponent * positive


def root(square: Tensor) -> Tensor:
    return power(square, 0.5)


def floored(variance: Tensor, floor: float) -> Tensor:
    """A variance under `floor` is rounding noise, and counts as 0."""
    return variance.where(variance >= floor, 0)

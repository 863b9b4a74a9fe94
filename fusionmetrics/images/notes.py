"""What a reader of the scores should know about a result."""

from collections.abc import Sequence

import numpy as np

from fusionmetrics.images.colour import grey
from fusionmetrics.images.image import Image
from fusionmetrics.images.roles import source_role


def result_notes(
    fused: Image, sources: Sequence[Image], *, may_equal_source: bool = False
) -> list[str]:
    """Sentences that say if a result is constant or a copy of a source, and so no fusion.

    A control that returns a source on purpose gives `may_equal_source`.
    """
    if _is_constant(fused.pixels):
        if all(_is_constant(source.pixels) for source in sources):
            return []
        return ["The result is constant: one flat level, with no picture."]
    if may_equal_source:
        return []
    equal = [_is_copy(fused.pixels, source.pixels) for source in sources]
    if all(equal) or not any(equal):
        return []
    letter = source_role(equal.index(True)).upper()
    return [f"The result equals source {letter}, so nothing was fused."]


def _is_constant(pixels: np.ndarray) -> bool:
    return all((part == pixels[0, 0]).all() for part in (_middle_row(pixels), pixels))


def _is_copy(fused: np.ndarray, source: np.ndarray) -> bool:
    """Equal but for rounding to whole levels, and for the loss of colour."""

    def agree(x: np.ndarray, y: np.ndarray) -> bool:
        y = grey(y) if x.ndim == 2 else y
        return x.ndim == y.ndim and np.abs(np.subtract(x, y, dtype=np.float32)).max() <= 0.5

    return agree(_middle_row(fused), _middle_row(source)) and agree(fused, source)


def _middle_row(pixels: np.ndarray) -> np.ndarray:
    """It settles nearly every picture, at a fraction of a pass."""
    middle = len(pixels) // 2
    return pixels[middle : middle + 1]

"""Exact tests of whole images, which a glance at a few pixels settles for nearly every picture."""

import numpy as np

from fusionmetrics.images.colour import grey

_GLANCED_PIXELS = 8


def is_constant(pixels: np.ndarray) -> bool:
    (few,) = _glance(pixels).tolist()
    return few.count(few[0]) == len(few) and bool((pixels == pixels[0, 0]).all())


def is_copy(fused: np.ndarray, source: np.ndarray) -> bool:
    """Equal but for rounding to whole levels, and for the loss of colour."""
    if fused is source:
        return True
    if fused.ndim > source.ndim:
        return False
    like_fused = grey if fused.ndim == 2 else np.asarray
    # NumPy would take longer to start than Python takes to finish.
    few = _glance(fused).flat, like_fused(_glance(source)).flat
    if any(abs(float(x) - float(y)) > 0.5 for x, y in zip(*few, strict=True)):
        return False
    return bool(np.abs(np.subtract(fused, like_fused(source), dtype=np.float32)).max() <= 0.5)


def _glance(pixels: np.ndarray) -> np.ndarray:
    """Some pixels of the middle row."""
    middle = len(pixels) // 2
    return pixels[middle : middle + 1, :: pixels.shape[1] // _GLANCED_PIXELS + 1]

"""The one form in which metrics and methods receive an image."""

from dataclasses import dataclass

import numpy as np

Size = tuple[int, int]
Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Image:
    """A checked image on 0..255.

    Attributes
    ----------
    pixels
        C-contiguous H×W or H×W×3: uint8 where every value is a whole grey level, else float32.
        Grey stored as RGB is H×W. It may share memory with the caller's array: do not write to it.
    dtype
        The type that the values came in.
    range
        The values that became 0 and 255.
    name
        What messages call it.
    """

    pixels: np.ndarray
    dtype: np.dtype
    range: Range
    name: str

    @property
    def size(self) -> Size:
        """Rows and columns."""
        return self.pixels.shape[0], self.pixels.shape[1]

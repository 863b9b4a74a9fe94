"""The rule that volumes lie on one grid."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fusionmetrics.errors import InputError
from fusionmetrics.images.sizes import size_text
from fusionmetrics.images.stored import StoredImage

# Headers round their millimetres, so pixels may lie this share of a pixel apart.
TOLERANCE = 0.1
# NIfTI counts x and y the other way from DICOM.
RAS_TO_LPS = np.array([-1.0, -1.0, 1.0])
MILLIMETRES = {"meter": 1000.0, "mm": 1.0, "micron": 0.001}


def check_grids(
    path_a: Path, a: Sequence[StoredImage], path_b: Path, b: Sequence[StoredImage]
) -> None:
    if difference := _difference(a, b):
        raise InputError(
            f"{path_a} and {path_b} are on different grids: {difference}. Register and resample "
            "one onto the other first, for instance with 3D Slicer or SimpleITK."
        )


def _difference(a: Sequence[StoredImage], b: Sequence[StoredImage]) -> str | None:
    if len(a) != len(b):
        return f"they have {len(a)} and {len(b)} slices"
    for first, second in zip(a, b, strict=True):
        if first.size != second.size and len(a) > 1:
            return f"their slices' sizes are {size_text(first.size)} and {size_text(second.size)}"
        if first.grid is not None and second.grid is not None:
            spacing = np.linalg.norm(first.grid[1:], axis=1)
            reach = np.array([1, *first.size])
            # Comparisons with NaN are false, so what a file does not say is not held against it.
            drift = np.linalg.norm(first.grid - second.grid, axis=1) * reach
            apart = drift > TOLERANCE * spacing.min()
            if apart[1:].any():
                return "their pixel spacing or orientation differs"
            if apart[0]:
                return f"the positions of their slices differ by {drift[0]:.3g} mm"
    return None

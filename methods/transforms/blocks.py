"""An image as square blocks that do not overlap."""

import numpy as np

from fusionmetrics.numerics.borders import pad


def to_blocks(image: np.ndarray, size: int) -> np.ndarray:
    """Rows × columns × size × size. The last row and column are repeated to fill the blocks."""
    padded = pad(image, [(0, -side % size) for side in image.shape], "replicate")
    return padded.reshape(len(padded) // size, size, -1, size).swapaxes(1, 2)


def from_blocks(blocks: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The inverse of `to_blocks`, for an image of this shape."""
    rows, _, size, _ = blocks.shape
    return blocks.swapaxes(1, 2).reshape(rows * size, -1)[: shape[0], : shape[1]]

"""Arrays and tensors of any usual layout, as H×W or H×W×3."""

from typing import Any

import numpy as np

from fusionmetrics.errors import InputError

CHANNEL_COUNTS = (1, 3, 4)


def batch_size(x: Any) -> int | None:
    """N for a four-dimensional array or tensor, else None."""
    return x.shape[0] if getattr(x, "ndim", None) == 4 else None


def as_values(x: Any, name: str) -> np.ndarray:
    """The values of an array or tensor, channels last and without alpha; a view if possible."""
    is_tensor = hasattr(x, "detach")
    values = _from_tensor(x) if is_tensor else np.asarray(x)
    if values.dtype.kind not in "buif":
        raise InputError(
            f"{name} is no image: it is a {type(x).__name__} that holds {values.dtype}. "
            "Give an array or tensor of real numbers, a PIL image or a path."
        )
    shape = values.shape
    if values.ndim == 4 and shape[0] == 1:
        values = values[0]
    if values.ndim == 3 and _channels_first(values.shape, is_tensor):
        values = values.transpose(1, 2, 0)
    if values.ndim == 3 and values.shape[2] in CHANNEL_COUNTS:
        values = without_alpha(values)
    elif values.ndim != 2:
        raise InputError(
            f"{name} has shape {shape}, which is not one image. "
            "Give H×W, or H×W×C or C×H×W with 1, 3 or 4 channels."
        )
    if values.size == 0:
        raise InputError(f"{name} is empty: its shape is {shape}. Check how it was cropped.")
    return values


def without_alpha(values: np.ndarray) -> np.ndarray:
    if values.ndim == 2:
        return values
    return values[..., 0] if values.shape[2] < 3 else values[..., :3]


def _from_tensor(tensor: Any) -> np.ndarray:
    if tensor.is_floating_point() and tensor.element_size() < 4:
        tensor = tensor.detach().float()  # NumPy has no bfloat16
    return tensor.numpy(force=True)


def _channels_first(shape: tuple[int, ...], is_tensor: bool) -> bool:
    # Where both ends could be channels, each library's own habit decides.
    return shape[0] in CHANNEL_COUNTS and (is_tensor or shape[2] not in CHANNEL_COUNTS)

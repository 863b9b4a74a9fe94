"""Arrays and tensors of any usual layout, as H×W or H×W×3."""

import sys
from typing import Any

import numpy as np

from fusionmetrics.errors import InputError

CHANNEL_COUNTS = (1, 3, 4)


def batch_size(x: Any) -> int | None:
    """N for a four-dimensional array or tensor, else None."""
    return x.shape[0] if getattr(x, "ndim", None) == 4 else None


def is_batch(x: Any) -> bool:
    if isinstance(x, list | tuple):
        return not (x and isinstance(x[0], list | tuple))  # nested lists spell out one image
    return batch_size(x) is not None


def records_gradients(x: Any) -> bool:
    """Whether `x` is, or lists, a tensor through which this thread is recording gradients."""
    images = x if isinstance(x, list | tuple) else [x]
    tracked = any(getattr(image, "requires_grad", False) for image in images)
    return tracked and "torch" in sys.modules and sys.modules["torch"].is_grad_enabled()


def as_values(x: Any, name: str) -> np.ndarray:
    """The values of an array or tensor, channels last and without alpha; a view if possible."""
    x = _unmasked(x, name)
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
    elif values.ndim == 3 and _channels_first(shape, is_tensor) and has_fourth_image(values):
        raise InputError(
            f"{name} has shape {shape}, which may be four grey images or one with transparency. "
            "Give a batch as N×1×H×W, with x[:, None], or the colour alone, with x[:3]."
        )
    if values.ndim == 3 and _channels_first(values.shape, is_tensor):
        values = values.transpose(1, 2, 0)
    if values.ndim == 3 and values.shape[2] in CHANNEL_COUNTS:
        values = without_alpha(values)
    elif values.ndim != 2:
        raise InputError(
            f"{name} has shape {shape}, which is not one image. "
            "Give H×W, or H×W×C or C×H×W with 1, 3 or 4 channels. "
            "A batch of grey images is N×1×H×W: add that axis with x[:, None]."
        )
    if values.size == 0:
        raise InputError(f"{name} is empty: its shape is {shape}. Check how it was cropped.")
    return values


def without_alpha(values: np.ndarray) -> np.ndarray:
    if values.ndim == 2:
        return values
    return values[..., 0] if values.shape[2] < 3 else values[..., :3]


def has_fourth_image(planes: np.ndarray) -> bool:
    """Whether C×H×W values have a fourth plane that is not plainly the alpha of an opaque image."""
    return len(planes) == 4 and planes.size > 0 and not planes[3].min() >= planes.max() > 0


def _unmasked(x: Any, name: str) -> Any:
    if hasattr(x, "get_mask"):  # PyTorch's MaskedTensor marks what is kept
        hides, x = not x.get_mask().all(), x.get_data()
    else:
        hides = getattr(getattr(x, "mask", None), "any", bool)()
    if hides:
        raise InputError(
            f"{name} has masked pixels, but the metrics take in every pixel. Crop the images to "
            "the part that counts, or fill the masked pixels, for instance with x.filled(0)."
        )
    return x


def _from_tensor(tensor: Any) -> np.ndarray:
    if tensor.is_floating_point() and tensor.element_size() < 4:
        tensor = tensor.detach().float()  # NumPy has no bfloat16
    return tensor.numpy(force=True)


def _channels_first(shape: tuple[int, ...], is_tensor: bool) -> bool:
    # Where both ends could be channels, each library's own habit decides.
    return shape[0] in CHANNEL_COUNTS and (is_tensor or shape[2] not in CHANNEL_COUNTS)

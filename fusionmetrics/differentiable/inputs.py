"""From users' tensors to grey levels on 0..255, by the rules of `images/`, with gradients kept."""

import math
import warnings
from collections.abc import Mapping

import torch
from torch import Tensor

from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images import LUMA, DataRange
from fusionmetrics.images.image import Range
from fusionmetrics.images.kernels import TOLERANCE
from fusionmetrics.images.levels import EIGHT_BIT, SMALL_OVERSHOOT
from fusionmetrics.images.ranges import range_text, spread_range

# Early in training, a network may pass the range by several times its length.
_NETWORKS_OVERSHOOT = 10
_WHOLE_IMAGE = 1, 2, 3


def grey_levels(images: Mapping[str, Tensor], data_range: DataRange) -> list[Tensor]:
    """Each role's batch as N×1×H×W in float64, in which variances do not cancel to noise."""
    for role, batch in images.items():
        _check_form(role, batch)
    if len({(len(x), x.shape[2:], x.device) for x in images.values()}) > 1:
        found = ", ".join(f"{role} is {tuple(x.shape)} on {x.device}" for role, x in images.items())
        raise InputError(f"The batches must agree in length, size and device, but {found}.")
    ranges = spread_range(data_range, list(images))
    return [
        _luma(_levels(*named, given)) for named, given in zip(images.items(), ranges, strict=True)
    ]


def rounded_like(values: Tensor, images: Tensor) -> Tensor:
    """`values`, rounded where the images are 8-bit. Gradients pass as if nothing were rounded."""
    whole = (images - images.round()).abs().amax(_WHOLE_IMAGE, keepdim=True) <= TOLERANCE
    return values + (((values + 0.5).floor() - values) * whole).detach()


def _check_form(role: str, batch: Tensor) -> None:
    if not isinstance(batch, Tensor):
        raise InputError(
            f"{role} is of type {type(batch).__name__}, but a differentiable metric takes tensors. "
            "To score arrays or files, use the function of the same name in fusionmetrics."
        )
    if batch.ndim != 4 or batch.shape[1] not in (1, 3) or not batch.numel():
        raise InputError(
            f"{role} has shape {tuple(batch.shape)}. Give N×C×H×W, with at least one image, and "
            "with 1 channel for grey or 3 for RGB. One grey image x becomes x[None, None]."
        )


def _levels(role: str, batch: Tensor, given: Range | None) -> Tensor:
    used = EIGHT_BIT if batch.dtype == torch.uint8 else given
    if used is None:
        raise InputError(
            f"{role} holds {batch.dtype} values, and their range is not guessed. Give a maximum "
            "such as data_range=1.0, or low and high, such as data_range=(-1, 1)."
        )
    values = (batch.cpu() if batch.is_mps else batch).double()  # Apple's GPUs have no float64
    levels = (values - used[0]) * (255 / (used[1] - used[0]))
    if batch.dtype == torch.uint8 or batch.is_meta or _is_within(role, values.detach(), used):
        return levels
    message = (
        f"{role} has values outside {range_text(used)}. They are clipped, and get no gradient."
    )
    warnings.warn(message, InputWarning, stacklevel=2)
    return levels.clamp(*EIGHT_BIT)


def _is_within(role: str, values: Tensor, used: Range) -> bool:
    """Values that are plainly on another range are refused."""
    lowest, highest = torch.stack(values.aminmax()).tolist()
    if not math.isfinite(highest - lowest):
        raise InputError(f"{role} holds NaN or infinite values. Mend what made them.")
    span = used[1] - used[0]
    overshoot = max(used[0] - lowest, highest - used[1]) / span
    faint = span >= 100 and max(highest, -lowest) <= 1 and bool(values.frac().any())
    if faint or overshoot > (_NETWORKS_OVERSHOOT if role == "fused" else SMALL_OVERSHOOT):
        raise InputError(
            f"{role} has values from {lowest:g} to {highest:g}, which contradicts the data range "
            f"{range_text(used)}. Give the range that it is on. Where the images differ, give "
            "one for each, such as data_range=(1, 1, 255)."
        )
    return overshoot * 255 <= TOLERANCE


def _luma(levels: Tensor) -> Tensor:
    if levels.shape[1] == 1:
        return levels
    red, green, blue = levels.split(1, dim=1)
    return rounded_like(LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue, levels)

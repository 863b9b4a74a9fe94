"""Checks of what a method's function returns."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images import Image
from fusionmetrics.methods.registry import Method


def read_result(method: Method, result: Any, size: tuple[int, int], in_colour: bool) -> np.ndarray:
    """Return an array or tensor, with or without batch and channel axes, as H×W or H×W×3.

    Three equal channels are taken for grey, unless the result is meant to be `in_colour`.
    """
    if hasattr(result, "detach"):
        result = result.detach().cpu().double().numpy()
    try:
        fused = np.asarray(None if isinstance(result, tuple) else result)
    except ValueError:  # A list of unlike things.
        fused = np.asarray(None)
    if fused.dtype.kind not in "biuf" or fused.ndim == 0:
        what = f"{fused.dtype} values" if isinstance(result, np.ndarray) else type(result).__name__
        raise InputError(
            f"{method.id} returned {what}. Return one array or tensor of real numbers."
        )
    shape = fused.shape
    while fused.ndim > 3 and len(fused) == 1:
        fused = fused[0]
    if fused.shape in ((1, *size), (3, *size)) and fused.shape != (*size, 3):
        fused = np.moveaxis(fused, 0, -1)
    if fused.shape not in (size, (*size, 1), (*size, 3)):
        raise InputError(
            f"{method.id} returned an array of shape {shape} for sources of shape {size}. "
            "Return their size. If it needs sides that are multiples of a number, such as 16, "
            "give it the option pad=16."
        )
    if fused.ndim == 3 and (
        fused.shape[-1] == 1 or (not in_colour and (fused == fused[..., :1]).all())
    ):
        return fused[..., 0]
    return fused


def check_scale(method: Method, fused: np.ndarray, sources: Sequence[Image]) -> None:
    """Refuse a result that is plainly on another scale, and warn of one that will be clipped."""
    scale = method.scale
    low, high = float(fused.min()), float(fused.max())
    overshoots = low < -0.01 * scale or high > 1.01 * scale
    too_wide = overshoots and (
        max(high, -low) > 8 * scale
        or np.mean((fused < -0.05 * scale) | (fused > 1.1 * scale)) > 0.25
        or np.mean(fused < -0.25 * scale) > 0.01  # as in a bright picture on -1..1
    )
    # A black picture from visible sources, unless it is made of their own darkest levels.
    too_dark = (
        0 < high * 255 / scale < 1.5
        and max(image.pixels.max() for image in sources) > 16
        and all(abs(high * 255 / scale - image.pixels.max()) > 1e-3 for image in sources)
    )
    if too_wide or too_dark:
        raise InputError(
            f"{method.id} returned values from {low:.4g} to {high:.4g}, out of scale with the "
            f"expected range 0..{scale:g}. Rescale or clip its result, register it with "
            f"scale={255 if scale == 1 else 1}, or give it the option output=stretch."
        )
    if overshoots:
        warnings.warn(
            f"{method.id} returned values outside the range 0..{scale:g}, which were clipped.",
            InputWarning,
            stacklevel=2,
        )

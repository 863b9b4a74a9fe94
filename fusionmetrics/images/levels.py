"""From stored values to grey levels on 0..255."""

import warnings

import numpy as np

from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images.colour import drop_equal_channels
from fusionmetrics.images.image import Image, Range
from fusionmetrics.images.ranges import range_text

UNIT: Range = (0.0, 1.0)
EIGHT_BIT: Range = (0.0, 255.0)
SIXTEEN_BIT: Range = (0.0, 65535.0)
# The share of the range by which values may pass either end and still be clipped.
SMALL_OVERSHOOT = 0.25

OR_A_WINDOW = " The file names no linear window; --window CENTRE,WIDTH would do as well."


def is_eight_bit(dtype: np.dtype) -> bool:
    return dtype.kind in "bu" and dtype.itemsize == 1


def range_for(dtype: np.dtype, given: Range | None) -> Range | None:
    """The range that values of this type are on, or None if only the user can know."""
    if is_eight_bit(dtype):
        return EIGHT_BIT
    if given is None and dtype.kind == "u" and dtype.itemsize == 2:
        return SIXTEEN_BIT
    return given


def to_image(values: np.ndarray, given: Range | None, name: str) -> Image:
    """Put the values on 0..255. Whether they fill their range is for `check_filled` to judge."""
    used = range_for(values.dtype, given)
    if used is None:
        raise range_needed(name, values)
    if values.dtype == np.uint8 and given == UNIT and values.max() <= 1:
        pixels, used = _levels(values > 0, used, name), UNIT
    else:
        pixels = _levels(values, used, name)
    return Image(drop_equal_channels(pixels), values.dtype, used, name)


def whole_levels(values: np.ndarray, used: Range) -> np.ndarray | None:
    """The grey levels as uint8, if every value is a whole one."""
    from fusionmetrics.images.kernels import to_whole_levels

    whole = np.empty(values.shape, np.uint8)
    gain = 255 / (used[1] - used[0])
    return whole if to_whole_levels(_flat(values), used[0], gain, whole.ravel()) else None


def range_needed(name: str, values: np.ndarray, *, scan: bool = False) -> InputError:
    return InputError(
        f"{name} holds {values.dtype.name} values from {values.min():g} to {values.max():g}, "
        "and their range is not guessed. Give the range with --data-range (data_range= in Python): "
        f"a maximum such as 1, 255 or 4095, or low and high.{OR_A_WINDOW if scan else ''}"
    )


def _levels(values: np.ndarray, used: Range, name: str) -> np.ndarray:
    if values.dtype == bool:
        return np.ascontiguousarray(values * np.uint8(255))
    if values.dtype == np.uint8:
        return _for_kernels(values, values.dtype)
    from fusionmetrics.images.kernels import to_fractional_levels

    flat = _flat(values)
    if (whole := whole_levels(flat, used)) is not None:
        return whole.reshape(values.shape)
    low, gain = used[0], 255 / (used[1] - used[0])
    pixels = np.empty(values.shape, np.float32)
    # Float32 is twice as quick, but rounding `low` would shift a narrow range far from 0.
    exact = flat.dtype != np.float64 and low == float(np.float32(low))
    precision = np.float32 if exact else np.float64
    if to_fractional_levels(flat, precision(low), precision(gain), pixels.ravel()):
        return pixels
    _judge_overshoot(flat, used, name)
    whole = whole_levels(pixels, EIGHT_BIT)
    return pixels if whole is None else whole


def _flat(values: np.ndarray) -> np.ndarray:
    # Three types cover all, so that few kernels are compiled.
    dtype = next((t for t in (np.uint16, np.float32) if np.can_cast(values.dtype, t)), np.float64)
    return _for_kernels(values, np.dtype(dtype)).ravel()


def _for_kernels(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    # Numba would compile every kernel once more for a read-only array.
    if values.dtype == dtype and values.flags.carray:
        return values
    return np.array(values, dtype, order="C")


def _judge_overshoot(values: np.ndarray, used: Range, name: str) -> None:
    lowest, highest = float(values.min()), float(values.max())
    if not np.isfinite([lowest, highest]).all():
        count = np.count_nonzero(~np.isfinite(values))
        raise InputError(
            f"{name} holds NaN or infinite values ({count} of {values.size}). "
            "Replace them, or mend what made them."
        )
    finding = f"has values from {lowest:g} to {highest:g}"
    if max(used[0] - lowest, highest - used[1]) > SMALL_OVERSHOOT * (used[1] - used[0]):
        raise InputError(
            f"{name} {finding}, which contradicts the data range {range_text(used)}. Give the "
            "range that it is on. Where the images differ, give one for each, such as "
            "--data-range a=1,b=1,fused=65535, or data_range=(1, 1, 65535) in Python."
        )
    message = f"{name} {finding}, a little outside the range {range_text(used)}: they were clipped."
    warnings.warn(message, InputWarning, stacklevel=2)

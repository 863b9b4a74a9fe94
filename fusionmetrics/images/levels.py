"""From stored values to grey levels on 0..255: the range rules."""

import warnings

import numpy as np

from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images.colour import drop_equal_channels
from fusionmetrics.images.image import Image, Range
from fusionmetrics.images.ranges import range_text

EIGHT_BIT: Range = (0.0, 255.0)
SIXTEEN_BIT: Range = (0.0, 65535.0)
# The share of the range by which values may pass either end and still be clipped.
SMALL_OVERSHOOT = 0.25

OR_A_WINDOW = " The file names no window; --window CENTRE,WIDTH would do as well."


def is_eight_bit(dtype: np.dtype) -> bool:
    return dtype.kind in "bu" and dtype.itemsize == 1


def range_for(dtype: np.dtype, given: Range | None) -> Range | None:
    """The range that values of this type are on, or None if only the user can know."""
    if is_eight_bit(dtype):
        return EIGHT_BIT
    if given is None and dtype.kind == "u" and dtype.itemsize == 2:
        return SIXTEEN_BIT
    return given


def to_image(values: np.ndarray, given: Range | None, name: str, *, alone: bool = True) -> Image:
    """Apply the range rules. Unless `alone`, the scale was judged over a folder or volume."""
    used = range_for(values.dtype, given)
    if used is None:
        raise range_needed(name, values)
    pixels = _levels(values, used, name)
    if alone and is_faint(values, given) and not is_dark_eight_bit(pixels):
        raise too_faint(name, peak(values), given)
    return Image(drop_equal_channels(pixels), values.dtype, used, name)


def is_faint(values: np.ndarray, given: Range | None) -> bool:
    """Whether the values, not all zero, look as if they were on a smaller scale."""
    if is_eight_bit(values.dtype):
        return False
    if given is None:
        threshold = SIXTEEN_BIT[1] / 4
    else:
        smaller = [scale for scale in (1, 255) if 100 * scale <= given[1] - given[0]]
        if not smaller:
            return False
        threshold = smaller[-1] * (1 + SMALL_OVERSHOOT)
    # A few rows settle nearly every image, at a fraction of a pass.
    return peak(values[::32]) < threshold and 0 < peak(values) < threshold


def is_dark_eight_bit(pixels: np.ndarray) -> bool:
    """Whole levels, such as multiples of 257, show that faint values are on the right scale."""
    return pixels.dtype == np.uint8 and bool(pixels.any())


def peak(values: np.ndarray) -> float:
    return max(float(values.max()), -float(values.min()))


def range_needed(name: str, values: np.ndarray, *, scan: bool = False) -> InputError:
    return InputError(
        f"{name} holds {values.dtype.name} values from {values.min():g} to {values.max():g}, "
        "and their range is not guessed. Give the range with --data-range (data_range= in Python): "
        f"a maximum such as 1, 255 or 4095, or low and high.{OR_A_WINDOW if scan else ''}"
    )


def too_faint(name: str, highest: float, given: Range | None, *, scan: bool = False) -> InputError:
    if given is None:
        return InputError(
            f"{name} is 16-bit but reaches only {highest:g}, under a quarter of 65535, as data "
            "from 12- and 14-bit sensors does. Give the range with --data-range (data_range= in "
            "Python): 4095 for 12 bits, 16383 for 14, or 65535 if it really is that dark."
            + (OR_A_WINDOW if scan else "")
        )
    return _contradiction(name, f"reaches only {highest:g}", given)


def _contradiction(name: str, finding: str, given: Range) -> InputError:
    return InputError(
        f"{name} {finding}, which contradicts the data range {range_text(given)}. Give the range "
        "that it is on. Where the images differ, give one for each, such as --data-range "
        "a=1,b=1,fused=65535, or data_range=(1, 1, 65535) in Python."
    )


def _levels(values: np.ndarray, used: Range, name: str) -> np.ndarray:
    if values.dtype == bool:
        return np.ascontiguousarray(values * np.uint8(255))
    if values.dtype == np.uint8:
        return _for_kernels(values, values.dtype)
    from fusionmetrics.images.kernels import to_fractional_levels, to_whole_levels

    # Three types cover all, so that few kernels are compiled.
    dtype = next((t for t in (np.uint16, np.float32) if np.can_cast(values.dtype, t)), np.float64)
    flat = _for_kernels(values, np.dtype(dtype)).ravel()
    low, gain = used[0], 255 / (used[1] - used[0])
    whole = np.empty(values.shape, np.uint8)
    if to_whole_levels(flat, low, gain, whole.ravel()):
        return whole
    pixels = np.empty(values.shape, np.float32)
    # Float32 is twice as quick, but rounding `low` would shift a narrow range far from 0.
    precision = (
        np.float32 if dtype is not np.float64 and low == float(np.float32(low)) else np.float64
    )
    if to_fractional_levels(flat, precision(low), precision(gain), pixels.ravel()):
        return pixels
    _judge_overshoot(flat, used, name)
    return whole if to_whole_levels(pixels.ravel(), 0.0, 1.0, whole.ravel()) else pixels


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
        raise _contradiction(name, finding, used)
    message = f"{name} {finding}, a little outside the range {range_text(used)}: they were clipped."
    warnings.warn(message, InputWarning, stacklevel=2)

"""The rule that data fill their range. Those that do not would be scored as a few grey levels."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Range
from fusionmetrics.images.levels import (
    SIXTEEN_BIT,
    SMALL_OVERSHOOT,
    UNIT,
    is_eight_bit,
    range_for,
    whole_levels,
)
from fusionmetrics.images.ranges import range_text
from fusionmetrics.images.scales import Scale

# The share of the range that values must span, where it was assumed and where it was given.
SHARE_OF_ASSUMED = 1 / 4
SHARE_OF_GIVEN = 1 / 16
# The share of pixels at each end that may be dead or hot.
STRAY_SHARE = 0.01
SAMPLE_SIZE = 1000
USUAL_RANGES = (UNIT, (-1.0, 1.0), *((0.0, 2.0**bits - 1) for bits in (8, 10, 12, 14, 16)))


class Candidate(NamedTuple):
    """An image to be judged. Its values are asked for only if they are needed."""

    dtype: np.dtype
    scale: Scale
    values: Callable[[], np.ndarray]

    @property
    def is_believed(self) -> bool:
        """Whether no values could be refused."""
        if is_eight_bit(self.dtype):
            return self.scale.own or not self.scale.is_result or self.dtype.kind == "b"
        return self.scale.own and self.dtype.kind != "f"


def check_filled(name: str, images: Iterable[Candidate]) -> None:
    """Refuse a folder, volume or batch in which no image fills its range.

    The first that does vouches for the others of its type.
    """
    by_type = defaultdict(list)
    for image in images:
        if not image.is_believed:
            by_type[image.dtype].append(image)
    for alike in by_type.values():
        _check_alike(name, alike)


def _check_alike(name: str, images: list[Candidate]) -> None:
    spans, with_strays = [], []
    for image in images:
        values, scale = image.values(), image.scale
        if _fills(_sample(values), scale) or _fills(values, scale):
            return
        if _is_evidence(values, scale):
            doubted = values.dtype, scale
            spans.append(_span(values, scale))
            with_strays.append((float(values.min()), float(values.max())))
    if spans:
        raise _refusal(name, *doubted, _spanning(spans), _spanning(with_strays))


def _sample(values: np.ndarray) -> np.ndarray:
    """It settles nearly every image, at a fraction of a pass."""
    step = max(1, int((values.size / SAMPLE_SIZE) ** 0.5))
    return values[(slice(None, None, step),) * min(2, values.ndim)]


def _fills(values: np.ndarray, scale: Scale) -> bool:
    if not values.size:
        return False
    if is_eight_bit(values.dtype):
        return bool(values.max() > 1)
    low, high = float(values.min()), float(values.max())
    if not np.isfinite(high - low):
        return True  # reading them says what is wrong
    if low == high or _is_on_other_scale(low, high, values.dtype, scale):
        return False
    black, white = _used(values.dtype, scale)
    # An untrained network's result is nearly flat, and rightly scored as such.
    if scale.own or (scale.is_result and not scale.is_window and white - black <= 255):
        return True
    low, high = _span(values, scale)
    if scale.is_window:
        low, high = max(low, black), min(high, white)
    return high - low >= (white - black) * (SHARE_OF_GIVEN if scale.range else SHARE_OF_ASSUMED)


def _is_evidence(values: np.ndarray, scale: Scale) -> bool:
    """False for an image that is blank, or a dark picture of whole grey levels."""
    if not values.any():
        return False
    low, high = float(values.min()), float(values.max())
    if _may_be_grey_levels(low, high, scale):
        return True
    used = _used(values.dtype, scale)
    levels = values if is_eight_bit(values.dtype) else whole_levels(values, used)
    if levels is not None and levels.any():
        return scale.is_result and not scale.own and levels.max() == 1
    faint = not scale.range and high < SHARE_OF_ASSUMED * used[1]
    return low < high or faint or _is_on_other_scale(low, high, values.dtype, scale)


def _is_on_other_scale(low: float, high: float, dtype: np.dtype, scale: Scale) -> bool:
    black, white = _used(dtype, scale)
    peak = max(high, -low) / (1 + SMALL_OVERSHOOT)
    if peak <= 1 and white - black >= 100:
        return True
    shared = scale.range and not (scale.own or scale.is_window)
    if shared and peak <= 255 and white - black >= 4 * 255:
        return True
    return _may_be_grey_levels(low, high, scale)


def _may_be_grey_levels(low: float, high: float, scale: Scale) -> bool:
    """Whether a result seems to have been through the window that it is about to be given."""
    if not (scale.is_result and scale.window) or scale.own:
        return False
    if high > SHARE_OF_ASSUMED * SIXTEEN_BIT[1] > scale.window[1]:
        return low >= 0
    usual = _usual_range(low, high)
    return usual is not None and usual[1] <= 255 and not np.allclose(usual, scale.window)


def _usual_range(low: float, high: float) -> Range | None:
    """The narrowest that holds these values, but for a network's overshoot."""
    for black, white in USUAL_RANGES:
        slack = 0.1 * (white - black) if white <= 255 else 0
        if black - slack <= low and high <= white + slack:
            return black, white
    return None


def _span(values: np.ndarray, scale: Scale) -> Range:
    """The lowest and highest value, but for strays that would hide a narrow band."""
    black, white = _used(values.dtype, scale)
    narrow = SHARE_OF_GIVEN * (white - black)
    inner = np.sort(values[(values > black) & (values < white)])
    if inner.size and not scale.is_window:
        strays = int(STRAY_SHARE * inner.size)
        low, high = float(inner[strays]), float(inner[-1 - strays])
        # A thermal camera's band lies far above black, with dead pixels and borders outside it.
        if 0 < high - low < min(low - black, narrow):
            band = inner[(inner >= 2 * low - high) & (inner <= 2 * high - low)]
            return float(band[0]), float(band[-1])
        # Lamps in a dark scene have shades around them, and stuck pixels have none.
        if inner[-1] - black <= narrow and 2 * inner.size > values.size:
            return float(values.min()), float(inner[-1])
    return float(values.min()), float(values.max())


def _used(dtype: np.dtype, scale: Scale) -> Range:
    return scale.window or range_for(dtype, scale.range) or SIXTEEN_BIT


def _spanning(spans: list[Range]) -> Range:
    return min(low for low, _ in spans), max(high for _, high in spans)


def _refusal(name: str, dtype: np.dtype, scale: Scale, span: Range, whole: Range) -> InputError:
    low, high = span
    role, used = scale.role, _used(dtype, scale)
    if is_eight_bit(dtype):
        return InputError(
            f"{name} holds only 0 and 1, as when values on 0..1 are saved as 8-bit. Multiply them "
            f"by 255 first. If 1 is meant as white, give {_option(role, UNIT)}; if it really is "
            f"that dark, give {role}=255."
        )
    fitting = _fitting(low, high)
    values = f"{name} has values from {low:g} to {high:g}"
    if scale.is_window:
        finding = "may have been through" if _may_be_grey_levels(*span, scale) else "do not fill"
        return InputError(
            f"{values}, which {finding} the window {range_text(used)}. Give their range, "
            f"such as {_option(role, fitting)}, or their own window with "
            f"--window {role}=CENTRE,WIDTH."
        )
    if scale.range:
        cause = f"{values}, which contradicts the data range {range_text(used)}."
    elif high < SHARE_OF_ASSUMED * used[1]:
        cause = f"{name} is 16-bit but reaches only {high:g}, under a quarter of 65535."
    else:
        cause = f"{values}, which span under a quarter of the 16-bit range."
    remedy = f"Give the range that it is on, such as {_option(role, fitting)}."
    if whole != span:
        remedy += f" First clip the stray values, which reach from {whole[0]:g} to {whole[1]:g}."
    if not scale.own:
        remedy += f" If it really is that dark or flat, give {_typed(role, used)}."
    return InputError(f"{cause} {remedy}")


def _fitting(low: float, high: float) -> Range:
    """The usual range that holds these values, if they fill it; else their own."""
    black, white = _usual_range(low, high) or (low, high)
    fills = high - low >= SHARE_OF_ASSUMED * (white - black)
    return (black, white) if fills or low == high else (low, high)


def _typed(role: str, ends: Range) -> str:
    text = f"{ends[1]:g}" if ends[0] == 0 else "{:g},{:g}".format(*ends)
    return f"{role}={text}" if role else text


def _option(role: str, ends: Range) -> str:
    python = f"{ends[1]:g}" if ends[0] == 0 else "({:g}, {:g})".format(*ends)
    python = f'{{"{role}": {python}}}' if role else python
    return f"--data-range {_typed(role, ends)} (data_range={python} in Python)"

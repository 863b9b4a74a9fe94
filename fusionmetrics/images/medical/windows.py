"""Windows: the span of a scan's values that becomes black to white, with the rest clipped."""

import math
from collections.abc import Mapping, Sequence

from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Range
from fusionmetrics.images.levels import is_eight_bit
from fusionmetrics.images.ranges import by_role
from fusionmetrics.images.stored import StoredImage

Window = Sequence[float] | Mapping[str, Sequence[float] | None] | None


def window_range(centre: float, width: float) -> Range:
    """DICOM's linear window, under which centre 128 and width 256 leave 0..255 as it is."""
    return centre - width / 2, centre + width / 2 - 1


def centre_and_width(window: Range) -> tuple[float, float]:
    width = window[1] - window[0] + 1
    return window[0] + width / 2, width


def spread_window(window: Window, roles: Sequence[str]) -> list[Range | None]:
    """The values that each role's (centre, width) spans."""
    each = (
        by_role(window, roles, "window") if isinstance(window, Mapping) else [window] * len(roles)
    )
    return [None if given is None else _checked(given) for given in each]


def own_window(slices: Sequence[StoredImage], data_range: Range | None) -> Range | None:
    """One window for a volume, spanning those of its slices, unless a given range replaces it."""
    windows = [stored.window for stored in slices if stored.window]
    if not windows or (data_range and not is_eight_bit(slices[0].dtype)):
        return None
    return min(low for low, _ in windows), max(high for _, high in windows)


def _checked(given: Sequence[float]) -> Range:
    try:
        centre, width = map(float, given)
    except (TypeError, ValueError):
        centre = width = math.nan
    if not (math.isfinite(centre) and 1 < width < math.inf):
        raise InputError(
            f"The window is {given!r}. Give its centre and a width over 1, such as 40,400."
        )
    return window_range(centre, width)

"""Windows: the span of a scan's values that becomes black to white, with the rest clipped."""

import math
from collections.abc import Mapping, Sequence

from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Range
from fusionmetrics.images.ranges import for_each_role
from fusionmetrics.images.scales import Scale

Window = Sequence[float] | Mapping[str, Sequence[float] | None] | None


def window_range(centre: float, width: float) -> Range:
    """DICOM's linear window, under which centre 128 and width 256 leave 0..255 as it is."""
    return centre - width / 2, centre + width / 2 - 1


def centre_and_width(window: Range) -> tuple[float, float]:
    width = window[1] - window[0] + 1
    return window[0] + width / 2, width


def asked_window(window: Window, role: str) -> Scale:
    """What the user's (centre, width), or mapping from role to that, says of one role."""
    own = isinstance(window, Mapping)
    given = for_each_role(window, [role], "window")[0] if isinstance(window, Mapping) else window
    return Scale(role, None if given is None else _checked(given), own, is_window=True)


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

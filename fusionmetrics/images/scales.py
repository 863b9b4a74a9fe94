"""Which stored values become black and white, and on whose word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fusionmetrics.images.image import Range
from fusionmetrics.images.levels import EIGHT_BIT, UNIT, is_eight_bit
from fusionmetrics.images.ranges import DataRange, is_for_each, spread_range
from fusionmetrics.images.stored import StoredImage


class Scale(NamedTuple):
    """The range or window of one role's images.

    Attributes
    ----------
    role
        One of `image_roles`, such as "a" or "fused"; or empty for an image on its own.
    range
        None leaves it to the type of the values.
    own
        It was given for this very role, and not once for all images.
    is_window
        Values beyond it are clipped, where a range would refuse them.
    of_float_sources
        It is a result's range that float sources have too, such as 0..1.
    """

    role: str
    range: Range | None = None
    own: bool = False
    is_window: bool = False
    of_float_sources: bool = False

    @property
    def is_result(self) -> bool:
        return self.role == "fused"

    @property
    def data_range(self) -> Range | None:
        return None if self.is_window else self.range

    @property
    def window(self) -> Range | None:
        return self.range if self.is_window else None

    def for_type(self, dtype: np.dtype) -> "Scale":
        """What a given range means for values of this type."""
        if is_eight_bit(dtype):
            binary = self.is_result and self.own and self.range == UNIT
            return self if binary else Scale(self.role, own=self.own and self.range == EIGHT_BIT)
        if self.of_float_sources and dtype.kind == "u":  # floats are fused to 16 bits
            return Scale(self.role)
        return self

    def for_file(self, slices: Sequence[StoredImage], asked: "Scale | None" = None) -> "Scale":
        """The first that applies of the window `asked` for, this range and the file's window."""
        first = slices[0]
        given, deep = self.for_type(first.dtype), not is_eight_bit(first.dtype)
        if asked and asked.range and (asked.own or (deep and given._takes_shared_window(first))):
            return asked
        windows = [one.window for one in slices if one.window]
        # An 8-bit result is in grey levels, whatever header was copied into it.
        if not windows or given.range or (self.is_result and not deep):
            return given
        spanning = min(low for low, _ in windows), max(high for _, high in windows)
        return Scale(self.role, spanning, own=not self.is_result, is_window=True)

    def _takes_shared_window(self, image: StoredImage) -> bool:
        # A result that is an ordinary picture has been through the sources' window already.
        return image.scan and not self.range if self.is_result else not self.own


def given_scales(data_range: DataRange, roles: Sequence[str]) -> list[Scale]:
    """What the user's `data_range` says of each role."""
    if data_range is None:
        return list(map(Scale, roles))
    ranges = dict(zip(roles, spread_range(data_range, roles), strict=True))
    for_each = is_for_each(data_range, len(roles))
    of_sources = [given for role, given in ranges.items() if role not in ("fused", "truth")]
    return [
        Scale(
            role,
            given,
            own=for_each and given is not None,
            of_float_sources=role == "fused"
            and bool(given and given[1] <= 1 and (not for_each or given in of_sources)),
        )
        for role, given in ranges.items()
    ]

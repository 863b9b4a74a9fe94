"""What the user may write as `data_range`, and which image each range is for."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Range

OneRange = float | Sequence[float] | None
DataRange = OneRange | Sequence[OneRange] | Mapping[str, OneRange]

FULL_SCALES = {2**bits - 1 for bits in (1, 8, 10, 12, 14, 16)}


def spread_range(data_range: DataRange, roles: Sequence[str]) -> list[Range | None]:
    """One (low, high) or None for each role.

    >>> spread_range(1.0, ["a", "b"])
    [(0.0, 1.0), (0.0, 1.0)]
    >>> spread_range({"fused": (-1, 1)}, ["a", "b", "fused"])
    [None, None, (-1.0, 1.0)]
    """
    if data_range is None:
        return [None] * len(roles)
    if isinstance(data_range, Mapping):
        return [as_range(given) for given in for_each_role(data_range, roles, "data_range")]
    given = _plain(data_range)
    if not is_for_each(given, len(roles)):
        return [as_range(given)] * len(roles)
    if len(given) != len(roles):
        raise InputError(
            f"data_range has {len(given)} entries. Give one maximum, one (low, high), "
            f"or one of these for each of: {', '.join(roles)}."
        )
    return [as_range(one) for one in given]


def is_for_each(data_range: DataRange, images: int) -> bool:
    """Whether it gives the images a range each, as against one for all."""
    given = _plain(data_range)
    is_list = isinstance(given, list) and not _is_low_and_high(given, images)
    return is_list or isinstance(given, Mapping)


def for_each_role(given: Mapping[str, Any], roles: Sequence[str], option: str) -> list[Any]:
    """What an option holds for each role. It may name an image that this call does not read."""
    sources = dict.fromkeys(["a", "b", *(role for role in roles if role not in ("fused", "truth"))])
    known = [*sources, "fused", "truth"]
    if unknown := [role for role in given if role not in known]:
        raise InputError(f"{option} names {unknown[0]!r}. It may name: {', '.join(known)}.")
    return [given.get(role) for role in roles]


def as_range(data_range: Any) -> Range | None:
    """A maximum or a (low, high), checked."""
    if data_range is None:
        return None
    given = _plain(data_range)
    ends = given if isinstance(given, list) else [0, given]
    if not (_are_two_numbers(ends) and -math.inf < ends[0] < ends[1] < math.inf):
        raise InputError(
            f"data_range is {data_range!r}. Give a positive maximum such as 1.0 or 4095, "
            "or a (low, high) with low below high."
        )
    return float(ends[0]), float(ends[1])


def range_text(data_range: Range) -> str:
    return "{:g}..{:g}".format(*data_range)


def _plain(given: Any) -> Any:
    """Tuples, arrays and tensors as lists and Python numbers."""
    if isinstance(given, tuple | list):
        return [_plain(item) for item in given]
    return given.tolist() if hasattr(given, "tolist") else given


def _are_two_numbers(given: list[Any]) -> bool:
    return len(given) == 2 and all(isinstance(end, Real) for end in given)


def _is_low_and_high(given: list[Any], images: int) -> bool:
    if not _are_two_numbers(given):
        return False
    # For two images, (4095, 255) and (255, 4095) can only be meant as their maxima.
    return images != 2 or (given[0] < given[1] and not FULL_SCALES.issuperset(given))

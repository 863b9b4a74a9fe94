"""The colour, marker and dashes of each method."""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from fusionmetrics._support.names import fold

# Okabe and Ito's colours, then each the farthest (CIEDE2000) from those before it under normal
# vision, protanopia, deuteranopia and tritanopia.
COLOURS = (
    "#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#772200",
    "#440066", "#cccc99", "#005544", "#aa3377", "#8877ff", "#886644", "#0044bb", "#ffaacc",
    "#bb3300", "#003322",
)  # fmt: skip
_MARKERS = "os^Dv<>PXphHd"
_DASHES = ("-", "--", "-.", ":")

# These have one style in every report. Any other method takes the first style that is free.
_FAMILIAR = [
    fold(name)
    for name in (
        "grpafusion", "adf", "msvd", "dwt", "dct", "u2fusion", "lsist-cnn", "densefuse", "lp",
        "fusiongan", "gtf", "dlf", "gff", "csr", "swinfusion", "superfusion", "cnn", "nsst-sf-pcnn",
    )
]  # fmt: skip


class Style(NamedTuple):
    color: str
    marker: str
    linestyle: str


CONTROL = Style("#999999", "", ":")
OURS = Style("#e4001b", "*", "-")
_LIKE_OURS = {COLOURS.index("#d55e00"), COLOURS.index("#bb3300")}


def method_styles(methods: Iterable[str], ours: str | None = None) -> dict[str, Style]:
    """A different style for each name, whatever their order. Only `ours` is then red."""
    names = sorted(set(methods) - {ours})
    reserved = _LIKE_OURS if ours else set()
    holders = {_FAMILIAR.index(fold(n)): n for n in names if fold(n) in _FAMILIAR}
    slots = {name: slot for slot, name in holders.items() if slot not in reserved}
    free = (slot for slot in count() if slot not in holders and slot % len(COLOURS) not in reserved)
    styles = {name: _style(slots[name] if name in slots else next(free)) for name in names}
    return styles | ({ours: OURS} if ours else {})


def _style(slot: int) -> Style:
    return Style(
        COLOURS[slot % len(COLOURS)],
        _MARKERS[slot % len(_MARKERS)],
        _DASHES[slot // (len(COLOURS) // 2) % len(_DASHES)],
    )

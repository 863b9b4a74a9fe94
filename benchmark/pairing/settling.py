"""Ranges, windows and sizes, settled for whole folders and volumes before any work starts."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.pairs import ImageRef, ReadOptions
from fusionmetrics.errors import InputError
from fusionmetrics.images import levels
from fusionmetrics.images.image import Range, Size
from fusionmetrics.images.medical.windows import centre_and_width, own_window, spread_window
from fusionmetrics.images.ranges import ROLES, range_text, result_range, spread_range
from fusionmetrics.images.sizes import Sized, size_difference, size_text
from fusionmetrics.images.stored import StoredImage


@dataclass(frozen=True)
class Settled:
    """The slices of each image or volume, and the window that was used for it, if any."""

    images: dict[str, list[ImageRef]]
    windows: dict[str, Range]


def settle(volumes: Mapping[str, list[StoredImage]], role: str, options: ReadOptions) -> Settled:
    """Choose the range or window of one role's images, decoding only what the rules need."""
    given = _range_of(role, options)
    if role == "fused":
        unsigned = all(slices[0].dtype.kind == "u" for slices in volumes.values())
        given = result_range(given, [_range_of(source, options) for source in "ab"], unsigned)
    images, windows = {}, {}
    loose: list[StoredImage] = []
    for name, slices in volumes.items():
        window = _window_of(slices, role, given, options)
        deep = not levels.is_eight_bit(slices[0].dtype)
        if window:
            windows[name] = window
        elif deep and len(slices) > 1:
            _check_range(slices, given)
        elif deep:
            # Judging a lone image's range would otherwise double the time spent on its file.
            slices = [slices[0].decoded_once()] if len(volumes) == 1 else slices
            loose += slices
        data_range = given if deep and not window else None
        images[name] = [ImageRef(stored, data_range, window) for stored in slices]
    _check_range(loose, given)
    return Settled(images, windows)


def window_notes(windows: Mapping[str, Range], whose: str) -> list[str]:
    volumes = defaultdict(list)
    for name, window in windows.items():
        volumes[window].append(name)
    described = [
        "centre {:g}, width {:g}".format(*centre_and_width(window))
        + f" (values {range_text(window)}) for {listed(names, 5)}"
        for window, names in volumes.items()
    ]
    return [f"Window of {whose}: {listed(described, 10)}."] if described else []


def refuse_unequal(groups: Sequence[Sequence[Sized]]) -> None:
    """One message for every group of images whose sizes differ."""
    if differences := list(filter(None, map(size_difference, groups))):
        rest = f"; and {len(differences) - 10} more" if len(differences) > 10 else ""
        raise InputError(
            f"The sizes differ (width×height): {'; '.join(differences[:10])}{rest}. Make them "
            "equal, or ask for --fit crop (the common top-left part) or --fit resize."
        )


def fitted(image: ImageRef, fit: str, size: Size) -> ImageRef:
    return image if image.size == size else replace(image, fit=(fit, size))


def fit_notes(images: Mapping[str, ImageRef], whose: str) -> list[str]:
    changes = defaultdict(list)
    for name, image in images.items():
        if image.fit:
            change = f"{name} from {size_text(image.stored.size)} to {size_text(image.size)}"
            changes[image.fit[0]].append(change)
    done = {"crop": "Cropped to the top-left part", "resize": "Resized (bicubic)"}
    return [f"{done[fit]}, {whose}: {listed(changed)}." for fit, changed in changes.items()]


def _range_of(role: str, options: ReadOptions) -> Range | None:
    given = options.data_range
    if isinstance(given, Sequence) and len(given) == 2:
        a, b = spread_range(given, ROLES[:2])
        return {"a": a, "b": b, "fused": a if a == b else None}[role]
    return spread_range(given, ROLES)[ROLES.index(role)]


def _window_of(
    slices: list[StoredImage], role: str, given: Range | None, options: ReadOptions
) -> Range | None:
    asked = spread_window(options.window, ROLES)[ROLES.index(role)]
    deep = not levels.is_eight_bit(slices[0].dtype)
    # A result that is an ordinary picture has been through the sources' window already.
    takes_one = deep and (slices[0].scan or role != "fused")
    if asked and (takes_one or isinstance(options.window, Mapping)):
        return asked
    return own_window(slices, given)


def _check_range(slices: list[StoredImage], given: Range | None) -> None:
    """One image that fills the scale vouches for the rest of its folder or volume."""
    for stored in slices:
        if levels.range_for(stored.dtype, given) is None:
            raise levels.range_needed(stored.name, stored.values(), scan=stored.scan)
    highest = 0.0
    for stored in slices:
        values = stored.values()
        if not levels.is_faint(values, given):
            if values.any():
                return
        elif not levels.is_dark_eight_bit(stored.read(given, None, alone=False).pixels):
            highest = max(highest, levels.peak(values))
    if highest:
        whole = os.path.commonpath([stored.path for stored in slices])
        raise levels.too_faint(whole, highest, given, scan=slices[0].scan)

"""Ranges, windows and sizes, settled for whole folders and volumes before any work starts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.pairs import ImageRef, Pair, ReadOptions
from fusionmetrics.errors import InputError
from fusionmetrics.images.filling import Candidate, check_filled
from fusionmetrics.images.image import Range, Size
from fusionmetrics.images.levels import range_for, range_needed
from fusionmetrics.images.medical.windows import asked_window, centre_and_width
from fusionmetrics.images.ranges import for_each_role, is_for_each, range_text, spread_range
from fusionmetrics.images.scales import Scale, given_scales
from fusionmetrics.images.sizes import Sized, size_difference, size_text
from fusionmetrics.images.stored import StoredImage


@dataclass(frozen=True)
class Settled:
    """The slices of each image or volume, and the window that was used for it, if any."""

    images: dict[str, list[ImageRef]]
    windows: dict[str, Range]


def settle(
    volumes: Mapping[str, list[StoredImage]], role: str, roles: Sequence[str], options: ReadOptions
) -> Settled:
    """Choose the range or window of one role's images, decoding only what the rules need."""
    window = options.window
    if isinstance(window, Mapping):
        window = {role: for_each_role(window, roles, "window")[roles.index(role)]}
    given, asked = _given_scale(role, roles, options), asked_window(window, role)
    scales = {name: given.for_file(slices, asked) for name, slices in volumes.items()}
    kept = {name: list(slices) for name, slices in volumes.items()}
    lone = [name for name, slices in volumes.items() if len(slices) == 1]
    # The first image nearly always settles its folder, and is not decoded again for scoring.
    if lone and not _candidate(kept[lone[0]][0], scales[lone[0]]).is_believed:
        kept[lone[0]] = [kept[lone[0]][0].decoded_once()]
    _check_ranges([(kept[name][0], scales[name]) for name in lone])
    for name, slices in volumes.items():
        if len(slices) > 1:
            middle = len(slices) // 2  # the ends of a scan are often empty
            _check_ranges([(one, scales[name]) for one in slices[middle:] + slices[:middle]])
    images = {
        name: [ImageRef(one, scale.data_range, scale.window) for one in kept[name]]
        for name, scale in scales.items()
    }
    return Settled(images, {name: scale.window for name, scale in scales.items() if scale.window})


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
        sizes = f"The sizes differ (width×height): {'; '.join(differences[:10])}{rest}."
        if any(x.size == y.size[::-1] != y.size for x, *others in groups for y in others):
            raise InputError(
                f"{sizes} Width and height are swapped, so one image is turned, perhaps by its "
                "EXIF orientation tag. Save them the same way up."
            )
        raise InputError(
            f"{sizes} Check first that these files show the same scene and are numbered alike. "
            "Only if a method cut off the right and bottom edges, use --fit crop; only if it "
            "scaled the image, use --fit resize."
        )


def fitted(image: ImageRef, fit: str, size: Size) -> ImageRef:
    return image if image.size == size else replace(image, fit=(fit, size))


def fitted_pair(pair: Pair, fit: str, size: Size) -> Pair:
    sources = tuple(fitted(source, fit, size) for source in pair.sources)
    return replace(pair, sources=sources, truth=pair.truth and fitted(pair.truth, fit, size))


def shared_size(images: Collection[Sized]) -> Size:
    """The top-left part that all the images have."""
    return min(image.size[0] for image in images), min(image.size[1] for image in images)


def fit_notes(images: Mapping[str, ImageRef], whose: str) -> list[str]:
    changes = defaultdict(list)
    for name, image in images.items():
        if image.fit:
            change = f"{name} from {size_text(image.stored.size)} to {size_text(image.size)}"
            changes[image.fit[0]].append(change)
    done = {"crop": "Cropped to the top-left part", "resize": "Resized (bicubic)"}
    return [f"{done[fit]}, {whose}: {listed(changed)}." for fit, changed in changes.items()]


def _given_scale(role: str, roles: Sequence[str], options: ReadOptions) -> Scale:
    """A list of ranges may end after the sources. The rest then have the range that these share."""
    given, sources = options.data_range, roles.index("fused")
    if (
        isinstance(given, Sequence)
        and sources <= len(given) < len(roles)
        and is_for_each(given, sources)
    ):
        ranges = spread_range(given, roles[: len(given)])
        shared = ranges[0] if len(set(ranges[:sources])) == 1 else None
        given = dict.fromkeys(roles, shared) | dict(zip(roles, ranges, strict=False))
    return given_scales(given, roles)[roles.index(role)]


def _check_ranges(images: list[tuple[StoredImage, Scale]]) -> None:
    """Refuse a folder or volume whose range is unknown, or is one that it does not fill."""
    for image, scale in images:
        if range_for(image.dtype, scale.range) is None:
            raise range_needed(image.name, image.measured_values(), scan=image.scan)
    if images:
        first = images[0][0].path
        whole = first if first == images[-1][0].path else first.parent
        check_filled(str(whole), (_candidate(image, scale) for image, scale in images))


def _candidate(image: StoredImage, scale: Scale) -> Candidate:
    return Candidate(image.dtype, scale, image.measured_values)

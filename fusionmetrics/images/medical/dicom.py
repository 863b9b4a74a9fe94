"""DICOM files and series. Only the tags that describe pixels are ever looked at."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pydicom
from pydicom.multival import MultiValue
from pydicom.pixels import apply_color_lut, pixel_array

from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Range
from fusionmetrics.images.medical.windows import window_range
from fusionmetrics.images.stored import StoredImage, reading

SAME_PLACE_MM = 1e-3
UNKNOWN_POSITION = (np.nan,) * 3


class Slice(NamedTuple):
    stored: StoredImage
    position: float  # along the slice's normal; NaN if the file does not say
    number: float


def stored_images(path: Path) -> list[StoredImage]:
    slices = _slices(path)
    if np.isnan([one.position for one in slices]).any():
        return [one.stored for one in slices]
    return _in_order(slices, path)


def series(files: Sequence[Path]) -> list[StoredImage]:
    """The slices of a series in order of position, whatever the files are called."""
    folder = files[0].parent
    slices = [one for path in files for one in _slices(path)]
    if not are_one_series(files) or len({one.stored.size for one in slices}) > 1:
        raise _several_series(folder)
    return _in_order(slices, folder)


def are_one_series(files: Sequence[Path]) -> bool:
    """False where each file stands alone. Series mixed in one folder are refused."""
    counts = Counter(map(_series_id, files))
    if 1 < len(counts) < len(files):
        raise _several_series(files[0].parent)
    return len(counts) == 1


def _several_series(folder: Path) -> InputError:
    return InputError(f"{folder} holds more than one DICOM series. Put each in its own folder.")


def _series_id(path: Path) -> object:
    # The raw bytes: on parsing an ill-formed identifier, pydicom prints it.
    element = _header(path, ["SeriesInstanceUID"]).get_item("SeriesInstanceUID")
    return element and element.value


def _header(path: Path, tags: list[Any] | None = None) -> pydicom.Dataset:
    with reading(path):
        return pydicom.dcmread(path, stop_before_pixels=True, specific_tags=tags)


def _in_order(slices: list[Slice], whole: Path) -> list[StoredImage]:
    places = [one.position for one in slices]
    if np.isnan(places).any():
        places = [one.number for one in slices]
    gaps = [high - low for low, high in pairwise(sorted(places))]
    if not all(gap > SAME_PLACE_MM for gap in gaps):
        raise InputError(
            f"The slices of {whole} have no order: two lie at one position, or none is given. "
            "Remove copies, and put each echo or time point in its own folder."
        )
    return [slices[place].stored for place in np.argsort(places)]


def _slices(path: Path) -> list[Slice]:
    header = _header(path)
    with reading(path):
        if "Rows" not in header:
            raise InputError(f"{path} is truncated, or a DICOM file with no image. Move it away.")
        if "ModalityLUTSequence" in header:
            raise InputError(f"{path} rescales by a look-up table. Convert it to NIfTI first.")
        frames = int(header.get("NumberOfFrames") or 1)
        return [_slice(path, header, frame if frames > 1 else None) for frame in range(frames)]


def _slice(path: Path, header: pydicom.Dataset, frame: int | None) -> Slice:
    tag = partial(_tag, header, frame or 0)
    slope = float(tag("PixelValueTransformationSequence", "RescaleSlope", 1))
    intercept = float(tag("PixelValueTransformationSequence", "RescaleIntercept", 0))
    colours = header.PhotometricInterpretation
    is_grey = colours.startswith("MONOCHROME")
    if (slope, intercept) != (1, 0) or "BitsStored" not in header:
        dtype = np.dtype(np.float64)
    else:
        sign = "i" if header.PixelRepresentation else "u"
        dtype = np.dtype(f"{sign}{max(header.BitsAllocated // 8, 1)}")

    position = np.array(
        tag("PlanePositionSequence", "ImagePositionPatient", UNKNOWN_POSITION), float
    )
    axes = tag("PlaneOrientationSequence", "ImageOrientationPatient", (1, 0, 0, 0, 1, 0))
    across, down = np.array(axes, float).reshape(2, 3)
    spacing = np.array(tag("PixelMeasuresSequence", "PixelSpacing", (np.nan, np.nan)), float)
    stored = StoredImage(
        path,
        (header.Rows, header.Columns),
        dtype,
        partial(_decode, path, frame or 0, slope, intercept, colours == "PALETTE COLOR"),
        frame,
        lossy=header.get("LossyImageCompression") == "01",
        scan=is_grey,
        window=_window(partial(tag, "FrameVOILUTSequence")) if is_grey else None,
        inverted=colours == "MONOCHROME1",
        grid=np.array([position, down * spacing[0], across * spacing[1]]),
    )
    number = float(tag("FrameContentSequence", "InstanceNumber", np.nan))
    return Slice(stored, float(position @ np.cross(across, down)), number)


def _tag(header: pydicom.Dataset, frame: int, group: str, keyword: str, default: Any) -> Any:
    """A tag of one frame. Multi-frame files keep it in a group, per frame or shared."""
    per_frame = header.get("PerFrameFunctionalGroupsSequence", [])
    own = [per_frame[frame]] if per_frame else []
    groups = [*own, *header.get("SharedFunctionalGroupsSequence", [])]
    holders = [*(item for one in groups for item in one.get(group, [])), header]
    values = (holder.get(keyword) for holder in holders)
    return next((value for value in values if value not in (None, "")), default)


def _window(tag: Any) -> Range | None:
    centre, width = (
        float(value[0] if isinstance(value, MultiValue) else value)
        for value in (tag("WindowCenter", 0), tag("WindowWidth", 0))
    )
    if width > 1 and tag("VOILUTFunction", "LINEAR") == "LINEAR":
        return window_range(centre, width)
    return (centre - width / 2, centre + width / 2) if width > 0 else None


def _decode(path: Path, frame: int, slope: float, intercept: float, palette: bool) -> np.ndarray:
    values = pixel_array(path, index=frame)
    if palette:
        colours = apply_color_lut(values, _header(path))[..., :3]
        return colours if colours.dtype == np.uint8 else (colours >> 8).astype(np.uint8)
    return values if (slope, intercept) == (1, 0) else values.astype(np.float64) * slope + intercept

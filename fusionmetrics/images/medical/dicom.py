"""DICOM files and series. Only the tags that describe pixels are ever looked at."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pydicom
from pydicom.multival import MultiValue

from fusionmetrics._support.names import listed
from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Range
from fusionmetrics.images.medical.dicom_pixels import frame_values
from fusionmetrics.images.medical.windows import window_range
from fusionmetrics.images.stored import OpenedFile, StoredImage, reading

SAME_PLACE_MM = 1e-3
SAME_DIRECTION = 0.01  # of a direction cosine
UNKNOWN = (np.nan,) * 3
AXIAL = (1, 0, 0, 0, 1, 0)


class Slice(NamedTuple):
    stored: StoredImage
    position: float  # along the slice's normal; NaN if the file does not say
    number: float
    axes: np.ndarray  # the directions of its rows and columns


def stored_images(path: Path) -> list[StoredImage]:
    slices = _slices(path)
    if np.isnan([one.position for one in slices]).any():
        return [one.stored for one in slices]
    return _in_order(slices, path)


def series(files: Sequence[Path]) -> list[StoredImage]:
    """The slices of a series in order of position, whatever the files are called."""
    folder = files[0].parent
    slices = [one for path in files for one in _slices(path)]
    ordered = _in_order(slices, folder) if are_one_series(files) else []
    if len({one.size for one in ordered}) != 1:
        raise _several_series(folder)
    return ordered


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
    usual = np.median([one.axes for one in slices], axis=0)
    if askew := [one.stored.name for one in slices if abs(one.axes - usual).max() > SAME_DIRECTION]:
        raise InputError(
            f"The slices of {whole} have mixed orientations, as when a localizer (scout) lies "
            f"among them: see {listed(askew, 3)}. Keep only the slices of one volume."
        )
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
        file = OpenedFile(path)
        return [_slice(file, header, frame if frames > 1 else None) for frame in range(frames)]


def _slice(file: OpenedFile, header: pydicom.Dataset, frame: int | None) -> Slice:
    tag = partial(_tag, header, frame or 0)
    slope = float(tag("PixelValueTransformationSequence", "RescaleSlope", 1))
    intercept = float(tag("PixelValueTransformationSequence", "RescaleIntercept", 0))
    colours = header.PhotometricInterpretation
    is_grey = colours.startswith("MONOCHROME")
    palette = colours == "PALETTE COLOR"

    axes = np.array(tag("PlaneOrientationSequence", "ImageOrientationPatient", AXIAL), float)
    across, down = axes.reshape(2, 3)
    normal = np.cross(across, down)
    position = _position(header, frame, normal)
    spacing = np.array(tag("PixelMeasuresSequence", "PixelSpacing", (np.nan, np.nan)), float)
    syntax = header.file_meta.TransferSyntaxUID
    stored = StoredImage(
        file,
        (header.Rows, header.Columns),
        np.dtype(np.uint8) if palette else _dtype(header, rescaled=(slope, intercept) != (1, 0)),
        partial(
            _decode, partial(frame_values, file, syntax, frame or 0, palette), slope, intercept
        ),
        frame,
        lossy=header.get("LossyImageCompression") == "01",
        scan=is_grey,
        window=_window(partial(tag, "FrameVOILUTSequence")) if is_grey else None,
        inverted=colours == "MONOCHROME1",
        grid=np.array([position, down * spacing[0], across * spacing[1]]),
        padding=_padding(header, slope, intercept) if is_grey else None,
    )
    number = float(tag("FrameContentSequence", "InstanceNumber", np.nan))
    return Slice(stored, float(position @ normal), number, axes)


def _dtype(header: pydicom.Dataset, rescaled: bool) -> np.dtype:
    if rescaled or "BitsStored" not in header:
        return np.dtype(np.float64)
    sign = "i" if header.PixelRepresentation else "u"
    return np.dtype(f"{sign}{max(header.BitsAllocated // 8, 1)}")


def _position(header: pydicom.Dataset, frame: int | None, normal: np.ndarray) -> np.ndarray:
    given = _tag(header, frame or 0, "PlanePositionSequence", "ImagePositionPatient", UNKNOWN)
    position = np.array(given, float)
    if frame is None or "DetectorInformationSequence" not in header:
        return position
    # Nuclear medicine gives the first slice's position, and a signed step (PS3.3 C.8.4.15).
    # Frames that are no slices, such as projections, have no place.
    number = header.SliceVector[frame] if "SliceVector" in header else np.nan
    return position + (number - 1) * float(header.get("SpacingBetweenSlices") or np.nan) * normal


def _padding(header: pydicom.Dataset, slope: float, intercept: float) -> Range | None:
    given = [header.get("PixelPaddingValue"), header.get("PixelPaddingRangeLimit")]
    stored = [value for value in given if value is not None]
    if header.get("PixelRepresentation"):  # writers often store the signed value as unsigned
        stored = [value - 2**16 if value >= 2**15 else value for value in stored]
    values = [value * slope + intercept for value in stored]
    return (min(values), max(values)) if values else None


def _tag(header: pydicom.Dataset, frame: int, group: str, keyword: str, default: Any) -> Any:
    """A tag of one frame. Multi-frame files keep it in a group, per frame or shared.

    Nuclear medicine keeps position and orientation with its detector.
    """
    per_frame = header.get("PerFrameFunctionalGroupsSequence", [])
    own = [per_frame[frame]] if per_frame else []
    groups = [*own, *header.get("SharedFunctionalGroupsSequence", [])]
    detector = header.get("DetectorInformationSequence", [])[:1]
    holders = [*(item for one in groups for item in one.get(group, [])), *detector, header]
    values = (holder.get(keyword) for holder in holders)
    return next((value for value in values if value not in (None, "")), default)


def _window(tag: Any) -> Range | None:
    centre, width = (
        float(value[0] if isinstance(value, MultiValue) else value)
        for value in (tag("WindowCenter", 0), tag("WindowWidth", 0))
    )
    function = tag("VOILUTFunction", "LINEAR")
    if function == "SIGMOID":
        return None  # no span of values stands for it
    if width > 1 and function == "LINEAR":
        return window_range(centre, width)
    return (centre - width / 2, centre + width / 2) if width > 0 else None


def _decode(stored: Callable[[], np.ndarray], slope: float, intercept: float) -> np.ndarray:
    values = stored()
    return values if (slope, intercept) == (1, 0) else values.astype(np.float64) * slope + intercept

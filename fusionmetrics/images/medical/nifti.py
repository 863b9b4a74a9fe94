"""NIfTI volumes, cut along their third axis. Rows run along j and columns along i, as in DICOM."""

import gzip
import shutil
import tempfile
import threading
import weakref
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from fusionmetrics.errors import InputError
from fusionmetrics.images.medical.grids import MILLIMETRES, RAS_TO_LPS
from fusionmetrics.images.stored import OUR_MARK, OpenedFile, StoredImage

# The low three bits of xyzt_units. Where they say nothing, millimetres are the custom.
UNITS = {1: "meter", 3: "micron"}

_unpacking = threading.Lock()


def stored_images(path: Path) -> list[StoredImage]:
    volume: Any = nibabel.load(path)
    header, stored = volume.header, volume.dataobj
    shape: list[int] = [*volume.shape, 1]
    columns, rows, count, *further = shape
    if any(length > 1 for length in further):
        raise InputError(
            f"{path} has shape {volume.shape}: it holds several volumes. "
            "Save the one that is meant as a file of its own."
        )
    rescale = float(stored.slope), float(stored.inter)
    dtype = np.dtype(np.uint8) if stored.dtype.names else stored.dtype
    if dtype.kind == "c":
        raise InputError(f"{path} holds complex values. Save their magnitude.")
    low, high = float(header["cal_min"]), float(header["cal_max"])
    unit = UNITS.get(int(header["xyzt_units"]) % 8, "mm")
    across, down, through, origin = volume.affine[:3].T * RAS_TO_LPS * MILLIMETRES[unit]
    file = OpenedFile(path)
    return [
        StoredImage(
            file,
            (rows, columns),
            dtype if rescale == (1, 0) else np.dtype(np.float64),
            partial(_decode, file, stored.offset, stored.dtype, (rows, columns), index, *rescale),
            index if count > 1 else None,
            scan=header["descrip"].item() != OUR_MARK.encode(),
            window=(low, high) if low < high else None,
            grid=np.array([origin + index * through, down, across]),
            unit=unit,
        )
        for index in range(count)
    ]


def _decode(
    file: OpenedFile,
    offset: int,
    dtype: np.dtype,
    size: tuple[int, int],
    index: int,
    slope: float,
    intercept: float,
) -> np.ndarray:
    count = size[0] * size[1]
    start = offset + index * count * dtype.itemsize
    if file.path.suffix.lower() == ".gz":
        with _unpacking:
            copy = _unpacked(file, file.stamp()).file
            copy.seek(start)
            values = np.frombuffer(copy.read(count * dtype.itemsize), dtype)
    else:
        values = np.fromfile(file.path, dtype, count, offset=start)
    values = values.reshape(size)
    if dtype.names:
        return structured_to_unstructured(values)[..., :3]
    return values if (slope, intercept) == (1, 0) else values.astype(np.float64) * slope + intercept


class _Unpacked:
    """A temporary copy: gzip cannot seek, so each slice would unpack all the ones before it."""

    def __init__(self, path: Path) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 (closed when the cache drops it)
        weakref.finalize(self, self.file.close)
        with gzip.open(path) as packed:
            shutil.copyfileobj(packed, self.file)


@lru_cache(maxsize=64)
def _unpacked(file: OpenedFile, stamp: object) -> _Unpacked:
    return _Unpacked(file.path)

"""Opening a file of any format. Each reader is imported only when such a file turns up."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from fusionmetrics.images.sizes import MAX_PIXELS, check_limit
from fusionmetrics.images.stored import StoredImage, reading

NIFTI_SUFFIXES = (".nii", ".nii.gz")
TIFF_SUFFIXES = (".tif", ".tiff")
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
READERS = {
    "pictures": "fusionmetrics.images.formats.pictures",
    "tiff": "fusionmetrics.images.formats.tiff",
    "dicom": "fusionmetrics.images.medical.dicom",
    "nifti": "fusionmetrics.images.medical.nifti",
}


def open_images(path: Path, max_pixels: int = MAX_PIXELS) -> list[StoredImage]:
    """The image in a file, or the slices of its volume, from the header alone."""
    with reading(path):
        images = import_module(READERS[format_of(path)]).stored_images(path)
    for image in images:
        check_limit(image.name, image.size, max_pixels)
    return images


def open_series(files: Sequence[Path], max_pixels: int = MAX_PIXELS) -> list[StoredImage]:
    """The slices of one DICOM series, in order of position."""
    with reading(files[0].parent):
        from fusionmetrics.images.medical.dicom import series
    slices = series(files)
    check_limit(str(files[0].parent), slices[0].size, max_pixels)
    return slices


def is_series(files: Sequence[Path]) -> bool:
    """Whether DICOM files are the slices of one volume, as against an image each."""
    if len(files) < 2:
        return False
    with reading(files[0]):
        from fusionmetrics.images.medical.dicom import are_one_series
    return are_one_series(files)


def format_of(path: Path) -> str:
    """A key of `READERS`. The file's content decides, as extensions are often wrong."""
    with reading(path):
        if path.is_dir():
            raise IsADirectoryError  # Windows would raise PermissionError.
        with path.open("rb") as file:
            start = file.read(132)
    if start[128:] == b"DICM":
        return "dicom"
    if start.startswith(TIFF_SIGNATURES):
        return "tiff"
    return "nifti" if path.name.lower().endswith(NIFTI_SUFFIXES) else "pictures"

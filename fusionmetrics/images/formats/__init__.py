"""One module for each family of files. Each is imported only when such a file turns up."""

from importlib import import_module
from pathlib import Path

from fusionmetrics.images.planes import Plane, reading
from fusionmetrics.images.sizes import MAX_PIXELS, check_limit

NIFTI_SUFFIXES = (".nii", ".nii.gz")
TIFF_SUFFIXES = (".tif", ".tiff")
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def open_planes(path: Path, max_pixels: int = MAX_PIXELS) -> list[Plane]:
    """The images in a file, from its header alone."""
    with reading(path):
        planes = import_module(f"{__name__}.{format_of(path)}").planes(path)
    for plane in planes:
        check_limit(plane.name, plane.size, max_pixels)
    return planes


def format_of(path: Path) -> str:
    """The module that reads a file. Its content decides, as extensions are often wrong."""
    with reading(path), path.open("rb") as file:
        start = file.read(132)
    if start[128:] == b"DICM":
        return "dicom"
    if start.startswith(TIFF_SIGNATURES):
        return "tiff"
    return "nifti" if path.name.lower().endswith(NIFTI_SUFFIXES) else "pictures"

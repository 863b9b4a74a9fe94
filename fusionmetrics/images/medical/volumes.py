"""Fused slices as one NIfTI or multi-page TIFF file."""

import gzip
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fusionmetrics.errors import InputError
from fusionmetrics.images.formats import NIFTI_SUFFIXES, TIFF_SUFFIXES
from fusionmetrics.images.medical.grids import MILLIMETRES, RAS_TO_LPS
from fusionmetrics.images.stored import OUR_MARK, StoredImage, reading

VOLUME_SUFFIXES = (*NIFTI_SUFFIXES, *TIFF_SUFFIXES)
EVEN_SPACING_MM = 0.02


def encode_volume(path: Path, slices: Sequence[np.ndarray], like: Sequence[StoredImage]) -> bytes:
    """The content of the .nii, .nii.gz or .tif file that `path` names.

    A NIfTI file lies on the grid of `like`. Nothing else is taken from the source's header.
    """
    if not path.name.lower().endswith(NIFTI_SUFFIXES):
        return _tiff(slices)
    content = _nifti(path, slices, like)
    return gzip.compress(content, 1, mtime=0) if path.suffix.lower() == ".gz" else content


def _tiff(slices: Sequence[np.ndarray]) -> bytes:
    import tifffile

    file = io.BytesIO()
    with tifffile.TiffWriter(file) as tiff:
        for one in slices:
            photometric = "rgb" if one.ndim == 3 else "minisblack"
            tiff.write(
                one, photometric=photometric, compression="zlib", software=OUR_MARK, metadata=None
            )
    return file.getvalue()


def _nifti(path: Path, slices: Sequence[np.ndarray], like: Sequence[StoredImage]) -> bytes:
    with reading(path):
        import nibabel

    affine = _affine(like)
    if affine is None or any(one.ndim == 3 for one in slices):
        raise InputError(
            f"Cannot save {path}: only grey, evenly spaced slices are saved as NIfTI. "
            "Name a .tif file or a folder instead."
        )
    volume = nibabel.Nifti1Image(np.stack(slices).T, affine)
    volume.header.set_xyzt_units(like[0].unit)
    volume.header["descrip"] = OUR_MARK.encode()
    return volume.to_bytes()


def _affine(like: Sequence[StoredImage]) -> np.ndarray | None:
    affine = np.eye(4)
    grids = np.array([stored.grid for stored in like if stored.grid is not None])
    if len(grids):
        origin, down, across = grids[0]
        steps = np.diff(grids[:, 0], axis=0) if len(grids) > 1 else [np.cross(across, down)]
        through = np.mean(steps, axis=0)
        if (np.abs(steps - through) > EVEN_SPACING_MM).any():
            return None
        known = (np.array([across, down, through, origin]) * RAS_TO_LPS).T
        known /= MILLIMETRES[like[0].unit]
        affine[:3] = np.where(np.isnan(known), affine[:3], known)
    return affine

"""TIFF of any depth and compression. Several pages are a volume."""

import mmap
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from fusionmetrics.errors import InputError
from fusionmetrics.images.arrays import has_fourth_image, without_alpha
from fusionmetrics.images.stored import OUR_MARK, OpenedFile, StoredImage, upright, upright_size

JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG)
COLOUR_SAMPLES = {
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


def stored_images(path: Path) -> list[StoredImage]:
    file = OpenedFile(path)
    with tifffile.TiffFile(path) as tiff:
        pages = [page.aspage() for page in tiff.pages]
        if not pages or _points_past_the_end(tiff, pages):
            raise EOFError("it ends early")
        count = len(pages)
        if tiff.is_imagej or tiff.is_ome or tiff.is_shaped:
            count = _slice_count(path, tiff.series[0])
        if count > len(pages) == 1:
            return _slices_of_one_page(file, tiff, count)
        if tiff.is_imagej and len(pages) < (tiff.imagej_metadata or {}).get("images", 1):
            raise EOFError("it ends early")
        pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages[:1]
        if len(pages) == 1:
            return [_stored_image(file, pages[0], None, scan=False)]
        scan = pages[0].software != OUR_MARK
        return [_stored_image(file, page, index, scan) for index, page in enumerate(pages)]


def _slice_count(path: Path, series: Any) -> int:
    """By the file's own description, of which only one axis may run across its pages."""
    count = series.size // series.keyframe.size
    axes = [axis for axis, n in zip(series.axes, series.shape, strict=True) if n > 1]
    across = axes[: len(axes) - sum(n > 1 for n in series.keyframe.shape)]
    if "C" in across:
        raise InputError(f"The pages of {path} are channels. Save each as a file of its own.")
    if len(across) > 1:
        raise InputError(
            f"{path} has shape {series.shape}: it holds several volumes, such as time by depth. "
            "Save the one that is meant as a file of its own."
        )
    return count


def _slices_of_one_page(file: OpenedFile, tiff: Any, count: int) -> list[StoredImage]:
    """ImageJ describes only the first slice of a large stack. The others follow its pixels."""
    page = tiff.pages.first
    if not page.is_contiguous or page.dataoffsets[0] + count * page.nbytes > tiff.filehandle.size:
        raise EOFError("it ends early")
    return [_stored_image(file, page, n, scan=True, shift=n * page.nbytes) for n in range(count)]


def _points_past_the_end(tiff: Any, pages: list[Any]) -> bool:
    # tifffile only logs a broken chain of pages, and gives the ones before the break.
    file = tiff.filehandle
    file.seek(tiff.pages.next_page_offset)
    chain_ends = file.read(tiff.tiff.offsetsize) == bytes(tiff.tiff.offsetsize)
    return not chain_ends or any(
        start + count > file.size
        for page in pages
        for start, count in zip(page.dataoffsets, page.databytecounts, strict=True)
    )


def _stored_image(
    file: OpenedFile, page: Any, index: int | None, scan: bool, shift: int = 0
) -> StoredImage:
    colours = COLOUR_SAMPLES.get(page.photometric, 0)
    further = page.samplesperpixel - colours
    # A further sample is alpha, or beside colour a filler. Beside grey it is another band.
    is_alpha = colours > 1 or EXTRASAMPLE.UNSPECIFIED not in page.extrasamples
    if not colours or further > 1 or (further and not is_alpha) or page.imagedepth > 1:
        raise _not_a_picture(file.path, page)
    return StoredImage(
        file,
        upright_size(page.imagelength, page.imagewidth, _orientation(page)),
        np.dtype(np.uint8 if page.photometric == PHOTOMETRIC.PALETTE else page.dtype),
        partial(_decode, file.path, page.offset, shift),
        index,
        lossy=page.compression in JPEG,
        turned=_orientation(page) != 1,
        scan=scan,
        inverted=page.photometric == PHOTOMETRIC.MINISWHITE,
    )


def _not_a_picture(path: Path, page: Any) -> InputError:
    return InputError(
        f"{path} is a TIFF with {page.samplesperpixel} channels that are not grey, RGB, CMYK or a "
        "palette. Save each band as a file of its own, a colour image as RGB, and a volume with "
        'one page for each slice (in tifffile, photometric="minisblack").'
    )


def _decode(path: Path, offset: int, shift: int) -> np.ndarray:
    with tifffile.TiffFile(path) as tiff:
        # Going straight to the page keeps a long stack linear.
        tiff.filehandle.seek(offset)
        page = tifffile.TiffPage(tiff, index=0)
        if page.photometric == PHOTOMETRIC.YCBCR and page.compression not in JPEG:
            return _from_ycbcr(tiff, page)
        page.dataoffsets = tuple(start + shift for start in page.dataoffsets)
        values = page.asarray(maxworkers=1)
        if page.axes.startswith("S"):
            # Unless told otherwise, tifffile saves a stack of four slices as RGB with alpha.
            if page.photometric == PHOTOMETRIC.RGB and has_fourth_image(values):
                raise _not_a_picture(path, page)
            values = np.moveaxis(values, 0, -1)
        return upright(without_alpha(_grey_or_rgb(values, page)), _orientation(page))


def _from_ycbcr(tiff: Any, page: Any) -> np.ndarray:
    """libtiff knows the subsampling and the coefficients, which tifffile leaves to its caller."""
    import imagecodecs

    index = [each.offset for each in tiff.pages].index(page.offset)
    with mmap.mmap(tiff.filehandle.fileno(), 0, access=mmap.ACCESS_READ) as content:
        values = imagecodecs.tiff_decode(content, index=index, asrgb=True)[..., :3]
    # libtiff has mirrored it as the orientation says, but never transposes.
    orientation = _orientation(page)
    return upright(upright(values, orientation - 4), orientation) if orientation > 4 else values


def _grey_or_rgb(values: np.ndarray, page: Any) -> np.ndarray:
    if page.photometric == PHOTOMETRIC.PALETTE:
        # Writers widen 8-bit colours by 256, by 257 or not at all.
        colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        return colours.astype(np.uint8).take(without_alpha(values), axis=0)
    if page.photometric == PHOTOMETRIC.SEPARATED:
        white = np.iinfo(values.dtype).max
        paper = white - values.astype(np.float64)
        return np.rint(paper[..., :3] * paper[..., 3:4] / white).astype(values.dtype)
    if values.dtype == np.uint8 and page.bitspersample in range(2, 8):
        return np.rint(values * (255 / (2**page.bitspersample - 1))).astype(np.uint8)
    return values


def _orientation(page: Any) -> int:
    return page.tags.valueof("Orientation", 1)

"""TIFF of any depth and compression. Several pages are a volume."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from fusionmetrics.errors import InputError
from fusionmetrics.images.arrays import without_alpha
from fusionmetrics.images.stored import OUR_MARK, StoredImage, upright, upright_size

JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG)
COLOUR_MODELS = (
    PHOTOMETRIC.MINISBLACK,
    PHOTOMETRIC.MINISWHITE,
    PHOTOMETRIC.RGB,
    PHOTOMETRIC.PALETTE,
    PHOTOMETRIC.SEPARATED,
)


def stored_images(path: Path) -> list[StoredImage]:
    with tifffile.TiffFile(path) as tiff:
        pages = [page.aspage() for page in tiff.pages]
        if not pages or _points_past_the_end(tiff, pages):
            raise EOFError("it ends early")
        if (tiff.is_imagej or tiff.is_ome) and "C" in tiff.series[0].axes and len(pages) > 1:
            raise InputError(f"The pages of {path} are channels. Save each as a file of its own.")
        pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages[:1]
        if len(pages) == 1:
            return [_plane(path, pages[0], None, scan=False)]
        scan = pages[0].software != OUR_MARK
        return [_plane(path, page, index, scan) for index, page in enumerate(pages)]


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


def _plane(path: Path, page: Any, index: int | None, scan: bool) -> StoredImage:
    lossy = page.compression in JPEG
    known = page.photometric in COLOUR_MODELS or lossy
    if not known or page.samplesperpixel > 5 or page.imagedepth > 1:
        raise InputError(
            f"{path} is a TIFF with {page.samplesperpixel} channels that are not grey, RGB, CMYK "
            "or a palette. Save it as grey or RGB, with one page for each slice."
        )
    return StoredImage(
        path,
        upright_size(page.imagelength, page.imagewidth, _orientation(page)),
        np.dtype(np.uint8 if page.photometric == PHOTOMETRIC.PALETTE else page.dtype),
        partial(_decode, path, page.offset),
        index,
        lossy=lossy,
        turned=_orientation(page) != 1,
        scan=scan,
        inverted=page.photometric == PHOTOMETRIC.MINISWHITE,
    )


def _decode(path: Path, offset: int) -> np.ndarray:
    with tifffile.TiffFile(path) as tiff:
        # Going straight to the page keeps a long stack linear.
        tiff.filehandle.seek(offset)
        page = tifffile.TiffPage(tiff, index=0)
        values = page.asarray(maxworkers=1)
        if page.axes.startswith("S"):
            values = np.moveaxis(values, 0, -1)
        return upright(without_alpha(_grey_or_rgb(values, page)), _orientation(page))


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

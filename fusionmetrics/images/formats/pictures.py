"""PNG, JPEG, BMP, GIF, WebP and PNM, through Pillow and round its traps."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import numpy as np
import PIL.Image
import PIL.ImageFile
import PIL.PngImagePlugin

from fusionmetrics.errors import InputError
from fusionmetrics.images.arrays import without_alpha
from fusionmetrics.images.stored import OpenedFile, StoredImage, upright, upright_size

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP")
ORIENTATION_TAG = 0x0112
PNG_SIGNATURE_LENGTH = 8
PNG_CHUNK_FRAME = 12  # bytes of length, kind and checksum

_settings_lock = threading.Lock()


def stored_images(path: Path) -> list[StoredImage]:
    with _open(path) as picture:
        if picture.format != "MPO" and getattr(picture, "is_animated", False):
            raise InputError(f"{path} is an animation. Save each frame as a file of its own.")
        orientation = _orientation(picture)
        size = upright_size(picture.height, picture.width, orientation)
        lossy = picture.format in ("JPEG", "MPO") or (
            picture.format == "WEBP" and b"VP8L" not in path.read_bytes()
        )
        decode, turned = partial(_decode, path), orientation != 1
        dtype = _dtype(picture)
    return [StoredImage(OpenedFile(path), size, dtype, decode, lossy=lossy, turned=turned)]


def check_not_turned_by_hand(picture: PIL.Image.Image, name: str) -> None:
    """Pillow copies the orientation tag to each image made from another, turned or not."""
    if picture.format is None and _orientation(picture) in range(2, 9):
        raise InputError(
            f"{name} was changed after it was opened, and still has an EXIF tag that says to turn "
            "it, so it may be upright already. If it is, give np.asarray(image). If it is not, "
            "give PIL.ImageOps.exif_transpose(image), or the path."
        )


def picture_values(picture: PIL.Image.Image) -> np.ndarray:
    """The upright values of a Pillow image, at their full depth."""
    if _loses_depth(picture):
        return upright(_deep_colour(picture), _orientation(picture))
    # Training scripts often switch this on, and a truncated file would then be padded with black.
    lenient = PIL.ImageFile.LOAD_TRUNCATED_IMAGES
    with _setting(PIL.ImageFile, "LOAD_TRUNCATED_IMAGES", False) if lenient else nullcontext():
        picture.load()
    plain = picture
    if picture.mode in ("P", "PA"):
        plain = picture.convert("RGBA")
    elif picture.mode not in ("1", "L", "LA", "RGB", "RGBA", "F") and picture.mode[0] != "I":
        plain = picture.convert("RGB")
    values = without_alpha(np.asarray(plain, _dtype(picture)))
    return upright(values, _orientation(picture))


def _loses_depth(picture: PIL.Image.Image) -> bool:
    """Whether Pillow is about to cut 16-bit colour to 8 bits."""
    tiles = getattr(picture, "tile", None)
    if not tiles or picture.mode not in ("RGB", "RGBA", "LA"):
        return False
    codec, _, _, arguments = tiles[0]
    if codec.startswith("ppm"):
        return arguments[-1] > 255
    return picture.format in ("PNG", "TIFF") and ";16" in str(arguments)


def _deep_colour(picture: Any) -> np.ndarray:
    import imagecodecs

    if picture.format != "PNG":
        raise InputError(
            f"Pillow cuts the 16-bit colour of {picture.filename or 'this image'} to 8 bits. "
            "Give the path of a PNG or TIFF file."
        )
    picture.fp.seek(0)
    return without_alpha(imagecodecs.png_decode(picture.fp.read()))


def _decode(path: Path) -> np.ndarray:
    with _open(path) as picture:
        return picture_values(picture)


def _open(path: Path) -> PIL.Image.Image:
    try:
        # Our own limit, which the user can raise, takes the place of Pillow's.
        with _setting(PIL.Image, "MAX_IMAGE_PIXELS", None):
            return PIL.Image.open(path, formats=FORMATS)
    except PIL.UnidentifiedImageError:
        raise InputError(
            f"Cannot read {path}: it is truncated, empty or not an image. "
            "Give a PNG, JPEG, BMP, TIFF, GIF, WebP, PNM, DICOM or NIfTI file."
        ) from None


@contextmanager
def _setting(module: ModuleType, name: str, value: object) -> Iterator[None]:
    with _settings_lock:
        before = getattr(module, name)
        setattr(module, name, value)
        try:
            yield
        finally:
            setattr(module, name, before)


def _dtype(picture: PIL.Image.Image) -> np.dtype:
    deep_pnm = picture.mode == "I" and picture.format == "PPM"
    if picture.mode.startswith("I;16") or deep_pnm or _loses_depth(picture):
        return np.dtype(np.uint16)
    return np.dtype({"1": bool, "I": np.int32, "F": np.float32}.get(picture.mode, np.uint8))


def _orientation(picture: Any) -> int:
    if picture.format == "PNG" and picture.tile:
        picture.info.update(_png_metadata(picture.fp))
    # The PNG class's own getexif would decode the whole image.
    return PIL.Image.Image.getexif(picture).get(ORIENTATION_TAG, 1)


def _png_metadata(file: IO[bytes]) -> dict[Any, Any]:
    """Pillow sees the chunks that follow the pixels only once it has decoded those."""
    chunks = PIL.PngImagePlugin.PngStream(file)
    start, end, kind = PNG_SIGNATURE_LENGTH, file.seek(0, os.SEEK_END), b""
    while start + PNG_CHUNK_FRAME <= end and kind != b"IEND":
        file.seek(start)
        kind, position, length = chunks.read()
        if kind in (b"eXIf", b"tEXt", b"zTXt", b"iTXt"):
            chunks.call(kind, position, length)
        start += PNG_CHUNK_FRAME + length
    return chunks.im_info

"""Saving images without loss, and the JPEG round trip that some published tables went through."""

import io
import os
from pathlib import Path

import numpy as np

from fusionmetrics._support.files import write_atomically
from fusionmetrics.errors import InputError
from fusionmetrics.images.formats import TIFF_SUFFIXES

LOSSLESS_SUFFIXES = {"uint8": (".png", *TIFF_SUFFIXES, ".bmp"), "uint16": (".png", *TIFF_SUFFIXES)}


def write_image(path: str | os.PathLike[str], array: np.ndarray) -> None:
    """Save H×W or H×W×3 values exactly, in the format that the extension names."""
    path = Path(path)
    check_writable(path, array.dtype.name)
    write_atomically(path, encode_image(array, path.suffix.lower()))


def check_writable(path: Path, dtype: str = "uint8") -> None:
    suffixes = LOSSLESS_SUFFIXES.get(dtype, TIFF_SUFFIXES)
    if path.suffix.lower() not in suffixes:
        raise InputError(
            f"Cannot save {path}: a format that changes the values would change the scores. "
            f"End the name in one of: {', '.join(suffixes)}."
        )


def through_jpeg(pixels: np.ndarray, quality: int = 75) -> np.ndarray:
    """Pixels on 0..255 as they are after Pillow has saved them as JPEG and read them back."""
    import PIL.Image

    if quality not in range(1, 101):
        raise InputError(f"The JPEG quality is {quality!r}. Give a whole number from 1 to 100.")
    if pixels.dtype != np.uint8:
        pixels = np.floor(pixels + 0.5).astype(np.uint8)
    file = io.BytesIO()
    PIL.Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return np.array(PIL.Image.open(file))


def encode_image(array: np.ndarray, suffix: str) -> bytes:
    """The content of a .png, .bmp or .tif file."""
    import imagecodecs

    array = np.ascontiguousarray(array)
    if suffix == ".png":
        # Several times quicker than the default settings, for a slightly larger file.
        strategy, filter = imagecodecs.PNG.STRATEGY.HUFFMAN_ONLY, imagecodecs.PNG.FILTER.SUB
        return bytes(imagecodecs.png_encode(array, level=1, strategy=strategy, filter=filter))
    file = io.BytesIO()
    if suffix == ".bmp":
        import PIL.Image

        PIL.Image.fromarray(array).save(file, "BMP")
    else:
        import tifffile

        photometric = "rgb" if array.ndim == 3 else "minisblack"
        tifffile.imwrite(file, array, photometric=photometric, compression="zlib")
    return file.getvalue()

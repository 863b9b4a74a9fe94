"""The stored values of a DICOM frame.

pydicom has no decoder of its own for lossless JPEG, JPEG-LS and 12-bit JPEG. This module is also
the plugin through which it has imagecodecs decode them.
"""

from functools import cache, lru_cache
from typing import Any

import imagecodecs
import numpy as np
import pydicom
from pydicom import uid
from pydicom.pixels import apply_color_lut, as_pixel_options, pixel_array
from pydicom.pixels.decoders.base import Decoder

from fusionmetrics.images.stored import OpenedFile

# The names that pydicom asks a plugin for.
DECODER_DEPENDENCIES = dict.fromkeys(
    (
        uid.JPEGExtended12Bit,
        uid.JPEGLossless,
        uid.JPEGLosslessSV1,
        uid.JPEGLSLossless,
        uid.JPEGLSNearLossless,
    ),
    ("imagecodecs",),
)


def is_available(syntax: str) -> bool:
    return syntax in DECODER_DEPENDENCIES


def frame_values(file: OpenedFile, syntax: uid.UID, frame: int, palette: bool) -> np.ndarray:
    if is_available(syntax):
        dataset = _dataset(file, file.stamp())
        values, _ = _decoder(syntax).as_array(dataset, index=frame, **as_pixel_options(dataset))
    elif syntax == uid.DeflatedExplicitVRLittleEndian:
        values = pixel_array(_dataset(file, file.stamp()), index=frame)
    else:
        values = pixel_array(file.path, index=frame)
    return _colours(values, _dataset(file, file.stamp())) if palette else values


def decode_jpeg(content: bytes, runner: Any) -> bytes:
    """One frame's samples as they are stored: pydicom converts the colours and signs."""
    if runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        values = imagecodecs.jpegls_decode(content)
    else:
        unconverted = "RGB" if runner.samples_per_pixel == 3 else None
        values = imagecodecs.jpeg8_decode(
            content, colorspace=unconverted, outcolorspace=unconverted
        )
    runner.set_option(
        "planar_configuration", int(values.shape[:2] != (runner.rows, runner.columns))
    )
    return values.astype(runner.pixel_dtype).tobytes()


@cache
def _decoder(syntax: uid.UID) -> Decoder:
    """Our own, so that pydicom's stay as the user's program has them."""
    decoder = Decoder(syntax)
    decoder.add_plugin("imagecodecs", (__name__, decode_jpeg.__name__))
    return decoder


@lru_cache(maxsize=4)
def _dataset(file: OpenedFile, stamp: object) -> pydicom.Dataset:
    """Remembered, or each frame would read the whole file again."""
    return pydicom.dcmread(file.path)


def _colours(indices: np.ndarray, dataset: pydicom.Dataset) -> np.ndarray:
    # Entries of 8 bits may be held in 16-bit words (PS3.3 C.7.6.3.1.5).
    colours = apply_color_lut(indices, dataset)[..., :3]
    wide = dataset.RedPaletteColorLookupTableDescriptor[2] == 16 or colours.max() > 255
    return (colours >> 8 if wide and colours.itemsize > 1 else colours).astype(np.uint8)

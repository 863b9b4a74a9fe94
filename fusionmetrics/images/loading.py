"""The public entry: anything that users call an image becomes an `Image`."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from fusionmetrics.errors import InputError
from fusionmetrics.images.arrays import as_values
from fusionmetrics.images.formats import open_images
from fusionmetrics.images.image import Image, Range
from fusionmetrics.images.levels import to_image
from fusionmetrics.images.medical.windows import own_window
from fusionmetrics.images.ranges import DataRange, spread_range
from fusionmetrics.images.sizes import MAX_PIXELS, check_limit, check_sizes
from fusionmetrics.images.stored import reading

# An array, tensor, PIL image, path or Image. Naming them would import torch.
ImageLike: TypeAlias = Any


def load_image(
    x: ImageLike,
    data_range: DataRange = None,
    *,
    name: str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Image:
    """Check an array, tensor, PIL image or file, and put it on 0..255.

    `data_range` is a maximum or a (low, high), and applies unless `x` is 8-bit. Messages call a
    file by its path and anything else by `name`. `x` is never changed.
    """
    if isinstance(x, Image):
        return x
    name = name or "the image"
    (given,) = spread_range(data_range, [name])
    if isinstance(x, str | os.PathLike):
        return _from_file(Path(x).expanduser(), given, max_pixels)
    if _is_pillow_image(x):
        from fusionmetrics.images.formats.pictures import picture_values

        if _is_unread_tiff(x):
            return _from_file(Path(x.filename), given, max_pixels)
        name = str(getattr(x, "filename", "") or name)
        check_limit(name, (x.height, x.width), max_pixels)
        with reading(name):
            x = picture_values(x)
    values = as_values(x, name)
    check_limit(name, (values.shape[0], values.shape[1]), max_pixels)
    return to_image(values, given, name)


def load_images(
    images: Mapping[str, ImageLike], data_range: DataRange = None, *, max_pixels: int = MAX_PIXELS
) -> list[Image]:
    """Load images by role, such as "a", "b" and "fused", and check that their sizes agree."""
    ranges = spread_range(data_range, list(images))
    loaded = [
        load_image(x, given, name=f"image {role!r}", max_pixels=max_pixels)
        for (role, x), given in zip(images.items(), ranges, strict=True)
    ]
    check_sizes(loaded)
    return loaded


def _is_pillow_image(x: Any) -> bool:
    return isinstance(x, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def _is_unread_tiff(picture: Any) -> bool:
    """Pillow scrambles some rotated TIFFs and cuts deep ones, so we read the file ourselves."""
    is_tiff = picture.format == "TIFF"
    return is_tiff and bool(picture.tile and picture.filename) and not picture.is_animated


def _from_file(path: Path, given: Range | None, max_pixels: int) -> Image:
    stored, *others = open_images(path, max_pixels)
    if others:
        raise InputError(
            f"{path} is a volume of {len(others) + 1} slices, not one image. "
            "The commands `fusionmetrics score`, `fuse` and `run` take volumes slice by slice."
        )
    return stored.read(given, own_window([stored], given))

"""The public entry: anything that users call an image becomes an `Image`."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from fusionmetrics._support.threads import thread_count, thread_map
from fusionmetrics.errors import InputError
from fusionmetrics.images.arrays import as_values, is_batch
from fusionmetrics.images.filling import Candidate, check_filled
from fusionmetrics.images.formats import open_images
from fusionmetrics.images.image import Image
from fusionmetrics.images.levels import to_image
from fusionmetrics.images.ranges import DataRange, spread_range
from fusionmetrics.images.scales import Scale, given_scales
from fusionmetrics.images.sizes import MAX_PIXELS, check_limit, check_sizes
from fusionmetrics.images.stored import reading

# An array, tensor, PIL image, path or Image. Naming them would import torch.
ImageLike: TypeAlias = Any
# An image, and what its range is judged by. An `Image` was judged before.
_Loaded: TypeAlias = tuple[Image, Candidate | None]


def load_image(
    x: ImageLike,
    data_range: DataRange = None,
    *,
    name: str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Image:
    """Check an array, tensor, PIL image or file, and put it on 0..255.

    `data_range` is a maximum or a (low, high), and applies unless `x` is 8-bit. It is believed,
    however dark the image. Messages call a file by its path and anything else by `name`. `x` is
    never changed.
    """
    name = name or "the image"
    (given,) = spread_range(data_range, [name])
    return _load_one(x, Scale("", given, own=given is not None), name, max_pixels)


def load_images(
    images: Mapping[str, ImageLike], data_range: DataRange = None, *, max_pixels: int = MAX_PIXELS
) -> list[Image]:
    """Load images by role, such as "a", "b" and "fused", and check that their sizes agree."""
    loaded = [
        _load_one(images[scale.role], scale, f"image {scale.role!r}", max_pixels)
        for scale in given_scales(data_range, list(images))
    ]
    check_sizes(loaded)
    return loaded


def load_batch(x: ImageLike, scale: Scale) -> list[Image]:
    """One role's image, batch or list of images. Their range is judged over them all."""
    role = scale.role
    if not is_batch(x):
        return [_load_one(x, scale, f"image {role!r}", MAX_PIXELS)]
    if not len(x):
        raise InputError(f"The batch {role!r} is empty. Give at least one image.")

    def load(index: int) -> _Loaded:
        return _load(x[index], scale, f"image {index} of {role!r}", MAX_PIXELS)

    indices = range(len(x))
    loaded = thread_map(load, indices) if len(x) >= 2 * thread_count() else list(map(load, indices))
    check_filled(f"the batch {role!r}", (judged for _, judged in loaded if judged))
    return [image for image, _ in loaded]


def _load_one(x: ImageLike, scale: Scale, name: str, max_pixels: int) -> Image:
    image, judged = _load(x, scale, name, max_pixels)
    if judged:
        check_filled(image.name, [judged])
    return image


def _load(x: ImageLike, scale: Scale, name: str, max_pixels: int) -> _Loaded:
    if isinstance(x, Image):
        return x, None
    if isinstance(x, str | os.PathLike):
        return _from_file(Path(x).expanduser(), scale, max_pixels)
    if _is_pillow_image(x):
        from fusionmetrics.images.formats.pictures import check_not_turned_by_hand, picture_values

        if _is_unread_tiff(x):
            return _from_file(Path(x.filename), scale, max_pixels)
        name = str(getattr(x, "filename", "") or name)
        check_limit(name, (x.height, x.width), max_pixels)
        with reading(name):
            check_not_turned_by_hand(x, name)
            x = picture_values(x)
    values = as_values(x, name)
    check_limit(name, (values.shape[0], values.shape[1]), max_pixels)
    scale = scale.for_type(values.dtype)
    return to_image(values, scale.range, name), Candidate(values.dtype, scale, lambda: values)


def _is_pillow_image(x: Any) -> bool:
    return isinstance(x, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def _is_unread_tiff(picture: Any) -> bool:
    """Pillow scrambles some rotated TIFFs and cuts deep ones, so we read the file ourselves."""
    is_tiff = picture.format == "TIFF"
    return is_tiff and bool(picture.tile and picture.filename) and not picture.is_animated


def _from_file(path: Path, scale: Scale, max_pixels: int) -> _Loaded:
    stored, *others = open_images(path, max_pixels)
    if others:
        raise InputError(
            f"{path} is a volume of {len(others) + 1} slices, not one image. "
            "The commands `fusionmetrics score`, `fuse` and `run` take volumes slice by slice."
        )
    stored, scale = stored.decoded_once(), scale.for_file([stored])
    image = stored.read(scale.data_range, scale.window)
    return image, Candidate(stored.dtype, scale, stored.measured_values)

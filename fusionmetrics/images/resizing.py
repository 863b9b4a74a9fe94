"""The two ways to make sizes agree, both only on request."""

from dataclasses import replace

import numpy as np

from fusionmetrics.images.image import Image, Size


def crop(image: Image, size: Size) -> Image:
    """The top-left part, which networks keep when they cut to a multiple of their stride."""
    return replace(image, pixels=np.ascontiguousarray(image.pixels[: size[0], : size[1]]))


def resize(image: Image, size: Size) -> Image:
    """Pillow's bicubic filter. An 8-bit image stays 8-bit."""
    import PIL.Image

    def resized(values: np.ndarray) -> np.ndarray:
        picture = PIL.Image.fromarray(values).resize(size[::-1], PIL.Image.Resampling.BICUBIC)
        return np.asarray(picture).clip(0, 255)

    pixels = image.pixels
    if pixels.ndim == 2:
        return replace(image, pixels=resized(pixels))
    return replace(image, pixels=np.dstack([resized(pixels[..., c]) for c in range(3)]))


FITS = {"crop": crop, "resize": resize}

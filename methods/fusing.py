"""From loaded images, through a method's function, to an image of whole levels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fusionmetrics.errors import InputError
from fusionmetrics.images import Image, grey
from fusionmetrics.methods.levels import to_levels
from fusionmetrics.methods.options import Output
from fusionmetrics.methods.registry import Method, check_number_of_sources
from fusionmetrics.methods.result_checks import check_scale, read_result

# Float32 cannot hold k/255, so a mean of two levels falls either side of the half.
_SLACK = {"float32": 1e-4, "float64": 0}


def fuse_images(
    method: Method,
    function: Callable[..., Any],
    sources: Sequence[Image],
    *,
    output: Output,
    pad: int,
    own_range: bool,
) -> np.ndarray:
    """Call `function`, which is the method with its options, and round what it returns."""
    check_number_of_sources(method.id, method.stacks, len(sources))
    height, width = sources[0].size
    padded = height + -height % pad, width + -width % pad
    _check_sizes(method, sources, padded)
    white = _white(sources, own_range)
    # Deep files that hold 8-bit pictures give the 8-bit result, so that they score the same.
    top = 255 if all(image.pixels.dtype == np.uint8 for image in sources) else white
    colours = [image.pixels for image in sources if image.pixels.ndim == 3]
    makes_colour = method.colour is True

    result = function(*(_argument(method, image, padded) for image in sources))
    fused = read_result(method, result, padded, makes_colour and bool(colours))[:height, :width]
    if not np.isfinite(fused).all():
        raise InputError(
            f"{method.id} returned NaN or infinity at {np.count_nonzero(~np.isfinite(fused))} of "
            f"{fused.size} values. Look for a division by zero in it, or for damaged weights."
        )
    if method.check_scale and output in ("plain", "truncate"):
        check_scale(method, fused, sources)
    levels = to_levels(fused, method.scale, output, top, _SLACK[method.dtype])

    if colours and levels.ndim == 2 and not makes_colour:
        from fusionmetrics.methods.chroma import with_chroma

        levels = with_chroma(levels, top, colours)
    if top != white:
        return to_levels(np.arange(256.0), 255, "plain", white)[levels]
    return levels


def _check_sizes(method: Method, sources: Sequence[Image], padded: tuple[int, int]) -> None:
    a = sources[0]
    height, width = a.size
    for b in sources:
        if b.size != a.size:
            raise InputError(f"{a.name} and {b.name} differ in size. Register and crop them first.")
    if min(padded) < method.min_size:
        raise InputError(
            f"{method.id} needs images of at least {method.min_size}×{method.min_size} pixels, "
            f"but {a.name} is {width}×{height}. Use larger images or another method."
        )
    if needed := method.bytes_per_pixel * height * width * len(sources) // 2:
        from psutil import virtual_memory

        if needed > (present := virtual_memory().total):
            raise InputError(
                f"{method.id} needs about {needed / 1e9:.0f} GB for {width}×{height} pixels, "
                f"and this machine has {present / 1e9:.0f} GB. Use smaller images or "
                "another method."
            )


def _white(sources: Sequence[Image], own_range: bool) -> int:
    """The result's highest level."""
    deep = [
        image
        for image in sources
        if np.dtype(image.dtype).kind == "f"
        or (np.dtype(image.dtype).itemsize > 1 and tuple(image.range) != (0, 255))
    ]
    if not deep:
        return 255
    low, high = deep[0].range
    alike = all(np.dtype(each.dtype).kind != "f" and each.range == (low, high) for each in deep)
    return int(high) if own_range and alike and low == 0 and 255 < high < 65535 else 65535


def _argument(method: Method, image: Image, size: tuple[int, int]) -> np.ndarray:
    """A fresh array in the form that the method was promised."""
    pixels = image.pixels
    if size != image.size:
        margins = [(0, size[0] - image.size[0]), (0, size[1] - image.size[1]), (0, 0)]
        pixels = np.pad(pixels, margins[: pixels.ndim], mode="reflect")
    if pixels.ndim == 3 and not method.colour:
        pixels = grey(pixels)
    elif pixels.ndim == 2 and method.colour is True:
        pixels = np.dstack([pixels] * 3)
    return np.divide(pixels, 255 / method.scale, dtype=method.dtype)

"""The size limit, and the rule that sizes agree."""

from collections.abc import Sequence
from typing import Protocol

from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Size

MAX_PIXELS = 100_000_000


class Sized(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def size(self) -> Size: ...


def size_text(size: Sequence[int]) -> str:
    """Width × height, as image viewers show it."""
    return f"{size[1]}×{size[0]}"


def check_limit(name: str, size: Size, max_pixels: int) -> None:
    pixels = size[0] * size[1]
    if pixels > max_pixels:
        raise InputError(
            f"{name} is {size_text(size)} ({pixels / 1e6:.4g} megapixels), over the limit of "
            f"{max_pixels / 1e6:.4g} megapixels. If there is memory for it, raise the limit with "
            f"--max-pixels {pixels} (max_pixels= in Python)."
        )


def size_difference(images: Sequence[Sized]) -> str | None:
    """Each image's size in words, or None where they agree."""
    if all(image.size == images[0].size for image in images):
        return None
    return ", ".join(f"{image.name} is {size_text(image.size)}" for image in images)


def check_sizes(images: Sequence[Sized]) -> None:
    if difference := size_difference(images):
        raise InputError(
            f"The sizes differ (width×height): {difference}. Crop or resize them to one size first."
        )

"""The size of a pair's images, and how labels fit it if the run cropped them."""

from dataclasses import dataclass

from fusionmetrics._support.names import listed
from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Size
from fusionmetrics.images.sizes import size_text


@dataclass(frozen=True)
class Frame:
    size: Size
    #: The sizes of the sources' files, if the run kept only their top-left part.
    uncropped: frozenset[Size] = frozenset()

    @property
    def largest(self) -> Size:
        rows, columns = map(max, zip(self.size, *self.uncropped, strict=True))
        return rows, columns

    def check(self, size: Size, what: object) -> None:
        """Refuse labels or predictions that say they were made for another size."""
        if size != self.size and size not in self.uncropped:
            raise InputError(
                f"{what} is for an image of {size_text(size)}, but this pair's images are "
                f"{size_text(self.size)}. Make it again for that size, or check that it is of "
                "this dataset."
            )

    def size_for_fractions(self, what: object) -> Size:
        """The size to which labels refer that are given as fractions of the image."""
        if len(self.uncropped) > 1:
            raise InputError(
                f"{what} gives fractions of the image, but the run cropped sources of two sizes "
                f"({listed(map(size_text, sorted(self.uncropped)))}), so its boxes cannot be "
                "placed. Give the labels as Pascal VOC or COCO files, which are in pixels."
            )
        return self.largest

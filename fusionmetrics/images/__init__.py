"""Images in and out: whatever the user has becomes grey levels on 0..255, or a clear error."""

from fusionmetrics.images.arrays import batch_size
from fusionmetrics.images.colour import LUMA, grey
from fusionmetrics.images.image import Image
from fusionmetrics.images.loading import ImageLike, load_image, load_images
from fusionmetrics.images.medical.windows import Window
from fusionmetrics.images.notes import result_notes
from fusionmetrics.images.ranges import DataRange, spread_range
from fusionmetrics.images.sizes import MAX_PIXELS, check_sizes
from fusionmetrics.images.writing import through_jpeg, write_image

__all__ = [
    "LUMA",
    "MAX_PIXELS",
    "DataRange",
    "Image",
    "ImageLike",
    "Window",
    "batch_size",
    "check_sizes",
    "grey",
    "load_image",
    "load_images",
    "result_notes",
    "spread_range",
    "through_jpeg",
    "write_image",
]

"""Folders of distinct pairs for the harness's benchmarks."""

import numpy as np
import tifffile
from speed_inputs import triple

from fusionmetrics.images import write_image


def photographs(folder, count, shape, kind="natural", roles=("ir", "vi")):
    """Each pair is shifted differently, so that no stored result can serve another."""
    for role, image in zip(roles, triple(kind, shape), strict=False):
        (folder / role).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            shifted = np.roll(image, divmod(number, shape[1]), axis=(0, 1))
            if kind == "float":
                tifffile.imwrite(folder / role / f"{number}.tif", shifted)
            else:
                write_image(folder / role / f"{number}.png", shifted)
    return folder

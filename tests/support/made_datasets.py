"""Folders of distinct pairs for the harness's benchmarks."""

import numpy as np
from speed_inputs import triple

from fusionmetrics.images import write_image


def photographs(folder, count, shape):
    """Each pair is shifted differently, so that no stored result can serve another."""
    a, b, _ = triple("natural", shape)
    for number in range(count):
        shift = divmod(number, shape[1])
        for role, image in (("ir", a), ("vi", b)):
            write_image(folder / role / f"{number}.png", np.roll(image, shift, axis=(0, 1)))
    return folder

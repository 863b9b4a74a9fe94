"""Fusion in a Laplacian pyramid."""

import numpy as np

from fusionmetrics._support.threads import thread_map
from fusionmetrics.citations import Citation
from fusionmetrics.methods.options import Levels
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.pyramids import rockinger_expand, rockinger_reduce
from fusionmetrics.methods.transforms.selection import Selection, select
from fusionmetrics.numerics.borders import pad


@declare(
    "lp",
    label="LP",
    citation=Citation(
        "Burt, P. J. and Adelson, E. H.",
        1983,
        "The Laplacian Pyramid as a Compact Image Code",
        "IEEE Transactions on Communications",
        volume=31,
        number=4,
        pages="532-540",
    ),
    scale=255,
)
def lp(
    a: np.ndarray, b: np.ndarray, *, levels: Levels = 4, rule: Selection = "consistency"
) -> np.ndarray:
    """The mean of the Laplacian pyramids' tops, with bands selected by `rule`."""
    if levels == 0:
        return (a + b) / 2
    (low_a, band_a), (low_b, band_b) = thread_map(_low_and_band, (a, b))
    low = lp(low_a, low_b, levels=levels - 1, rule=rule)
    fused = rockinger_expand(low) + select(band_a, band_b, rule)
    return fused[: a.shape[0], : a.shape[1]]


def _low_and_band(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    even = pad(image, [(0, side % 2) for side in image.shape], "reflect")
    low = rockinger_reduce(even)
    return low, even - rockinger_expand(low)

"""Fusion in a Laplacian pyramid."""

import numpy as np

from fusionmetrics._support.threads import thread_map
from fusionmetrics.methods.options import Levels
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.padding import pad_to_multiple
from fusionmetrics.methods.transforms.pyramids import ROCKINGER
from fusionmetrics.methods.transforms.selection import Selection, select


@declare(
    "lp",
    label="LP",
    citation="Burt and Adelson, IEEE Transactions on Communications 31(4), 1983",
    scale=255,
)
def lp(
    a: np.ndarray, b: np.ndarray, *, levels: Levels = 4, rule: Selection = "consistency"
) -> np.ndarray:
    """The mean of the Laplacian pyramids' tops, with bands selected by `rule`."""
    if levels == 0:
        return (a + b) / 2
    (low_a, band_a), (low_b, band_b) = thread_map(_split, (a, b))
    fused = select(band_a, band_b, rule)
    fused += ROCKINGER.up(lp(low_a, low_b, levels=levels - 1, rule=rule), fused.shape)
    return fused[: a.shape[0], : a.shape[1]]


def _split(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    image = pad_to_multiple(image, 2, "whole-sample")
    low = ROCKINGER.down(image)
    image -= ROCKINGER.up(low, image.shape)
    return low, image

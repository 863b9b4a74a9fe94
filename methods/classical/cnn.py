"""Fusion in a pyramid, weighted by a Siamese network."""

from pathlib import Path
from typing import Literal

import numpy as np

from fusionmetrics.methods.networks.siamese import weight_map
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.filters import correlate
from fusionmetrics.methods.transforms.pyramids import MIRRORED
from fusionmetrics.methods.weights import WeightFile

_MATCH = 0.6


@declare(
    "cnn",
    label="CNN",
    citation="Liu, Chen, Cheng, Peng and Wang, International Journal of Wavelets, "
    "Multiresolution and Information Processing 16(3), 2018",
    min_size=15,
    trained_on=("imagenet",),
    parameters=435_200,
    weights=WeightFile(
        folder="CNN",
        name="cnnmodel.mat",
        url="https://raw.githubusercontent.com/xingchenzhang/VIFB/"
        "22b2ea9d91499cc5962d9bdcae9c290270f0fade/methods/CNN/model/cnnmodel.mat",
        sha256="f826e6739aa6cea943a1323642468760102fc735ff090cd83ab28d998ba76a20",
        terms="By Yu Liu, as distributed with VIFB: free for research only; cite the paper.",
    ),
)
def cnn(
    a: np.ndarray,
    b: np.ndarray,
    *,
    weights: Path,
    pyramid: Literal["laplacian", "contrast"] = "laplacian",
) -> np.ndarray:
    """Pyramid bands mixed by a Siamese network's weight map where they match, else selected.

    Args:
        pyramid: `contrast` takes ratios of levels for their differences, after Wang et al.,
            Sensors 20(8), 2020. It is our reading of their abstract.
    """
    weight = weight_map(a, b, weights)
    levels = min(a.shape).bit_length() - 1
    if pyramid == "laplacian":
        return _fuse(a, b, weight, levels, contrast=False)
    # Without the offset, ratios next to a black background would dominate.
    return _fuse(a + 1, b + 1, weight, levels, contrast=True) - 1


def _fuse(
    a: np.ndarray, b: np.ndarray, weight: np.ndarray, levels: int, contrast: bool
) -> np.ndarray:
    if levels == 1:
        return _mix(a, b, weight)
    low_a, low_b, low_weight = map(MIRRORED.down, (a, b, weight))
    for image, low in (a, low_a), (b, low_b):
        blurred = MIRRORED.up(low, image.shape)
        image -= blurred
        if contrast:
            image /= blurred
    band = _mix(a, b, weight)
    blurred = MIRRORED.up(_fuse(low_a, low_b, low_weight, levels - 1, contrast), band.shape)
    return blurred + (band * blurred if contrast else band)


def _mix(x: np.ndarray, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    energy_x, energy_y, shared = (
        correlate(p * q, (1, 1, 1), "corner-zero") for p, q in ((x, x), (y, y), (x, y))
    )
    alike = 2 * shared > _MATCH * (energy_x + energy_y + np.finfo(float).eps)
    weight = np.where(alike, weight, energy_x > energy_y)
    return weight * x + (1 - weight) * y

"""Fusion in a pyramid, weighted by a Siamese network."""

from pathlib import Path
from typing import Literal

import numpy as np

from fusionmetrics.citations import Citation
from fusionmetrics.methods.networks.siamese import weight_map
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.pyramids import expand, reduce
from fusionmetrics.methods.transforms.rockinger import pad_with_zero_corners
from fusionmetrics.methods.weights import WeightFile
from fusionmetrics.numerics.filters import correlate

_MATCH_THRESHOLD = 0.6


@declare(
    "cnn",
    tasks=("infrared-visible", "medical"),
    label="CNN",
    citation=Citation(
        "Liu, Y. and Chen, X. and Cheng, J. and Peng, H. and Wang, Z.",
        2018,
        "Infrared and Visible Image Fusion with Convolutional Neural Networks",
        "International Journal of Wavelets, Multiresolution and Information Processing",
        volume=16,
        number=3,
        pages="1850018",
    ),
    min_size=15,
    trained_on=("imagenet",),
    licence="research only",
    training_data="Sharp and blurred patches of natural photographs",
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
    levels = int(np.log2(min(a.shape)))
    if pyramid == "laplacian":
        return _fuse_pyramids(a, b, weight, levels, contrast=False)
    # Without the offset, ratios next to a black background would dominate.
    return _fuse_pyramids(a + 1, b + 1, weight, levels, contrast=True) - 1


def _fuse_pyramids(
    a: np.ndarray, b: np.ndarray, weight: np.ndarray, levels: int, contrast: bool
) -> np.ndarray:
    if levels == 1:
        return _fuse_bands(a, b, weight)
    low_a, low_b = reduce(a), reduce(b)
    low = _fuse_pyramids(low_a, low_b, reduce(weight), levels - 1, contrast)
    blurred_a, blurred_b, blurred = (expand(image, a.shape) for image in (low_a, low_b, low))
    band_a, band_b = a - blurred_a, b - blurred_b
    if contrast:
        return blurred + blurred * _fuse_bands(band_a / blurred_a, band_b / blurred_b, weight)
    return blurred + _fuse_bands(band_a, band_b, weight)


def _fuse_bands(x: np.ndarray, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weighted mean where the bands match; elsewhere the one with more local energy."""
    energy_x, energy_y = _sum_3x3(x * x), _sum_3x3(y * y)
    match = 2 * _sum_3x3(x * y) / (energy_x + energy_y + np.finfo(float).eps)
    weight = np.where(match > _MATCH_THRESHOLD, weight, energy_x > energy_y)
    return weight * x + (1 - weight) * y


def _sum_3x3(image: np.ndarray) -> np.ndarray:
    return correlate(pad_with_zero_corners(image, 1), (1, 1, 1), None)

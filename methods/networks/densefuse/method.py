from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "densefuse",
    label="DenseFuse",
    citation="Li and Wu, IEEE Trans. Image Processing 28(5), 2019",
    scale=255,
    output="truncate",
    min_size=2,
    trained_on=("ms-coco",),
    parameters=74_193,
    weights=WeightFile(
        folder="DenseFuse",
        name="densefuse_gray.model",
        url=GITHUB + "hli1221/densefuse-pytorch/4394b63e9295db1c6b7a5c3664551c90f0605f2b/"
        "models/densefuse_gray.model",
        sha256="b34cf3650f04161b31ac2467decfeedf7eba39165b7618f846e0f298ecd2ac65",
        terms="They are Hui Li's and carry no licence: cite the paper, and do not pass them on.",
    ),
)
def densefuse(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """A densely connected autoencoder that decodes the mean of the sources' features.

    This is the first author's PyTorch release, whose result is close to the pixel mean.
    """
    from fusionmetrics.methods.networks.densefuse.network import build
    from fusionmetrics.methods.networks.layers import apply

    return apply(build, weights, a, b)

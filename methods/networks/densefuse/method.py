from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "densefuse",
    label="DenseFuse",
    citation=Citation(
        "Li, H. and Wu, X.-J.",
        2019,
        "DenseFuse: A Fusion Approach to Infrared and Visible Images",
        "IEEE Transactions on Image Processing",
        "10.1109/TIP.2018.2887342",
        volume=28,
        number=5,
        pages="2614-2623",
    ),
    scale=255,
    output="truncate",
    min_size=2,
    tasks=("infrared-visible",),
    licence="none",
    training_data="40,000 grey images of MS-COCO",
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
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.densefuse.network import build

    return runtime.run(build, weights, a, b)

from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "emma",
    label="EMMA",
    citation=Citation(
        "Zhao, Z. and others",
        2024,
        "Equivariant Multi-Modality Image Fusion",
        "Proc. IEEE/CVF Conference on Computer Vision and Pattern Recognition (CVPR)",
    ),
    tasks=("infrared-visible", "medical"),
    output="stretch",
    min_size=32,
    bytes_per_pixel=400,
    licence="none",
    training_data="MSRS",
    trained_on=("msrs:train",),
    parameters=1_517_657,
    note="checked on synthetic weights only: the authors' file is untried",
    weights=WeightFile(
        folder="EMMA",
        name="EMMA.pth",
        url=GITHUB + "Zhaozixiang1228/MMIF-EMMA/9983ca2f627588cd001ed08e21eadf1ab5c48beb/"
        "model/EMMA.pth",
        git_blob="46f382475767323b83f3f7f52dc2bed0ac6b7476",
        terms="They are Zixiang Zhao's and carry no licence: cite the paper, and do not pass them "
        "on. We have not tried this file.",
    ),
)
def emma(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """A U-shaped network of transformer and convolutional blocks, with an encoder per source."""
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.emma.network import build

    return runtime.run(build, weights, a, b)

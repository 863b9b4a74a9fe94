from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "matr",
    label="MATR",
    citation=Citation(
        "Tang, W. and He, F. and Liu, Y. and Duan, Y.",
        2022,
        "MATR: Multimodal Medical Image Fusion via Multiscale Adaptive Transformer",
        "IEEE Transactions on Image Processing",
        volume=31,
        pages="5134-5149",
    ),
    tasks=("medical",),
    output="truncate",
    bytes_per_pixel=400,
    licence="none",
    training_data="The Whole Brain Atlas",
    trained_on=("whole-brain-atlas",),
    parameters=11_574,
    note="made for PET or SPECT with MRI; with CT it loses the bone",
    weights=WeightFile(
        folder="MATR",
        name="model_10.pth",
        url=GITHUB + "tthinking/MATR/b427644d4dab600a805cf2711d8a31232aaa2ca5/models/model_10.pth",
        sha256="523f6be0ef0330a84c473a7ad2e037a7eb1a98584021c4772dfd317c1c0ddaab",
        terms="They are Wei Tang's and carry no licence: cite the paper, and do not pass them on.",
    ),
)
def matr(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """Convolutions that adapt to the whole image, and transformer blocks, at three depths."""
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.matr.network import build

    return runtime.run(build, weights, a, b)

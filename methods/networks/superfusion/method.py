from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "superfusion",
    label="SuperFusion",
    citation=Citation(
        "Tang, L. and Deng, Y. and Ma, Y. and Huang, J. and Ma, J.",
        2022,
        "SuperFusion: A Versatile Image Registration and Fusion Network with Semantic Awareness",
        "IEEE/CAA Journal of Automatica Sinica",
        "10.1109/JAS.2022.106082",
        volume=9,
        number=12,
        pages="2121-2137",
    ),
    scale=1,
    tasks=("infrared-visible",),
    licence="MIT",
    training_data="MSRS",
    trained_on=("msrs:train",),
    bytes_per_pixel=750,
    parameters=126_609,
    weights=WeightFile(
        folder="SuperFusion",
        name="MSRS.pth",
        url=GITHUB + "Linfeng-Tang/SuperFusion/b0fbb86e26825a677c0e6d59b45e62bd7fbda98a/"
        "checkpoint/MSRS.pth",
        git_blob="cc45bbde165d64ee89309bdca93733e8c8e4cbfc",
        terms="They are Linfeng Tang's, under the MIT licence. Cite the paper.",
    ),
)
def superfusion(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """SuperFusion's fusion branch: two encoders, mixed by a recurrent spatial attention.

    The sources must be registered already; the registration branch is not run.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.superfusion.network import build

    return runtime.run(build, weights, a, b)

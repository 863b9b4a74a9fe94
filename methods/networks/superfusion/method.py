from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "superfusion",
    label="SuperFusion",
    citation="Tang, Deng, Ma, Huang and Ma, IEEE/CAA J. Automatica Sinica 9(12), 2022",
    scale=1,
    trained_on=("msrs",),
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
    from fusionmetrics.methods.networks.layers import apply
    from fusionmetrics.methods.networks.superfusion.network import build

    return apply(build, weights, a, b)

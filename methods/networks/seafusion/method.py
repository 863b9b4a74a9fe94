from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "seafusion",
    label="SeAFusion",
    citation=Citation(
        "Tang, L. and Yuan, J. and Ma, J.",
        2022,
        "Image fusion in the loop of high-level vision tasks: A semantic-aware real-time "
        "infrared and visible image fusion network",
        "Information Fusion",
        "10.1016/j.inffus.2021.12.004",
        volume=82,
        pages="28-42",
    ),
    tasks=("infrared-visible",),
    output="stretch-floor",
    licence="MIT",
    training_data="MSRS",
    trained_on=("msrs:train",),
    parameters=166_657,
    weights=WeightFile(
        folder="SeAFusion",
        name="SeAFusion.pth",
        url=GITHUB + "Linfeng-Tang/VIF-Benchmark/23f2e51fc1b084310d998999222ce02dc364b6eb/"
        "Checkpoint/SeAFusion/SeAFusion.pth",
        sha256="8d65a7f9a50f36349803368cf9920f40420776995e7e8cc8a56d8d30e499431d",
        terms="They are Linfeng Tang's, under the MIT licence. Cite the paper.",
    ),
)
def seafusion(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """Dense blocks with gradient residuals, trained together with a segmentation network."""
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.seafusion.network import build

    return runtime.run(build, weights, a, b)

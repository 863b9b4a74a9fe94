from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "reconet",
    label="ReCoNet",
    citation=Citation(
        "Huang, Z. and Liu, J. and Fan, X. and Liu, R. and Zhong, W. and Luo, Z.",
        2022,
        "ReCoNet: Recurrent Correction Network for Fast and Efficient Multi-modality Image Fusion",
        "Proc. European Conference on Computer Vision (ECCV)",
    ),
    tasks=("infrared-visible",),
    licence="MIT",
    training_data="not named by the authors' repository",
    parameters=7_527,
    weights=WeightFile(
        folder="ReCoNet",
        name="params.pth",
        url=GITHUB + "dlut-dimt/ReCoNet/0870f5f37852ace85850d9fd2d4570eb57682d22/"
        "archive/params.pth",
        sha256="d4f013c85e48d10d4f6c8b6574f16e4fe9cb5df48c77fc17c1e524f04bb3c290",
        terms="They are the ReCoNet authors', under the MIT licence. Cite the paper.",
    ),
)
def reconet(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """One small network with attention and dilated layers, which corrects its result three times.

    This is the version that the authors name as the paper's. It has no registration step.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.reconet.network import build

    return runtime.run(build, weights, a, b)

from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "swinfusion",
    label="SwinFusion",
    citation=Citation(
        "Ma, J. and Tang, L. and Fan, F. and Huang, J. and Mei, X. and Ma, Y.",
        2022,
        "SwinFusion: Cross-domain Long-range Learning for General Image Fusion via Swin "
        "Transformer",
        "IEEE/CAA Journal of Automatica Sinica",
        "10.1109/JAS.2022.105686",
        volume=9,
        number=7,
        pages="1200-1217",
    ),
    scale=1,
    min_size=8,
    tasks=("infrared-visible",),
    licence="none",
    training_data="MSRS",
    trained_on=("msrs:train",),
    parameters=965_251,
    weights=WeightFile(
        folder="SwinFusion",
        name="10000_E.pth",
        url=GITHUB + "Linfeng-Tang/SwinFusion/ceeec3fe935630b4d1f2f545984a7a6cb5133f62/"
        "Model/Infrared_Visible_Fusion/Infrared_Visible_Fusion/models/10000_E.pth",
        git_blob="67788c10509e2e63b81190ad56c206de5eb514c5",
        terms="They are Linfeng Tang's and carry no licence of their own (the authors refer to "
        "SwinIR's Apache-2.0): cite the paper, and do not pass them on.",
    ),
)
def swinfusion(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """Shifted-window self-attention within each source, and cross-attention between them."""
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.swinfusion.network import build

    return runtime.run(build, weights, a, b)

from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "sage",
    label="SAGE",
    citation=Citation(
        "Wu, G. and Liu, H. and Fu, H. and Peng, Y. and Liu, J. and Fan, X. and Liu, R.",
        2025,
        "Every SAM Drop Counts: Embracing Semantic Priors for Multi-Modality Image Fusion and "
        "Beyond",
        "Proc. IEEE/CVF Conference on Computer Vision and Pattern Recognition (CVPR)",
        pages="17882-17891",
    ),
    tasks=("infrared-visible",),
    min_size=4,
    bytes_per_pixel=400,
    licence="MIT",
    training_data="FMB",
    trained_on=("fmb",),
    parameters=135_617,
    weights=WeightFile(
        folder="SAGE",
        name="checkpoints.pt",
        url=GITHUB + "RollingPlain/SAGE_IVIF/377fdbef6b8b6ccbd1139358ad66bb41ea084dc1/"
        "checkpoints/checkpoints.pt",
        sha256="ecfde477ca4cd65401f207d5dc91ce6c475a49891d768dbdb7a66366255ee836",
        terms="They are by Wu et al., under the MIT licence. Cite the paper.",
    ),
)
def sage(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """A small U-shaped network, distilled from one that the Segment Anything Model guides."""
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.sage.network import build

    return runtime.run(build, weights, a, b)

from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile

_FILE = "final_lrr_net_lam2_1.5_wir_3.0_lam3_gram_2000_epoch_4_block_4.model"


@declare(
    "lrrnet",
    label="LRRNet",
    citation=Citation(
        "Li, H. and Xu, T. and Wu, X.-J. and Lu, J. and Kittler, J.",
        2023,
        "LRRNet: A Novel Representation Learning Guided Fusion Network for Infrared and Visible "
        "Images",
        "IEEE Transactions on Pattern Analysis and Machine Intelligence",
        "10.1109/TPAMI.2023.3268209",
        volume=45,
        number=9,
        pages="11040-11052",
    ),
    tasks=("infrared-visible",),
    output="stretch-floor-eps",
    min_size=2,
    licence="none",
    training_data="20,000 pairs of KAIST",
    trained_on=("kaist",),
    parameters=49_204,
    weights=WeightFile(
        folder="LRRNet",
        name=_FILE,
        url=GITHUB + "hli1221/imagefusion-LRRNet/e489fc325ea6acb9b7327b1de2c0cc4a09172ba4/"
        f"model/{_FILE}",
        sha256="1de9dd8dee9b650ce69c74ea53e3b9a6b749222f1059a689aabf28f68ee63e29",
        terms="They are Hui Li's and carry no licence: cite the paper, and do not pass them on.",
    ),
)
def lrrnet(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """Learned low-rank and sparse codes of each source, decoded and added.

    The network's result has no fixed scale, so the stretch is part of the method.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.lrrnet.network import build

    return runtime.run(build, weights, a, b)

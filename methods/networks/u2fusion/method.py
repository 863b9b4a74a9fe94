from pathlib import Path
from typing import Literal

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.tasks import FUSION_TASKS
from fusionmetrics.methods.weights import WeightFile


@declare(
    "u2fusion",
    label="U2Fusion",
    citation=Citation(
        "Xu, H. and Ma, J. and Jiang, J. and Guo, X. and Ling, H.",
        2022,
        "U2Fusion: A Unified Unsupervised Image Fusion Network",
        "IEEE Transactions on Pattern Analysis and Machine Intelligence",
        "10.1109/TPAMI.2020.3012548",
        volume=44,
        number=1,
        pages="502-518",
    ),
    scale=1,
    min_size=2,
    tasks=FUSION_TASKS,
    licence="none",
    training_data="RoadScene, then multi-exposure and multi-focus pairs",
    trained_on=("roadscene",),
    parameters=659_217,
    weights=WeightFile(
        folder="U2Fusion",
        name="model.ckpt.data-00000-of-00001",
        url=GITHUB + "hanna-xu/U2Fusion/0a5882140df67b3e0b588e1f2233e18cf944f1a4/"
        "model/model.ckpt.data-00000-of-00001",
        sha256="e50cada8d4ec92f2577ad5db5d212fba521dffb35d04e00a20364b43512c64c8",
        terms="They are Han Xu's and carry no licence: cite the paper, and do not pass them on.",
    ),
)
def u2fusion(
    a: np.ndarray,
    b: np.ndarray,
    *,
    weights: Path,
    order: Literal["vis-first", "ir-first"] = "vis-first",
) -> np.ndarray:
    """A dense network trained without supervision on three fusion tasks in turn.

    The authors put the visible image in the first channel; Tang's published images use
    `order="ir-first", output="stretch"`.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.u2fusion.network import build

    return runtime.run(build, weights, *((b, a) if order == "vis-first" else (a, b)))

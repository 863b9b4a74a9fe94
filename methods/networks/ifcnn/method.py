from pathlib import Path
from typing import Literal

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.tasks import FUSION_TASKS
from fusionmetrics.methods.weights import WeightFile

Rule = Literal["max", "mean", "sum"]

FILES = {
    rule: WeightFile(
        folder="IFCNN",
        name=f"IFCNN-{rule.upper()}.pth",
        url=GITHUB + "uzeful/IFCNN/8fe59c2b1553e52acc793986208ca479d134a8da/"
        f"Code/snapshots/IFCNN-{rule.upper()}.pth",
        sha256=sha256,
        terms="They are Yu Zhang's and carry no licence: cite the paper, and do not pass them on.",
    )
    for rule, sha256 in [
        ("max", "6022b44c88a2f0367ba9b08fcdf0d663745d9a966fca0ee1f41867797b6ff53f"),
        ("mean", "fd2ee9361f1d428fc9749e28e8a2c5c5ef6ce6528ab6f5ad8ef5def42e7ffa4b"),
        ("sum", "a8c1d293f1bf16a93e6244a4bf8f7a7bd300dc10555c8597ad7ef3320b0410cb"),
    ]
}


@declare(
    "ifcnn",
    label="IFCNN",
    citation=Citation(
        "Zhang, Y. and Liu, Y. and Sun, P. and Yan, H. and Zhao, X. and Zhang, L.",
        2020,
        "IFCNN: A general image fusion framework based on convolutional neural network",
        "Information Fusion",
        volume=54,
        pages="99-118",
    ),
    tasks=FUSION_TASKS,
    options_by_task={"multi-focus": {"normalise": True}, "multi-exposure": {"model": "mean"}},
    stacks=True,
    colour=True,
    scale=255,
    dtype="float32",
    output="truncate",
    licence="none",
    training_data="multi-focus pairs that the authors made; ImageNet for the first layer",
    parameters=83_587,
    weights=FILES["max"],
    weights_for=lambda options: FILES[options["model"]],
)
def ifcnn(
    *sources: np.ndarray, weights: Path, model: Rule = "max", normalise: bool = False
) -> np.ndarray:
    """Two layers of features from each source, merged by one rule and decoded, all in colour.

    `model` is that rule, and chooses the file that was trained with it. With `normalise`, the
    network sees the sources standardised by ImageNet's means and deviations.
    """
    from fusionmetrics.images import LUMA
    from fusionmetrics.methods.networks.ifcnn.network import fuse_stack

    fused = fuse_stack(weights, sources, model, normalise)
    if any((source != source[..., :1]).any() for source in sources):
        return fused
    if any((source[..., 0] % 1).any() for source in sources):
        return fused.clip(0, 255) @ LUMA
    # For 8-bit grey sources, the authors truncate each channel before they make the result grey.
    return np.floor(np.floor(fused.clip(0, 255)) @ LUMA + 0.5)

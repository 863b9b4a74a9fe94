from pathlib import Path
from typing import Literal
from urllib.parse import quote

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile

FILES = {
    model: WeightFile(
        folder="TarDAL",
        name=f"{model}.pt",
        url=GITHUB + "JinyuanLiu-CV/TarDAL/7b47244ed8966adcc91f6d09d2255be9ad882778/"
        f"weights/{quote(model)}.pt",
        sha256=sha256,
        terms="They are Jinyuan Liu's. They came without a licence, and the repository has since "
        "taken GPL-3.0. Cite the paper.",
    )
    for model, sha256 in {
        "tardal": "e0fa61e25cffa9fb14ff17b47ea7ba237a6e8c6f37e1b9b115d63354ff0f13e1",
        "tardal+": "cff3756548b511e3e415616debc557cdc85b3bb19393ca158cac8d08f232897c",
        "tardal++": "7009d125e36db043d6918d9358e10c6dca7fdf2dd08ada09c5ecd294f45f98c5",
    }.items()
}


@declare(
    "tardal",
    label="TarDAL",
    citation=Citation(
        "Liu, J. and Fan, X. and Huang, Z. and Wu, G. and Liu, R. and Zhong, W. and Luo, Z.",
        2022,
        "Target-aware Dual Adversarial Learning and a Multi-scenario Multi-Modality Benchmark to "
        "Fuse Infrared and Visible for Object Detection",
        "Proc. IEEE/CVF Conference on Computer Vision and Pattern Recognition (CVPR)",
        pages="5802-5811",
    ),
    tasks=("infrared-visible",),
    licence="GPL-3.0",
    training_data="not stated; the authors' instructions name TNO, RoadScene and M3FD",
    trained_on=("tno", "roadscene", "m3fd"),
    bytes_per_pixel=850,
    parameters=296_577,
    weights=FILES["tardal"],
    weights_for=lambda options: FILES[options["model"]],
)
def tardal(
    a: np.ndarray,
    b: np.ndarray,
    *,
    weights: Path,
    model: Literal["tardal", "tardal+", "tardal++"] = "tardal",
) -> np.ndarray:
    """A dense generator, trained against one critic for targets and one for details.

    `model` chooses a file of the authors' first release: for viewing, for detection, or for both.
    The first is normalised by the statistics of the image at hand, the others by stored ones.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.tardal.network import build, build_with_stored_statistics

    return runtime.run(build if model == "tardal" else build_with_stored_statistics, weights, a, b)

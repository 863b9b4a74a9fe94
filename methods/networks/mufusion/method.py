from pathlib import Path
from typing import Literal

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.tasks import FUSION_TASKS
from fusionmetrics.methods.weights import WeightFile

Model = Literal["tno", "roadscene", "medical", "multi-focus", "multi-exposure"]


def _file(name: str, path: str, sha256: str, trained_on: tuple[str, ...]) -> WeightFile:
    return WeightFile(
        folder="MUFusion",
        name=name,
        url=f"{GITHUB}AWCXV/MUFusion/223134e6317081bbf57cf51d175e93b386bb7602/{path}",
        sha256=sha256,
        terms="They are Chunyang Cheng's, under the MIT licence. Cite the paper.",
        trained_on=trained_on,
    )


FILES = {
    "tno": _file(
        "TNO.model",
        "ir_vis/models/TNO.model",
        "5d96ad1812c61e005edb439c85e341bac91c7bf275f1a41cd20a0a62769b2dbb",
        ("tno",),
    ),
    "roadscene": _file(
        "RoadScene.model",
        "ir_vis/models/RoadScene.model",
        "8c358e4869092fb0bb553947674ee1b04bfffe06eb200354c3a62ee005f093fd",
        ("roadscene",),
    ),
    "medical": _file(
        "harvard.model",
        "medical/models/harvard.model",
        "f8537a378d5b980fc190897eb94981fc74ab8afb5d362e7aada86b672455584d",
        ("whole-brain-atlas",),
    ),
    "multi-focus": _file(
        "multi-focus/Final.model",
        "multi-focus/models/Final.model",
        "2c1bcfb97a27d9f8f2fe52c907b821d0e01cf5d50ad7e2cbb04014baa0b5d491",
        (),
    ),
    "multi-exposure": _file(
        "multi-exposure/Final.model",
        "multi-exposure/models/Final.model",
        "d48691ab1f3e2ae64d381bfd6d3cc85554936c30de3fbc6fcd3a5820e1791575",
        ("sice",),
    ),
}


@declare(
    "mufusion",
    label="MUFusion",
    citation=Citation(
        "Cheng, C. and Xu, T. and Wu, X.-J.",
        2023,
        "MUFusion: A general unsupervised image fusion network based on memory unit",
        "Information Fusion",
        volume=92,
        pages="80-92",
    ),
    tasks=FUSION_TASKS,
    options_by_task={task: {"model": task} for task in FUSION_TASKS if task in FILES},
    output="stretch",
    min_size=128,
    licence="MIT",
    training_data="by file: TNO, RoadScene, The Whole Brain Atlas, SICE, or an unnamed "
    "multi-focus set",
    trained_on=("tno",),
    parameters=554_721,
    weights=FILES["tno"],
    weights_for=lambda options: FILES[options["model"]],
)
def mufusion(a: np.ndarray, b: np.ndarray, *, weights: Path, model: Model = "tno") -> np.ndarray:
    """A densely connected encoder and decoder at two scales, run on overlapping tiles.

    `model` chooses the authors' file.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.mufusion.network import build

    return runtime.run(build, weights, a, b)

from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.tasks import FUSION_TASKS, FusionTask
from fusionmetrics.methods.weights import WeightFile


def _file(folder: str, stem: str, sha256: str) -> WeightFile:
    name = f"{stem}.data-00000-of-00001"
    return WeightFile(
        folder="SDNet",
        name=name,
        url=GITHUB + "HaoZhang1018/SDNet/bf6a2eeed1f723f0fd319b882d2bf38016bf6e55/"
        f"{folder}/checkpoint/{name}",
        sha256=sha256,
        terms="They are Hao Zhang's, under the MIT licence. Cite the paper.",
    )


FILES = {
    "infrared-visible": _file(
        "IR_VIS",
        "IRVIS.model-10",
        "17e4426453f09f3dae7887244f48eed54550bdd584792ac284597ee3713293a0",
    ),
    "medical": _file(
        "Medical",
        "Medical.model-29",
        "062d217c7eca5cf910d11115a40347927d7a7b2e6c034a7a76b6149defd97898",
    ),
    "multi-focus": _file(
        "Multi_focus",
        "MFF.model-19",
        "1d568798216d6b22ad4e019e70717b950ebf79682a813acc9846c86e8c4e10f0",
    ),
    "multi-exposure": _file(
        "Multi_exposure",
        "MEF.model-11",
        "81fe45422b083a002a842c728f9fa1cf14b32a80e82f120a4e97a1006bfc4e6f",
    ),
}


@declare(
    "sdnet",
    label="SDNet",
    citation=Citation(
        "Zhang, H. and Ma, J.",
        2021,
        "SDNet: A Versatile Squeeze-and-Decomposition Network for Real-Time Image Fusion",
        "International Journal of Computer Vision",
    ),
    tasks=FUSION_TASKS,
    options_by_task={task: {"model": task} for task in FUSION_TASKS},
    output="stretch",
    licence="MIT",
    training_data="not named by the authors' repository",
    parameters=28_705,
    weights=FILES["infrared-visible"],
    weights_for=lambda options: FILES[options["model"]],
)
def sdnet(
    a: np.ndarray, b: np.ndarray, *, weights: Path, model: FusionTask = "infrared-visible"
) -> np.ndarray:
    """A small dense branch for each source, squeezed into one image.

    `model` chooses the authors' file. A is the infrared, functional, near-focus or under-exposed
    image.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.sdnet.network import build

    return runtime.run(build, weights, a, b)

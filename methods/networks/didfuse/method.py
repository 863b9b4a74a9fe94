from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


def _file(half: str, sha256: str, *companions: WeightFile) -> WeightFile:
    name = f"{half}_weight_IJCAI.pkl"
    return WeightFile(
        folder="DIDFuse",
        name=name,
        url=GITHUB + "Zhaozixiang1228/IVIF-DIDFuse/5f287300dce7cbc90b9e08e6872455af6baa279f/"
        f"Models/{name}",
        sha256=sha256,
        terms="They are Zixiang Zhao's and carry no licence: cite the paper, and do not pass "
        "them on.",
        companions=companions,
    )


def decoder_beside(encoder: Path) -> Path:
    return encoder.with_name(encoder.name.replace("Encoder", "Decoder"))


@declare(
    "didfuse",
    label="DIDFuse",
    citation=Citation(
        "Zhao, Z. and Xu, S. and Zhang, C. and Liu, J. and Zhang, J. and Li, P.",
        2020,
        "DIDFuse: Deep Image Decomposition for Infrared and Visible Image Fusion",
        "Proc. International Joint Conference on Artificial Intelligence (IJCAI)",
        "10.24963/ijcai.2020/135",
        pages="970-976",
    ),
    tasks=("infrared-visible",),
    min_size=2,
    licence="none",
    training_data="180 pairs of RoadScene",
    trained_on=("roadscene",),
    parameters=260_935,
    weights=_file(
        "Encoder",
        "4d84a4e64e58469d3d4591f83c6683ead3e422498519db99bb617cb29d268471",
        _file("Decoder", "c6974e2a7c66ab579a77bacb086023237a229e769d459783bad8ff43e52e9986"),
    ),
    second_file=decoder_beside,
)
def didfuse(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """An autoencoder that splits each source into background and detail, and decodes their sums.

    `weights` is the encoder's file. The decoder's lies beside it, with "Decoder" in place of
    "Encoder" in its name.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.didfuse.network import build

    return runtime.run(build, weights, a, b)

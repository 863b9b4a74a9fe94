from pathlib import Path

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "fusiongan",
    label="FusionGAN",
    citation=Citation(
        "Ma, J. and Yu, W. and Liang, P. and Li, C. and Jiang, J.",
        2019,
        "FusionGAN: A generative adversarial network for infrared and visible image fusion",
        "Information Fusion",
        "10.1016/j.inffus.2018.09.004",
        volume=48,
        pages="11-26",
    ),
    scale=1,
    output="stretch",
    tasks=("infrared-visible",),
    licence="MIT",
    training_data="TNO; which scenes is not recorded",
    trained_on=("tno",),
    bytes_per_pixel=1600,
    parameters=924_673,
    weights=WeightFile(
        folder="FusionGAN",
        name="CGAN.model-3.data-00000-of-00001",
        url=GITHUB + "jiayi-ma/FusionGAN/15e7ea1fb23d5249f05759993846d1111beeb98f/"
        "checkpoint/CGAN_120/CGAN.model-3.data-00000-of-00001",
        git_blob="dc79b9075bafede7fe0a169a8e32bbfc499e2f83",
        terms="They are Jiayi Ma's, under the MIT licence. Cite the paper.",
    ),
)
def fusiongan(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """The generator of a GAN that keeps infrared intensities and visible gradients.

    As in the authors' test program, each layer is normalised by the statistics of the image at
    hand, and the trained batch-norm and spectral-norm values are ignored.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.fusiongan.network import build

    return runtime.run(build, weights, a, b)

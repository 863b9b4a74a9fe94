from pathlib import Path

import numpy as np

from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


@declare(
    "dlf",
    label="DLF",
    citation=Citation(
        "Li, H. and Wu, X.-J. and Kittler, J.",
        2018,
        "Infrared and Visible Image Fusion using a Deep Learning Framework",
        "Proc. International Conference on Pattern Recognition (ICPR)",
        "10.1109/ICPR.2018.8546006",
        pages="2705-2710",
    ),
    scale=1,
    tasks=("infrared-visible",),
    licence="none for the code; CC BY for VGG-19",
    training_data="ImageNet, for classification; it is not trained for fusion",
    trained_on=("imagenet",),
    parameters=3_505_728,
    note="the authors' VGG-19 file is untried, and any other VGG-19 is a substitute",
    weights=WeightFile(
        folder="DLF",
        name="imagenet-vgg-verydeep-19.mat",
        url="https://www.vlfeat.org/matconvnet/models/imagenet-vgg-verydeep-19.mat",
        sha256="abdb57167f82a2a1fbab1e1c16ad9373411883f262a1a37ee5db2e6fb0044695",
        megabytes=535,
        any_edition=True,
        terms="They are the VGG-19 of Simonyan and Zisserman, from MatConvNet's pretrained models: "
        "cite their paper too. We have not tried this file.",
    ),
)
def dlf(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """The mean of the base layers, plus details weighted by VGG-19's activity at four depths."""
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.dlf.network import build
    from fusionmetrics.methods.transforms.tikhonov import tikhonov_split

    (base_a, detail_a), (base_b, detail_b) = tikhonov_split(a), tikhonov_split(b)
    return (base_a + base_b) / 2 + runtime.run(build, weights, detail_a, detail_b)

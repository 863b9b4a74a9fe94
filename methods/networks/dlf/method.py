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
    trained_on=("imagenet",),
    parameters=3_505_728,
    note="substitute weights unless the file is MatConvNet's VGG-19",
    weights=WeightFile(
        folder="DLF",
        name="imagenet-vgg-verydeep-19.mat",
        terms="The authors use VGG-19 from MatConvNet's pretrained models; torchvision's "
        "VGG-19 serves as a substitute.",
    ),
)
def dlf(a: np.ndarray, b: np.ndarray, *, weights: Path) -> np.ndarray:
    """The mean of the base layers, plus details weighted by VGG-19's activity at four depths."""
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.dlf.network import build
    from fusionmetrics.methods.transforms.tikhonov import tikhonov_split

    (base_a, detail_a), (base_b, detail_b) = tikhonov_split(a), tikhonov_split(b)
    return (base_a + base_b) / 2 + runtime.run(build, weights, detail_a, detail_b)

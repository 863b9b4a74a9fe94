"""The Siamese network that judges which of two images is the sharper at each place."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SHIPPED_WEIGHTS = Path(__file__).with_name("siamese.safetensors")


def weight_map(a: NDArray, b: NDArray, weights: Path) -> NDArray[np.float64]:
    """Ω, on 0..1 and high where `a` should be preferred, for two H×W images of at least 15×15.

    `weights` is one of our safetensors files, or Liu's cnnmodel.mat.
    """
    from fusionmetrics.methods.networks.siamese import inference

    return inference.weight_map(a, b, weights)

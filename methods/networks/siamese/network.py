"""The network of Liu, Chen, Cheng, Peng and Wang (2018), and its two kinds of weight file."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.errors import InputError
from fusionmetrics.methods.training import weight_file

PATCH = 16
WINDOW = PATCH // 2  # a patch after pooling
FEATURES = 256


class Siamese(nn.Module):
    """One branch serves both images. Class 1 means that the first is the sharper."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 64, 3, padding=1)
        self.second = nn.Conv2d(64, 128, 3, padding=1)
        self.third = nn.Conv2d(128, FEATURES, 3, padding=1)
        self.output = nn.Conv2d(2 * FEATURES, 2, WINDOW, bias=False)

    def branch(self, image: Tensor) -> Tensor:
        # ReLU commutes with max-pooling, and has a quarter of the work after it.
        pooled = functional.max_pool2d(self.second(self.first(image).relu_()), 2, ceil_mode=True)
        return self.third(pooled.relu_()).relu_()

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return self.output(torch.cat([self.branch(a), self.branch(b)], dim=1))


def build(weights: Path) -> Siamese:
    is_liu = weights.suffix.lower() == ".mat"
    network = Siamese()
    tensors = _read_liu(weights) if is_liu else weight_file.read(weights, "siamese")[0]
    weight_file.fill(network, tensors, weights)
    return network


def _read_liu(path: Path) -> dict[str, Tensor]:
    """Liu's kernels are (input, tap, output), with the taps in MATLAB's column order."""
    from scipy.io import loadmat

    def kernel(taps: np.ndarray, size: int) -> Tensor:
        return torch.tensor(taps).reshape(-1, size, size, taps.shape[-1]).permute(3, 0, 2, 1)

    try:
        arrays = loadmat(path)
        # The authors' program never adds the stored output bias.
        tensors = {"output.weight": kernel(arrays["weights_output"], WINDOW)}
        for number, layer in enumerate(("first", "second", "third"), 1):
            tensors[f"{layer}.weight"] = kernel(arrays[f"weights_b1_{number}"], 3)
            tensors[f"{layer}.bias"] = torch.tensor(arrays[f"biases_b1_{number}"]).flatten()
    except Exception as error:  # SciPy's reader fails in many ways on a damaged file
        raise InputError(
            f"{path} is damaged, or is not the cnnmodel.mat of Liu's infrared and visible fusion. "
            "Give that file, or one that `fusionmetrics train siamese` wrote."
        ) from error
    return tensors

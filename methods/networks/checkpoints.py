"""Read other authors' checkpoints without running anything in them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from fusionmetrics.errors import InputError

Layer = TypeVar("Layer", bound=nn.Module)


@dataclass(frozen=True)
class Checkpoint:
    """Named tensors in PyTorch's layout. Extra ones are ignored; a missing one is an error."""

    network: str
    path: Path
    tensors: Mapping[str, Any]

    def fill(self, layer: Layer, prefix: str) -> Layer:
        """Give `layer` and the layers in it their tensors: `prefix.weight`, `prefix.0.bias`..."""
        for name, tensor in layer.state_dict(keep_vars=True).items():
            if tensor.is_floating_point():  # Batch normalisation also counts its batches.
                tensor.data = self.parameter(f"{prefix}.{name}".lstrip("."), *tensor.shape).data
        return layer.requires_grad_(False)

    def fill_normalised(self, conv: nn.Conv2d, prefix: str, norm: str) -> nn.Conv2d:
        """`conv` and then the stored batch normalisation `norm`, which make one convolution."""
        normalisation = self.fill(nn.BatchNorm2d(conv.out_channels), norm)
        return fuse_conv_bn_eval(self.fill(conv, prefix).eval(), normalisation.eval())

    def parameter(self, name: str, *shape: int) -> nn.Parameter:
        tensor = self.tensors.get(name)
        if not isinstance(tensor, Tensor) or not tensor.is_floating_point():
            raise wrong_file(self.network, self.path, f"it has no tensor {name}")
        if tensor.shape != shape:
            cause = f"{name} has the shape {tuple(tensor.shape)}, not {shape}"
            raise wrong_file(self.network, self.path, cause)
        if not tensor.isfinite().all():
            raise wrong_file(self.network, self.path, f"{name} holds NaN or infinity")
        return nn.Parameter(tensor.clone(), requires_grad=False)


def wrong_file(network: str, path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} is not a usable {network} checkpoint: {cause}. Give the authors' file, or one in "
        "its format."
    )


def read_pytorch(network: str, path: Path, entry: str = "state_dict") -> Checkpoint:
    """A state dictionary, bare or under the key `entry`, saved by PyTorch or as safetensors.

    The names in a dictionary of dictionaries are joined with dots.
    """
    try:
        if path.suffix == ".safetensors":
            saved: Any = load_file(path)
        else:
            saved = torch.load(path, map_location="cpu", weights_only=True)
        return Checkpoint(network, path, dict(_flattened(saved.get(entry, saved))))
    except Exception as error:  # A foreign file can fail the unpickler in almost any way.
        raise wrong_file(network, path, "it cannot be read as plain tensors") from error


def _flattened(entries: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in entries.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def read_tensorflow(
    network: str, path: Path, size: int, layers: Mapping[str, tuple[int, tuple[int, ...]]]
) -> Checkpoint:
    """A TensorFlow `.data` file of `size` bytes, which is nothing but float32 values.

    `layers` gives the byte offset of each convolution's bias, which its kernel follows, and the
    kernel's shape as (row, column, in, out).
    """
    if path.stat().st_size != size:
        cause = f"it has {path.stat().st_size:,} bytes, and their .data file has {size:,}"
        raise wrong_file(network, path, cause)
    tensors: dict[str, Tensor] = {}
    for name, (offset, shape) in layers.items():
        values = np.fromfile(path, "<f4", count=shape[-1] + math.prod(shape), offset=offset)
        tensors |= convolution(name, values[shape[-1] :].reshape(shape), values[: shape[-1]])
    return Checkpoint(network, path, tensors)


def convolution(name: str, kernel: np.ndarray, bias: np.ndarray) -> dict[str, Tensor]:
    """A kernel stored as (row, column, in, out) and its bias, as PyTorch stores them."""
    return {
        f"{name}.weight": torch.from_numpy(kernel.transpose(3, 2, 0, 1).copy()),
        f"{name}.bias": torch.from_numpy(bias.flatten()),
    }

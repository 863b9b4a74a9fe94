"""What every network needs to run: a device, its settings, cached loading and tensors.

Importing this module loads PyTorch.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fusionmetrics.errors import InputError
from fusionmetrics.methods.networks.torch_settings import capped_threads, exact_cuda, seeded

Network = TypeVar("Network", bound=nn.Module)


def device(name: str | None = None) -> torch.device:
    """The device called `name`, else `FUSIONMETRICS_DEVICE`, else a CUDA GPU, else the CPU."""
    name = name or os.environ.get("FUSIONMETRICS_DEVICE", "").strip()
    if not name:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"PyTorch cannot use the device {name!r} here. Choose cpu, or cuda on a machine "
            "with a GPU and a CUDA build of PyTorch."
        ) from error
    return torch.device(name)


@contextmanager
def computing(target: torch.device) -> Iterator[None]:
    """Our thread cap and plain float32 on `target`. The caller's settings come back."""
    precision = exact_cuda() if target.type == "cuda" else nullcontext()
    with capped_threads(), precision, torch.autocast(target.type, enabled=False):
        yield


@contextmanager
def inference(target: torch.device | None = None) -> Iterator[None]:
    """`computing` without gradients, by default on `device()`."""
    with computing(target or device()), torch.inference_mode():
        yield


def run(build: Callable[[Path], nn.Module], weights: Path, *images: NDArray[Any]) -> NDArray[Any]:
    """Load a network and run it on H×W arrays."""
    network = load(build, weights)
    with inference():
        return to_array(network(*map(to_tensor, images)))


def load(build: Callable[[Path], Network], weights: Path) -> Network:
    """`build(weights)`, ready for inference on the device, and kept until the file changes."""
    if not Path(weights).is_file():
        raise InputError(f"There is no weight file at {weights}. Check the path.")
    status = Path(weights).stat()
    return _load(build, Path(weights).resolve(), (status.st_mtime_ns, status.st_size), device())


@lru_cache(maxsize=16)
def _load(build: Callable[[Path], Any], weights: Path, stamp: object, target: torch.device) -> Any:
    with seeded(0):
        return place(build(weights), target).eval().requires_grad_(False)


def place(network: Network, target: torch.device) -> Network:
    """On the device in float32, channels last: the layout that convolutions are fastest in."""
    return network.to(target, torch.float32, memory_format=torch.channels_last)  # type: ignore[call-overload]


def to_tensor(images: NDArray[Any], target: torch.device | None = None) -> Tensor:
    """An H×W image, or N×H×W images, as float32 N×1×H×W on the device."""
    pixels = torch.from_numpy(np.array(images, dtype=np.float32, order="C"))
    return pixels.view(-1, *images.shape[-2:], 1).permute(0, 3, 1, 2).to(target or device())


def to_array(image: Tensor) -> NDArray[np.float64]:
    """A 1×1×H×W tensor as an H×W array."""
    return image[0, 0].cpu().numpy().astype(np.float64)

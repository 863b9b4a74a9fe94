"""What every network needs to run: a device, its settings, cached loading and tensors.

Importing this module loads PyTorch.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fusionmetrics.errors import InputError
from fusionmetrics.methods.networks.rewriting import rewrite
from fusionmetrics.methods.networks.torch_settings import capped_threads, exact_cuda, seeded

Network = TypeVar("Network", bound=nn.Module)

_counting = ContextVar("counting", default=False)


@contextmanager
def counting() -> Iterator[None]:
    """For counting operations: networks run whole and as written, on tensors without values.

    What they return is zeros.
    """
    token = _counting.set(True)
    try:
        yield
    finally:
        _counting.reset(token)


def is_counting() -> bool:
    return _counting.get()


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


def _our_device() -> torch.device:
    return torch.device("meta") if is_counting() else device()


@contextmanager
def computing(target: torch.device) -> Iterator[None]:
    """Our thread cap and plain float32 on `target`. The caller's settings come back."""
    precision = exact_cuda() if target.type == "cuda" else nullcontext()
    float32 = nullcontext() if target.type == "meta" else torch.autocast(target.type, enabled=False)
    with capped_threads(), precision, float32:
        yield


@contextmanager
def inference(target: torch.device | None = None) -> Iterator[None]:
    """`computing` without gradients, by default on `device()`."""
    with computing(target or _our_device()), torch.inference_mode():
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
    stamp = status.st_mtime_ns, status.st_size
    return _load(build, Path(weights).resolve(), stamp, _our_device())


@lru_cache(maxsize=16)
def _load(build: Callable[[Path], Any], weights: Path, stamp: object, target: torch.device) -> Any:
    with seeded(0):
        network = build(weights).eval()
        if target.type == "cpu":
            rewrite(network)
    return place(network, target).requires_grad_(False)


def place(network: Network, target: torch.device) -> Network:
    """On the device in float32, channels last: the layout that convolutions are fastest in."""
    return network.to(target, torch.float32, memory_format=torch.channels_last)  # type: ignore[call-overload]


def new_map(like: Tensor, channels: int, size: Sequence[int]) -> Tensor:
    """An unfilled map, channels last, with the batch size, type and device of `like`."""
    return like.new_empty(len(like), *size, channels).permute(0, 3, 1, 2)


def to_tensor(images: NDArray[Any], target: torch.device | None = None) -> Tensor:
    """An H×W image, or N×H×W images, as float32 N×1×H×W on the device."""
    pixels = torch.from_numpy(np.array(images, dtype=np.float32, order="C"))
    return pixels.view(-1, *images.shape[-2:], 1).permute(0, 3, 1, 2).to(target or _our_device())


def to_array(image: Tensor) -> NDArray[np.float64]:
    """A 1×1×H×W tensor as an H×W array."""
    if image.is_meta:
        return np.zeros(image.shape[2:])
    return image[0, 0].cpu().numpy().astype(np.float64)

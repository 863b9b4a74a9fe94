"""What every network needs to run: a device, capped threads, cached loading and exact tiling.

Importing this module loads PyTorch.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise, product
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fusionmetrics._support.allocator import keep_freed_memory
from fusionmetrics._support.threads import thread_count
from fusionmetrics.errors import InputError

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
def computing() -> Iterator[None]:
    """Our thread cap and full, repeatable float32 on a GPU. The caller's settings come back."""
    keep_freed_memory()
    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, thread_count()))
    try:
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def inference() -> Iterator[None]:
    """`computing`, without gradients and whatever autocast the caller has on."""
    with computing(), torch.inference_mode(), torch.autocast(device().type, enabled=False):
        yield


def load(build: Callable[[Path], Network], weights: Path) -> Network:
    """`build(weights)`, ready for inference on the device, and kept until the file changes."""
    if not Path(weights).is_file():
        raise InputError(f"There is no weight file at {weights}. Check the path.")
    status = Path(weights).stat()
    return _load(build, Path(weights).resolve(), (status.st_mtime_ns, status.st_size), device())


@lru_cache(maxsize=16)
def _load(build: Callable[[Path], Any], weights: Path, stamp: object, target: torch.device) -> Any:
    # Building draws initial weights, which must not move the caller's random numbers.
    with torch.random.fork_rng(devices=[]):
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


def empty_map(shape: tuple[int, ...], like: Tensor) -> Tensor:
    """N×C×H×W, channels last, with the type and device of `like`."""
    count, channels, *size = shape
    if not like.is_cpu:
        return like.new_empty((count, *size, channels)).permute(0, 3, 1, 2)
    # Unlike PyTorch, NumPy asks for huge pages, which a large map fills much sooner.
    values = np.empty((count, *size, channels), like.new_empty(0).numpy().dtype)
    return torch.from_numpy(values).permute(0, 3, 1, 2)


class Tile(NamedTuple):
    """Indices of the last two axes: `image[outer][inner]` is `image[core]`."""

    core: tuple[Any, slice, slice]
    outer: tuple[Any, slice, slice]
    inner: tuple[Any, slice, slice]


def tiles(shape: tuple[int, ...], side: int, reach: int) -> list[Tile]:
    """Near-equal tiles of at most `side`² pixels, with margins of `reach` within the image."""
    spans = [_spans(length, side, reach) for length in shape[-2:]]
    return [
        Tile(*((..., y, x) for y, x in zip(rows, columns, strict=True)))
        for rows, columns in product(*spans)
    ]


def _spans(length: int, side: int, reach: int) -> Iterator[tuple[slice, slice, slice]]:
    count = -(-length // side)
    for start, stop in pairwise(length * i // count for i in range(count + 1)):
        first, last = max(start - reach, 0), min(stop + reach, length)
        yield slice(start, stop), slice(first, last), slice(start - first, stop - first)


def tiled(function: Callable[..., Tensor], *images: Tensor, reach: int, side: int = 256) -> Tensor:
    """`function(*images)`, tile by tile.

    Exact for a function that keeps the size and looks no farther than `reach` pixels.
    """
    result = None
    for tile in tiles(images[0].shape, side, reach):
        part = function(*(image[tile.outer] for image in images))[tile.inner]
        if result is None:
            result = empty_map((*part.shape[:2], *images[0].shape[2:]), part)
        result[tile.core] = part
    return result  # type: ignore[return-value]

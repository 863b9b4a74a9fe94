"""The settings of PyTorch that a network runs under. They are the caller's, and are put back."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from fusionmetrics._support.threads import thread_count

_changing = threading.Lock()
_drawing = threading.RLock()
_cuda_users = 0
_cuda_undo = ExitStack()


@contextmanager
def capped_threads() -> Iterator[None]:
    """At most `thread_count()` threads for what this thread computes."""
    cap = thread_count()
    with _changing:
        before = torch.get_num_threads()
        if before > cap:
            torch.set_num_threads(cap)
            # That also set the count which new threads start with. Another thread can set it
            # back without changing ours.
            other = threading.Thread(target=torch.set_num_threads, args=(before,))
            other.start()
            other.join()
    try:
        yield
    finally:
        if before > cap:
            torch.set_num_threads(before)


@contextmanager
def exact_cuda() -> Iterator[None]:
    """Full float32 and repeatable algorithms on CUDA.

    All threads share these flags, so the first to come sets them and the last to go restores them.
    """
    global _cuda_users
    try:
        with _changing:
            _cuda_users += 1
            if _cuda_users == 1:
                _set_cuda_flags(_cuda_undo)
        yield
    finally:
        with _changing:
            _cuda_users -= 1
            if _cuda_users == 0:
                _cuda_undo.close()


def _set_cuda_flags(undo: ExitStack) -> None:
    def change(owner: object, name: str, value: object) -> None:
        if (before := getattr(owner, name)) != value:
            setattr(owner, name, value)
            undo.callback(setattr, owner, name, before)

    backends: Any = torch.backends  # PyTorch adds these attributes at run time
    cudnn = backends.cudnn
    change(cudnn, "deterministic", True)
    change(cudnn, "benchmark", False)
    # A precision that was never set reads as its parent's. Writing that back would cut it off
    # from the parent, so set CUDA's own first, and below it only those that do not follow.
    if cudnn.fp32_precision == backends.fp32_precision:
        undo.callback(setattr, cudnn, "fp32_precision", "none")
    for owner in (cudnn, cudnn.conv, cudnn.rnn, backends.cuda.matmul):
        change(owner, "fp32_precision", "ieee")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw a network's first weights without moving the caller's random numbers."""
    with _drawing, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield

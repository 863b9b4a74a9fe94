"""Each network at 640×480 against plain PyTorch, each in a new process, in processor time.

A new process matters: once the allocator holds freed memory, whole maps cost less than they cost
a user. `python tests/speed/test_network_speed.py METHOD ours|plain WEIGHTS` times one of the two.
"""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import plain_networks
import plain_task_networks
import pytest
import torch
from plain_networks import tensors_of
from speed_inputs import triple
from substitute_weights import substitute_weights

from fusionmetrics.methods import fuse, methods
from fusionmetrics.methods.networks import runtime, tiling
from fusionmetrics.methods.weights import WeightFile

PLAIN = plain_networks.PLAIN | plain_task_networks.PLAIN
NETWORKS = [
    id
    for id, method in methods().items()
    if isinstance(method.weights, WeightFile) and ".networks." in method.function.__module__
]


def in_new_process(*arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    environment["OMP_NUM_THREADS"] = environment["FUSIONMETRICS_THREADS"]
    return float(subprocess.check_output([sys.executable, __file__, *arguments], env=environment))


@pytest.mark.parametrize("method", NETWORKS)
def test_against_plain_pytorch(stated, method, tmp_path):
    weights = substitute_weights(method, tmp_path)["weights"]
    ours, plain = (in_new_process(method, way, weights) for way in ("ours", "plain"))
    stated(ours, plain, "plain PyTorch" if method in PLAIN else "itself without the runtime", 0.5)


def plainly(method, weights):
    """The version of `plain_networks`, or else our own layers without the runtime's help."""
    if method not in PLAIN:
        torch.channels_last = torch.contiguous_format
        runtime.rewrite = lambda network: None
        runtime.to_tensor = lambda image: torch.from_numpy(np.float32(image))[None, None]
        tiling.tiled = lambda function, *images, **_: function(*images)
        return partial(fuse, method, weights=weights)
    tensors, scale = tensors_of(method), methods()[method].scale

    @torch.inference_mode()
    def call(*images):
        sources = (torch.tensor(image)[None, None] * (scale / 255) for image in images)
        return (PLAIN[method](tensors, *sources) * (255 / scale)).round().clamp(0, 255).byte()

    return call


def seconds(method, way, weights):
    call = plainly(method, weights) if way == "plain" else partial(fuse, method, weights=weights)
    a, b, _ = triple("natural", (480, 640))
    side = max(16, methods()[method].min_size)
    call(a[:side, :side], b[:side, :side])  # loads the network
    start = time.process_time()
    call(a, b)
    return time.process_time() - start


if __name__ == "__main__":
    print(seconds(sys.argv[1], sys.argv[2], Path(sys.argv[3])))

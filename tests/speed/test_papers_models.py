"""Both papers' models through `fuse`: time against their bare convolutions, and peak memory."""

import subprocess
import sys
from unittest import mock

import pytest
import torch
from formula_weights import checkpoint_for
from pictures import save
from speed_inputs import SIZES, triple

from fusionmetrics.methods import fuse, methods
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.grpafusion import inference
from fusionmetrics.methods.networks.siamese import network
from fusionmetrics.methods.networks.winograd import Winograd

BUDGET = 1.3
# Not ru_maxrss, which a child inherits from the test process.
PEAK_MEMORY = """
import pathlib, sys
from fusionmetrics.methods import fuse
fuse(*sys.argv[1:])
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def bare(layers):
    """Each (layer, shape) on a ready input, in PyTorch's quickest layout, and nothing else."""
    calls = [
        (layer, torch.rand(1, *shape, layer.in_channels).permute(0, 3, 1, 2))
        for layer, shape in layers
    ]

    def convolve():
        with runtime.inference():
            for layer, features in calls:
                layer(features)

    return convolve


@pytest.mark.parametrize("size", ["256x256", "640x480", "1280x1024"])
def test_grpafusion(compare, size):
    a, b, _ = triple("natural", SIZES[size])
    net = runtime.load(inference.build, methods()["grpafusion"].weights)
    # The Sobel filters and the attention's pyramid are left out of the yardstick.
    modules = (m for part in (net.infrared, net.visible, net.decoder) for m in part.modules())
    layers = [(module, a.shape) for module in modules if isinstance(module, torch.nn.Conv2d)]
    compare(lambda: fuse("grpafusion", a, b), bare(layers), "its convolutions", BUDGET)


def test_lsist_cnn(compare):
    a, b, _ = triple("medical", (256, 256))
    net = runtime.load(network.build, methods()["lsist-cnn"].weights)
    # The output layer is left out of the yardstick.
    branch = bare([(net.first, (256, 256)), (net.second, (256, 256)), (net.third, (128, 128))])
    compare(lambda: fuse("lsist-cnn", a, b), branch, "its convolutions", BUDGET, scale=2 * 12)


@pytest.mark.parametrize("method", ["lsist-cnn", "dlf"])
def test_winograd_pays_for_itself(compare, method, tmp_path):
    a, b, _ = triple("medical", (256, 256))
    options = {"weights": checkpoint_for(method, tmp_path)} if method == "dlf" else {}

    def direct():
        with mock.patch.object(Winograd, "forward", lambda layer, x: layer.conv(x)):
            fuse(method, a, b, **options)

    compare(lambda: fuse(method, a, b, **options), direct, "direct convolutions", 1 / 1.5)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's account of memory")
@pytest.mark.parametrize(
    ("method", "shape"), [("grpafusion", (3000, 4000)), ("lsist-cnn", (1024, 1024))]
)
def test_peak_memory(method, shape, tmp_path, capsys):
    sources = [save(tmp_path / f"{i}.tif", triple("natural", shape)[i]) for i in (0, 1)]
    output = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, method, *sources])
    gigabytes = int(output) * 1024 / 1e9
    with capsys.disabled():
        print(f"\n{method} at {shape[1]}×{shape[0]}: {gigabytes:.2f} GB at the peak")
    assert gigabytes < 4

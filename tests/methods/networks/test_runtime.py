"""What the runtime does for every network: rewriting its layers, and counting its operations."""

import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from fusionmetrics.methods import fuse
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.rewriting import rewrite


@pytest.mark.parametrize(
    "settings",
    [
        {"kernel_size": 3, "padding": 1},
        {"kernel_size": 3, "padding": 1, "padding_mode": "reflect", "bias": False},
        {"kernel_size": (5, 3), "padding": 2, "padding_mode": "replicate", "dilation": 2},
        {"kernel_size": 3, "stride": 2},
    ],
)
def test_rewritten_layers_compute_the_same(settings):
    torch.manual_seed(0)
    inner = nn.Sequential(nn.Conv2d(2, 32, 1), nn.ReLU(), nn.Conv2d(32, 1, **settings))
    written = nn.Sequential(inner).double()
    rewritten = copy.deepcopy(written)
    rewrite(rewritten)
    assert isinstance(rewritten[0][2], nn.Sequential)
    x = torch.randn(2, 2, 13, 16, dtype=torch.float64)
    torch.testing.assert_close(rewritten(x), written(x), rtol=0, atol=1e-12)


def test_attention_is_counted_too(checkpoint):
    image = np.zeros((15, 23), np.uint8)  # which SwinFusion extends to 16×24
    with runtime.counting(), FlopCounterMode(display=False) as counter:
        fuse("swinfusion", image, image, weights=checkpoint("swinfusion"))
    convolutions = 9 * (2 * (1 * 30 + 30 * 60) + 120 * 60 + 60 * 30 + 30 * 15 + 15 * 1)
    block = 60 * (180 + 60 + 2 * 120) + 2 * 64 * 60
    assert counter.get_total_flops() == 2 * (convolutions + 28 * block) * 16 * 24


def test_operations_are_counted_without_the_tiles_margins(checkpoint):
    image = np.zeros((300, 400), np.uint8)
    with runtime.counting(), FlopCounterMode(display=False) as counter:
        fuse("densefuse", image, image, weights=checkpoint("densefuse"))
    encoder = 1 * 16 + 16 * 16 + 32 * 16 + 48 * 16
    decoder = 64 * 64 + 64 * 32 + 32 * 16 + 16 * 1
    assert counter.get_total_flops() == 2 * 9 * (2 * encoder + decoder) * image.size

"""IFCNN on stacks, against its published steps in float64. The weights are substitutes."""

import numpy as np
import pytest
import torch
from pictures import scene
from torch.nn import functional

from fusionmetrics.methods import fuse, methods
from fusionmetrics.methods.networks.ifcnn import network

STACK = [scene(seed, (23, 29), colour=True) for seed in range(4)]


def plain_ifcnn(file, sources, rule, mean, deviation):
    tensors = {name: tensor.double() for name, tensor in torch.load(file).items()}

    def conv(x, name):
        kernel = tensors[f"{name}.weight"]
        x = functional.pad(x, [kernel.shape[-1] // 2] * 4, mode="replicate")
        return functional.conv2d(x, kernel, tensors.get(f"{name}.bias"))

    def block(x, name):
        kinds = "running_mean", "running_var", "weight", "bias"
        norm = (tensors[f"{name}.bn.{kind}"] for kind in kinds)
        return functional.batch_norm(conv(x, f"{name}.conv"), *norm).relu()

    x = torch.from_numpy((np.array(sources) / 255 - mean) / deviation).permute(0, 3, 1, 2)
    merged = rule(block(conv(x, "conv1"), "conv2"), 0, keepdim=True)
    z = conv(block(merged, "conv3"), "conv4")[0].permute(1, 2, 0).numpy()
    return 255 * (z * deviation + mean)


@pytest.mark.parametrize("tile", [8, 64])
@pytest.mark.parametrize(
    ("model", "rule", "normalise"),
    [("max", torch.amax, True), ("mean", torch.mean, False), ("sum", torch.sum, False)],
)
def test_a_stack_in_colour(model, rule, normalise, tile, checkpoint, monkeypatch):
    monkeypatch.setattr(network, "TILE", tile)
    scaling = ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]) if normalise else (0, 1)
    options = {"weights": checkpoint("ifcnn"), "model": model, "normalise": normalise}
    fused = methods()["ifcnn"].function(*np.float32(STACK), **options)
    expected = plain_ifcnn(checkpoint("ifcnn"), STACK, rule, *scaling)
    assert np.abs(fused - expected).max() < 1e-5 * np.abs(expected).max()


def test_every_source_counts_and_their_order_does_not(checkpoint):
    def fused(sources):
        return fuse("ifcnn", *sources, weights=checkpoint("ifcnn"), task="multi-focus")

    assert fused(STACK).shape == STACK[0].shape
    assert np.array_equal(fused(STACK), fused(STACK[::-1]))
    assert not np.array_equal(fused(STACK), fused(STACK[:3]))

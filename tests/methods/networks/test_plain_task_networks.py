"""Networks on formula weights, against their plain statements in `plain_task_networks.py`."""

import shutil
from importlib import import_module

import numpy as np
import pytest
import torch
from pictures import scene
from plain_networks import tensors_of
from plain_task_networks import PLAIN, ifcnn

from fusionmetrics.methods import fuse, methods
from fusionmetrics.methods.networks import tiling

STACK = [scene(seed, (23, 29), colour=True) for seed in range(4)]
IMAGENET = {"mean": [0.485, 0.456, 0.406], "deviation": [0.229, 0.224, 0.225]}


@pytest.mark.parametrize(
    ("method", "size", "constant", "tile"),
    [
        ("sdnet", (21, 30), "TILE", 12),
        ("mufusion", (128, 252), "PATCH", 128),  # its last tile repeats the one before
        ("sage", (21, 30), "TILE", 8),
        ("matr", (21, 30), "BATCH", 200),
        ("cddfuse", (13, 18), "TILE", 9),
        ("emma", (32, 64), "TILE", 24),
    ],
)
def test_in_small_tiles(method, size, constant, tile, checkpoint, monkeypatch, tmp_path):
    network = import_module(f"fusionmetrics.methods.networks.{method}.network")
    monkeypatch.setattr(network, constant, tile)
    monkeypatch.setattr(tiling, "side_for", lambda channels: tile)
    weights = shutil.copy(checkpoint(method), tmp_path / "not-yet-loaded")
    a, b = (scene(seed, size) / 255 for seed in (0, 1))
    fused = methods()[method].function(a, b, weights=weights)
    images = (torch.tensor(image).float()[None, None] for image in (a, b))
    expected = PLAIN[method](tensors_of(method), *images)[0, 0].numpy()
    assert expected.std() > 0.01
    assert np.abs(fused - expected).max() < 1e-4 * np.ptp(fused)


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"normalise": True}, {k: torch.tensor(v).view(3, 1, 1) for k, v in IMAGENET.items()}),
        ({"model": "mean"}, {"rule": torch.add, "divisor": len(STACK)}),
        ({"model": "sum"}, {"rule": torch.add}),
    ],
)
def test_ifcnn_on_a_stack_in_colour(options, steps, checkpoint, monkeypatch):
    monkeypatch.setattr("fusionmetrics.methods.networks.ifcnn.network.TILE", 12)
    fused = methods()["ifcnn"].function(*np.float32(STACK), weights=checkpoint("ifcnn"), **options)
    images = (torch.tensor(image).float().permute(2, 0, 1) for image in STACK)
    expected = ifcnn(tensors_of("ifcnn"), *images, **steps)[0].permute(1, 2, 0).numpy()
    assert np.abs(fused - expected).max() < 1e-5 * np.ptp(fused)


def test_every_source_of_ifcnn_counts_and_their_order_does_not(checkpoint):
    def fused(sources):
        return fuse("ifcnn", *sources, weights=checkpoint("ifcnn"), task="multi-focus")

    assert fused(STACK).shape == STACK[0].shape
    assert np.array_equal(fused(STACK), fused(STACK[::-1]))
    assert not np.array_equal(fused(STACK), fused(STACK[:3]))


def test_emma_takes_each_pixel_from_the_window_in_its_corner(checkpoint):
    a, b = (scene(seed, (37, 40)) / 255 for seed in (0, 1))

    def emma(*window):
        return methods()["emma"].function(a[window], b[window], weights=checkpoint("emma"))

    first, last = slice(32), slice(-32, None)
    expected = [
        [emma(first, first), emma(first, last)[:, -8:]],
        [emma(last, first)[-5:], emma(last, last)[-5:, -8:]],
    ]
    np.testing.assert_allclose(emma(...), np.block(expected), rtol=0, atol=1e-6)

from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest
import torch

from fusionmetrics.errors import InputError
from fusionmetrics.methods import fuse, methods
from fusionmetrics.methods.weights import WeightFile

NETWORKS = [
    id
    for id, method in methods().items()
    if isinstance(method.weights, WeightFile) and ".networks." in method.function.__module__
]


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (2, height, width), dtype=np.uint8)


def module_of(method):
    return import_module(f"fusionmetrics.methods.networks.{method}.network")


@pytest.mark.parametrize("method", NETWORKS)
def test_smallest_and_odd_sizes_twice(method, checkpoint):
    side = methods()[method].min_size
    for shape in [(side, side), (side, side + 17), (side + 19, side)]:
        once, twice = (fuse(method, *noise(*shape), weights=checkpoint(method)) for _ in range(2))
        assert once.shape == shape
        assert np.array_equal(once, twice)


@pytest.mark.parametrize(
    ("method", "shape", "tile"),
    [
        ("densefuse", (45, 51), 24),
        ("u2fusion", (45, 51), 24),
        ("superfusion", (45, 51), 16),
        ("sdnet", (45, 51), 16),
        ("seafusion", (45, 51), 24),
        ("tardal", (45, 51), 24),
        ("lrrnet", (45, 51), 24),
        ("reconet", (45, 51), 24),
        ("didfuse", (45, 51), 24),
        ("sage", (45, 51), 7),
        ("dlf", (139, 147), 7),
        ("swinfusion", (11, 245), 11),
        ("swinfusion", (245, 11), 11),
    ],
)
def test_tiles_do_not_change_the_result(method, shape, tile, checkpoint, monkeypatch):
    declared = methods()[method]
    a, b = noise(*shape) / 255 * declared.scale
    whole = declared.function(a, b, weights=checkpoint(method))
    monkeypatch.setattr(module_of(method), "TILE", tile)
    monkeypatch.setattr(module_of("superfusion"), "BAND", tile)
    tiled = declared.function(a, b, weights=checkpoint(method))
    white = np.ptp(whole) if method == "lrrnet" else declared.scale  # LRRNet has no fixed scale
    assert np.abs(tiled - whole).max() < 1e-5 * white


@pytest.mark.parametrize(
    "method", ["densefuse", "fusiongan", "superfusion", "u2fusion", "sdnet", "mufusion", "matr"]
)
def test_the_declared_parameter_count(method, checkpoint):
    network = module_of(method).build(checkpoint(method))
    assert sum(tensor.numel() for tensor in network.parameters()) == methods()[method].parameters


@pytest.mark.parametrize("method", NETWORKS)
@pytest.mark.parametrize("name", ["x.pth", "x.mat", "x.safetensors"])
@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1\n"])
def test_a_foreign_file_is_an_error(method, name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} is not a .* checkpoint"):
        fuse(method, *noise(128, 128), weights=tmp_path / name)


@pytest.mark.parametrize(
    ("bias", "cause"),
    [
        (None, "no tensor conv4.conv2d.bias"),
        (torch.zeros(3), r"shape \(3,\), not \(16,\)"),
        (torch.full([16], torch.nan), "NaN"),
        (Fraction(1, 2), "plain tensors"),
    ],
)
def test_a_damaged_checkpoint_is_an_error(bias, cause, checkpoint, tmp_path):
    state = torch.load(checkpoint("densefuse"), map_location="cpu") | {"conv4.conv2d.bias": bias}
    torch.save(state, tmp_path / "damaged.pth")
    with pytest.raises(InputError, match=cause):
        fuse("densefuse", *noise(16, 16), weights=tmp_path / "damaged.pth")

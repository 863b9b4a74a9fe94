"""CDDFuse and EMMA against their authors' networks, both filled with formula weights."""

from importlib import import_module

import numpy as np
import pytest
import torch
from shared_files import SHARED, needs

from fusionmetrics.methods import fuse, methods

needs_references = needs("reference/networks/CDDFuse", "reference/networks/EMMA")


def reference(method, crop):
    return np.load(SHARED / "reference/networks" / methods()[method].label / f"{crop}.npz")


def in_float64(method, weights, a, b):
    network = import_module(f"fusionmetrics.methods.networks.{method}.network").build(weights)
    images = (a, b, b) if method == "cddfuse" else (a, b)
    with torch.inference_mode():
        return network(*(torch.from_numpy(image / 255)[None, None] for image in images))[
            0, 0
        ].numpy()


@needs_references
@pytest.mark.parametrize("crop", ["even", "odd"])
@pytest.mark.parametrize(
    ("method", "options", "array", "tolerance"),
    [
        ("cddfuse", {}, "out", 5e-5),
        ("cddfuse", {"model": "ivf-medical"}, "out_sum", 5e-5),
        ("cddfuse", {"model": "mif"}, "out_none", 5e-5),
        ("emma", {}, "out", 5e-6),
    ],
)
def test_loader_and_network_in_float32(method, options, array, tolerance, crop, checkpoint):
    saved = reference(method, crop)
    a, b = saved["ir"] / 255, saved["vis"] / 255
    fused = methods()[method].function(a, b, weights=checkpoint(method), **options)
    assert np.abs(fused - saved[array]).max() < tolerance


@needs_references
@pytest.mark.parametrize("crop", [pytest.param("even", marks=pytest.mark.slow), "odd"])
@pytest.mark.parametrize("method", ["cddfuse", "emma"])
def test_network_in_float64(method, crop, checkpoint):
    saved = reference(method, crop)
    fused = in_float64(method, checkpoint(method), saved["ir"], saved["vis"])
    assert np.abs(fused - saved["out"]).max() < 1e-9


@needs_references
@pytest.mark.parametrize("method", ["cddfuse", "emma"])
def test_the_step_to_8_bits_is_the_authors(method, checkpoint):
    saved = reference(method, "odd")
    fused = fuse(method, saved["ir"], saved["vis"], weights=checkpoint(method))
    assert (
        np.abs(fused - 255 * (saved["out"] - saved["out"].min()) / np.ptp(saved["out"])).max()
        < 0.51
    )

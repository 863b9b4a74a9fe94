"""Networks on formula weights: against their authors' code, and against committed values.

The authors' outputs are of TNO crops, which may not be committed. `formula/outputs.csv` is a pin of
our own output on a synthetic pair, from version 0.1.0, which agreed with the authors' programs.
"""

import csv
from pathlib import Path

import numpy as np
import pytest
import torch
from formula_weights import FORMULA, formula_tensors
from shared_files import SHARED, needs

from fusionmetrics.methods import fuse, methods
from fusionmetrics.methods.networks.checkpoints import Checkpoint, convolution
from fusionmetrics.methods.networks.fusiongan.network import FusionGAN
from fusionmetrics.methods.networks.superfusion.network import SuperFusion
from fusionmetrics.methods.networks.swinfusion.network import SwinFusion

CLASSES = {"fusiongan": FusionGAN, "superfusion": SuperFusion, "swinfusion": SwinFusion}
needs_references = needs(*(f"reference/networks/{each.__name__}" for each in CLASSES.values()))


def synthetic_pair():
    """37×53, with ramps, edges and fine texture, in whole-number arithmetic."""
    y, x = np.mgrid[:37, :53]
    a = 3 * x + 2 * y + (7 * x * x + 13 * y * y + x * y) % 23
    b = 150 * ((x // 9 + y // 7) % 2) + (x * y * (x + 3 * y)) % 97
    return a.astype(np.uint8), b.astype(np.uint8)


@pytest.mark.parametrize("method", [*CLASSES, "densefuse", "u2fusion", "dlf"])
def test_the_committed_values(method, checkpoint):
    with (FORMULA / "outputs.csv").open() as file:
        rows = list(csv.DictReader(file))
    declared = methods()[method]
    a, b = (source / 255 * declared.scale for source in synthetic_pair())
    fused = declared.function(a, b, weights=checkpoint(method)) / declared.scale
    ours = [fused[int(row["row"]), int(row["column"])] for row in rows]
    expected = [float(row[method]) for row in rows]
    assert np.std(expected) > 0.01
    np.testing.assert_allclose(ours, expected, rtol=0, atol=2.5e-5)
    assert declared.revision == 1, "Pin the values of the new revision."


def reference(method, crop):
    """Infrared, visible and the authors' output, with FusionGAN's moved from −1..1 to 0..1."""
    saved = np.load(SHARED / "reference/networks" / CLASSES[method].__name__ / f"{crop}.npz")
    out = (saved["out"] + 1) / 2 if method == "fusiongan" else saved["out"]
    return saved["ir"], saved["vis"], out


def error(method, ours, theirs):
    return np.abs(ours - theirs).max() * (2 if method == "fusiongan" else 1)


@needs_references
@pytest.mark.parametrize("crop", ["even", "odd"])
@pytest.mark.parametrize("method", CLASSES)
def test_loader_and_network_in_float32(method, crop, checkpoint):
    a, b, expected = reference(method, crop)
    fused = methods()[method].function(a / 255, b / 255, weights=checkpoint(method))
    assert error(method, fused, expected) < 5e-5


@needs_references
@pytest.mark.parametrize("crop", ["even", "odd"])
@pytest.mark.parametrize("method", CLASSES)
def test_network_in_float64(method, crop):
    arrays = formula_tensors(method)
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    for i in range(1, 6) if method == "fusiongan" else ():
        kernel, bias = (arrays[f"fusion_model/layer{i}/{kind}{i}"] for kind in "wb")
        tensors |= convolution(f"layer{i}", kernel, bias)
    network = CLASSES[method](Checkpoint(method, Path(), tensors))
    *sources, expected = reference(method, crop)
    with torch.inference_mode():
        fused = network(*(torch.from_numpy(source / 255)[None, None] for source in sources))
    assert error(method, fused[0, 0].numpy(), expected) < 1e-9


@needs_references
@pytest.mark.parametrize("method", CLASSES)
def test_the_step_to_8_bits_is_the_authors(method, checkpoint):
    a, b, y = reference(method, "odd")
    if method == "fusiongan":
        y = (y - y.min()) / np.ptp(y)
    fused = fuse(method, a, b, weights=checkpoint(method))
    assert np.abs(fused - 255 * y.clip(0, 1)).max() < 0.52


def test_swinfusion_reads_tensors_under_params(checkpoint, tmp_path):
    torch.save({"params": torch.load(checkpoint("swinfusion"))}, tmp_path / "G.pth")
    a, b = (image[:16, :16] for image in synthetic_pair())
    bare = fuse("swinfusion", a, b, weights=checkpoint("swinfusion"))
    assert np.array_equal(fuse("swinfusion", a, b, weights=tmp_path / "G.pth"), bare)


@pytest.mark.parametrize("level", [0, 77, 255])
def test_fusiongan_does_not_stretch_rounding_noise_into_a_picture(level, checkpoint):
    flat = np.full((37, 53), level, np.uint8)
    assert np.ptp(fuse("fusiongan", flat, flat, weights=checkpoint("fusiongan"))) == 0

import hashlib
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from formula_weights import vgg_layers
from mirror import serving
from safetensors.torch import save_file
from scipy.ndimage import uniform_filter
from shared_files import SHARED, needs
from torch.nn import functional

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images import load_image
from fusionmetrics.methods import fuse, methods, resolve
from fusionmetrics.methods.transforms.tikhonov import tikhonov_split

dlf = methods()["dlf"].function
A, B = np.random.default_rng(0).random((2, 37, 53))


def activities(detail, gains):
    x, first, found = torch.from_numpy(detail * np.reshape(gains, (3, 1, 1))), True, []
    for layer in vgg_layers():
        if layer is None:
            x, first = functional.max_pool2d(x, 2, ceil_mode=True), True
            continue
        x = functional.conv2d(x, *(torch.from_numpy(array).double() for array in layer), padding=1)
        if first:
            found.append(uniform_filter(x.abs().sum(0).numpy(), 3, mode="constant"))
        x, first = x.relu(), False
    return found


def plain_dlf(a, b, gains):
    """The published steps, one by one, in float64."""
    (base_a, detail_a), (base_b, detail_b) = tikhonov_split(a), tikhonov_split(b)
    candidates = []
    for level, (in_a, in_b) in enumerate(
        zip(activities(detail_a, gains), activities(detail_b, gains), strict=True)
    ):
        share = np.kron(in_a / (in_a + in_b), np.ones((2**level,) * 2))[: len(a), : a.shape[1]]
        candidates.append(share * detail_a + (1 - share) * detail_b)
    return (base_a + base_b) / 2 + np.max(candidates, axis=0)


def test_matconvnet_weights(checkpoint):
    fused = dlf(A, B, weights=checkpoint("dlf"))
    assert np.abs(fused - plain_dlf(A, B, [1, 1, 1])).max() < 1e-6
    assert np.abs(fused - (A + B) / 2).mean() > 1e-3


@pytest.mark.parametrize(("name", "save"), [("vgg.pth", torch.save), ("v.safetensors", save_file)])
def test_torchvision_weights_are_called_a_substitute(name, save, tmp_path):
    state = {"classifier.0.bias": torch.zeros(4096)}
    for index, layer in zip(
        [0, 2, 5, 7, 10, 12, 14, 16, 19], filter(None, vgg_layers()), strict=True
    ):
        state[f"features.{index}.weight"], state[f"features.{index}.bias"] = map(
            torch.tensor, layer
        )
    save(state, tmp_path / name)
    with pytest.warns(InputWarning, match="substitute weights"):
        fused = dlf(A, B, weights=tmp_path / name)
    gains = 1 / (255 * np.array([0.229, 0.224, 0.225]))
    assert np.abs(fused - plain_dlf(A, B, gains)).max() < 1e-6


def test_the_download_says_its_size_first(checkpoint, tmp_path, monkeypatch, capsys):
    """On a file of the same layout. The real one has not been opened."""
    content, method = checkpoint("dlf").read_bytes(), methods()["dlf"]
    stand_in = replace(
        method.weights, url=GITHUB + "vgg.mat", sha256=hashlib.sha256(content).hexdigest()
    )
    choice = replace(resolve("dlf"), method=replace(method, weights=stand_in))
    with serving(monkeypatch, tmp_path) as mirror:
        mirror.files[stand_in.url] = content[:-1]
        with pytest.raises(InputError, match="does not match the pinned hash"):
            fuse(choice, A, B, data_range=1)
        assert not stand_in.present()
        assert capsys.readouterr().err.startswith("The DLF weights are a download of about 535 MB")
        mirror.files[stand_in.url] = content
        fused = fuse(choice, A, B, data_range=1)
    assert np.array_equal(fused, fuse("dlf", A, B, data_range=1, weights=checkpoint("dlf")))


def test_a_file_placed_by_hand_need_not_be_the_pinned_edition(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_WEIGHTS", str(tmp_path))
    (tmp_path / "DLF").mkdir()
    placed = shutil.copy(checkpoint("dlf"), tmp_path / "DLF/imagenet-vgg-verydeep-19.mat")
    expected = fuse("dlf", A, B, data_range=1, weights=checkpoint("dlf"))
    assert np.array_equal(fuse("dlf", A, B, data_range=1), expected)
    placed.write_bytes(placed.read_bytes()[:100_000])
    with pytest.raises(InputError, match="not a usable VGG-19 checkpoint"):
        fuse("dlf", A, B, data_range=1)


@needs("data/tno21", "reference/fused/tno21/DLF")
@pytest.mark.parametrize("number", [1, 11])
def test_the_authors_images_lie_between_our_detail_layers(number):
    """Whatever VGG-19 says, the fused detail is a mixture of the two, so this tests the rest."""
    (base_a, detail_a), (base_b, detail_b) = (
        tikhonov_split(load_image(SHARED / f"data/tno21/IV_images/{kind}{number}.png").pixels / 1)
        for kind in ("IR", "VIS")
    )
    published = load_image(SHARED / f"reference/fused/tno21/DLF/{number:02}.png").pixels
    low, high = ((base_a + base_b) / 2 + f(detail_a, detail_b) for f in (np.minimum, np.maximum))
    assert np.all(
        (low.clip(0, 255) - 0.501 <= published) & (published <= high.clip(0, 255) + 0.501)
    )

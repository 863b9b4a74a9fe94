from dataclasses import asdict

import numpy as np
import pytest
import scipy.io
import torch
from pictures import scene
from scipy import ndimage
from shared_files import SHARED, needs
from skimage import data

from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.errors import InputError
from fusionmetrics.methods import methods
from fusionmetrics.methods.networks.siamese import SHIPPED_WEIGHTS, inference, weight_map
from fusionmetrics.methods.networks.siamese.network import build
from fusionmetrics.methods.networks.siamese.training import (
    TRAINING_PHOTOGRAPHS,
    VALIDATION_PHOTOGRAPHS,
    classify,
    draw_patches,
    read_photographs,
)
from fusionmetrics.methods.training import weight_file
from fusionmetrics.methods.training.recipes import recipe_for

LIU = SHARED / "weights/CNN/cnnmodel.mat"


@needs("data/tno21", "data/harvard-ct-mri", "weights/CNN/cnnmodel.mat")
@pytest.mark.parametrize(
    ("dataset", "pair", "expected"),
    [
        ("tno21", "01", (0.34927, 0.90664, 0.45766)),
        ("harvard-ct-mri", "16003", (0.55331, 0.50298, 1)),
    ],
)
def test_lius_weights_give_the_reference_map(dataset, pair, expected):
    found = next(p for p in open_dataset(dataset, "all").pairs if p.id == pair)
    omega = weight_map(found.a.read().pixels / 255, found.b.read().pixels / 255, LIU)
    assert (omega.mean(), omega[0, 0], omega[128, 128]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("size", "tile"), [((15, 15), 128), ((37, 50), 128), ((37, 50), 7)])
def test_the_map_is_the_mean_of_the_covering_scores_whatever_the_tiles(size, tile):
    # Faint, so that the scores do not saturate.
    a, b = (scene(seed, size) / 255 / 8 for seed in (0, 1))
    with torch.no_grad():
        outputs = build(SHIPPED_WEIGHTS).double()(*(torch.tensor(x)[None, None] for x in (a, b)))
    total, count = np.zeros(size), np.zeros(size)
    for (i, j), score in np.ndenumerate(outputs.softmax(dim=1)[0, 1].numpy()):
        total[2 * i : 2 * i + 16, 2 * j : 2 * j + 16] += score
        count[2 * i : 2 * i + 16, 2 * j : 2 * j + 16] += 1
    assert 0.01 < np.mean(total / count) < 0.99
    omega = inference.weight_map(a, b, SHIPPED_WEIGHTS, tile)
    np.testing.assert_allclose(omega, total / count, atol=1e-5)


def test_the_shipped_network_is_right_on_97_percent_of_held_out_pairs():
    assert not set(VALIDATION_PHOTOGRAPHS) & set(TRAINING_PHOTOGRAPHS)
    photographs = read_photographs(VALIDATION_PHOTOGRAPHS)
    with torch.no_grad():
        patches = draw_patches(photographs, 500, np.random.default_rng(99))
        outputs, classes = classify(build(SHIPPED_WEIGHTS), patches)
    assert (outputs.argmax(dim=1) == classes).float().mean() >= 0.97


def test_the_map_finds_the_half_that_is_in_focus():
    sharp = data.gravel()[:48, :96] / 255
    blurred = ndimage.gaussian_filter(sharp, 2)
    left = np.arange(96) < 48
    omega = weight_map(
        np.where(left, sharp, blurred), np.where(left, blurred, sharp), SHIPPED_WEIGHTS
    )
    assert omega[:, :36].min() > 0.9
    assert omega[:, 60:].max() < 0.1


def test_a_blurred_patch_is_cut_from_the_blurred_photograph():
    photograph = scene(0, (17, 60))
    versions = [photograph.astype(float)]
    for _ in range(5):
        versions.append(ndimage.gaussian_filter(versions[-1], 2, radius=3))
    windows = np.lib.stride_tricks.sliding_window_view(np.round(versions), (16, 16), (1, 2))
    for pair in (255 * draw_patches([photograph], 10, np.random.default_rng(0))).swapaxes(0, 1):
        turns = [np.rot90(pair, turn, axes=(1, 2)) for turn in range(4)]
        assert any(
            (np.isclose(windows[0], sharp) & np.isclose(windows[1:], blurred)).all((3, 4)).any()
            for sharp, blurred in turns
        )


def test_flat_images_cannot_be_learned_from():
    with pytest.raises(InputError, match="almost flat"):
        draw_patches([np.zeros((20, 20))], 1, np.random.default_rng(0))


def test_the_shipped_file_is_small_and_was_made_with_the_papers_settings():
    tensors, record = weight_file.read(SHIPPED_WEIGHTS, "siamese")
    recipe = recipe_for("lsist-cnn")
    assert (record["recipe"], record["step"]) == (asdict(recipe), recipe.steps)
    assert (recipe.batch, recipe.momentum, recipe.weight_decay) == (128, 0.9, 1e-5)
    assert SHIPPED_WEIGHTS.stat().st_size < 3e6
    assert methods()["lsist-cnn"].parameters == sum(t.numel() for t in tensors.values())


@pytest.mark.parametrize(
    "write", [lambda path: path.write_text("<html>"), lambda path: scipy.io.savemat(path, {"D": 1})]
)
def test_another_mat_file_is_an_error(write, tmp_path):
    write(tmp_path / "other.mat")
    with pytest.raises(InputError, match=r"other\.mat"):
        weight_map(np.zeros((16, 16)), np.zeros((16, 16)), tmp_path / "other.mat")

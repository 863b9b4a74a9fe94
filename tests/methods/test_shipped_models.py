"""What both papers' models promise, whatever they are given."""

from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from pictures import scene

from fusionmetrics.errors import InputError
from fusionmetrics.methods import fuse, methods
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.training import weight_file

MODELS = {"grpafusion": "grpafusion", "lsist-cnn": "siamese"}
each_model = pytest.mark.parametrize("method", MODELS)
PAIR = scene(0, (32, 32)), scene(1, (32, 32))


@each_model
@pytest.mark.parametrize("size", [(32, 32), (33, 47), (90, 32)])
def test_any_size(method, size):
    a, b = scene(0, size), scene(1, size)
    fused = fuse(method, a, b)
    assert (fused.shape, fused.dtype) == (size, np.uint8)
    assert np.corrcoef(fused.ravel(), np.maximum(a, b).ravel())[0, 1] > 0.6


@each_model
def test_a_black_pair_stays_black(method):
    black = np.zeros((40, 40), np.uint8)
    assert not fuse(method, black, black).any()


@pytest.mark.parametrize(
    ("method", "level", "ripple"),
    [("lsist-cnn", 100, 0), ("lsist-cnn", 255, 0), ("grpafusion", 100, 0), ("grpafusion", 255, 2)],
)
def test_a_flat_pair_keeps_its_level(method, level, ripple):
    flat = np.full((40, 40), level, np.uint8)
    assert np.abs(fuse(method, flat, flat).astype(int) - level).max() <= ripple


@each_model
@pytest.mark.parametrize("colours", [(True, False), (False, True), (True, True)])
def test_colour_in_gives_colour_out(method, colours):
    fused = fuse(method, *(scene(i, (32, 40), colour) for i, colour in enumerate(colours)))
    assert fused.shape == (32, 40, 3)
    assert np.ptp(fused, axis=2).mean() > 20


def missing(path, tensors, record):
    pass


def cut_short(path, tensors, record):
    weight_file.write(path, tensors, record)
    path.write_bytes(path.read_bytes()[:-100])


def someone_elses(path, tensors, record):
    safetensors.torch.save_file(tensors, path)


def another_networks(path, tensors, record):
    weight_file.write(path, tensors, record | {"network": "other"})


def from_the_future(path, tensors, record):
    weight_file.write(path, tensors, record | {"format": weight_file.FORMAT + 1})


def lacking_a_layer(path, tensors, record):
    weight_file.write(path, dict(list(tensors.items())[1:]), record)


def not_finite(path, tensors, record):
    weight_file.write(path, {name: t * torch.nan for name, t in tensors.items()}, record)


@each_model
@pytest.mark.parametrize(
    "spoil",
    [
        missing,
        cut_short,
        someone_elses,
        another_networks,
        from_the_future,
        lacking_a_layer,
        not_finite,
    ],
)
def test_a_wrong_weight_file_is_an_error_that_names_it(method, spoil, tmp_path):
    path = tmp_path / "wrong.safetensors"
    spoil(path, *weight_file.read(methods()[method].weights, MODELS[method]))
    with pytest.raises(InputError, match=r"wrong\.safetensors"):
        fuse(method, *PAIR, weights=path)


def test_a_file_that_changes_is_read_again(tmp_path):
    tensors, record = weight_file.read(methods()["grpafusion"].weights, "grpafusion")
    path = tmp_path / "mine.safetensors"
    weight_file.write(path, tensors, record)
    assert fuse("grpafusion", *PAIR, weights=path).std() > 0
    weight_file.write(path, {name: 0 * tensor for name, tensor in tensors.items()}, record)
    assert (fuse("grpafusion", *PAIR, weights=path) == 128).all()


def test_a_file_in_the_first_format_still_opens():
    # A narrow network after 200 steps. The levels are a pin of our own output from that release.
    path = Path(__file__).parent / "training" / "format-1.safetensors"
    fused = fuse("grpafusion", *PAIR, weights=path)
    np.testing.assert_allclose(fused[4::8, 12], [177, 140, 182, 158], atol=1)


@each_model
def test_the_callers_torch_settings_neither_matter_nor_change(method, monkeypatch):
    expected = fuse(method, *PAIR)
    runtime._load.cache_clear()
    monkeypatch.setenv("FUSIONMETRICS_THREADS", "1")
    threads, random_state = torch.get_num_threads(), torch.get_rng_state()
    with torch.autocast("cpu"):
        np.testing.assert_allclose(fuse(method, *PAIR).astype(int), expected, atol=1)
    assert torch.get_num_threads() == threads
    assert torch.equal(torch.get_rng_state(), random_state)


def test_an_unusable_device_is_an_error(monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_DEVICE", "abacus")
    with pytest.raises(InputError, match="abacus"):
        fuse("grpafusion", *PAIR)


@each_model
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu(method, monkeypatch):
    on_gpu = fuse(method, *PAIR).astype(int)
    monkeypatch.setenv("FUSIONMETRICS_DEVICE", "cpu")
    assert np.abs(on_gpu - fuse(method, *PAIR)).mean() < 0.05

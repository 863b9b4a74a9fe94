"""SeAFusion, TarDAL, LRRNet, ReCoNet and DIDFuse."""

import shutil

import numpy as np
import pytest
import torch
from pictures import scene
from shared_files import SHARED, needs

from fusionmetrics.errors import InputError
from fusionmetrics.images import grey, load_image
from fusionmetrics.methods import fuse, methods
from fusionmetrics.methods.networks.layers import normalise_

NETWORKS = ["SeAFusion", "TarDAL", "LRRNet", "ReCoNet", "DIDFuse"]
REFERENCES = {
    **{name: f"{name}/tno21-{{:02}}.png" for name in NETWORKS},
    "TarDAL": "TarDAL/tno21-{:02}_tardal.png",
    "TarDAL[model=tardal+]": "TarDAL/tno21-{:02}_tardal-plus.png",
    "TarDAL[model=tardal++]": "TarDAL/tno21-{:02}_tardal-plus-plus.png",
}
PAIR = scene(0, (16, 16)), scene(1, (16, 16))


@needs("data/tno21", "reference/recent", *(f"weights/{name}" for name in NETWORKS))
@pytest.mark.parametrize("number", [1, 11])
@pytest.mark.parametrize("method", REFERENCES)
def test_the_authors_images(method, number):
    sources = [SHARED / f"data/tno21/IV_images/{kind}{number}.png" for kind in ("IR", "VIS")]
    theirs = load_image(SHARED / "reference/recent" / REFERENCES[method].format(number)).pixels
    difference = np.abs(fuse(method, *sources).astype(int) - grey(theirs))
    assert difference.max() <= 1
    assert np.mean(difference == 0) >= 0.999


def test_normalising_in_place_is_instance_normalisation():
    torch.manual_seed(0)
    x, scale = 3 + torch.randn(1, 4, 19, 7).double(), torch.randn(4).double()
    expected = torch.nn.functional.instance_norm(x, weight=scale)
    torch.testing.assert_close(normalise_(x, scale[:, None, None]), expected)


def test_tardal_refuses_at_once_what_memory_cannot_hold(checkpoint, monkeypatch):
    needed = methods()["tardal"].bytes_per_pixel * PAIR[0].size
    memory = type("Memory", (), {"total": needed - 1, "available": needed - 1})
    monkeypatch.setattr("psutil.virtual_memory", memory)
    with pytest.raises(InputError, match="tardal needs about"):
        fuse("tardal", *PAIR, weights=checkpoint("tardal"))


def test_didfuse_finds_its_decoder_beside_its_encoder(checkpoint, tmp_path):
    encoder = shutil.copy(checkpoint("didfuse"), tmp_path / "Encoder_mine.pkl")
    with pytest.raises(InputError, match=r"Save them as .*Decoder_mine\.pkl"):
        fuse("didfuse", *PAIR, weights=encoder)
    torch.save({"weight": torch.load(encoder), "epoch": 1}, tmp_path / "Decoder_mine.pkl")
    expected = fuse("didfuse", *PAIR, weights=checkpoint("didfuse"))
    assert np.array_equal(fuse("didfuse", *PAIR, weights=encoder), expected)

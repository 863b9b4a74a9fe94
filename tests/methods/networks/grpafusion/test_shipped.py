"""The shipped weights, through `fuse`."""

from dataclasses import asdict
from itertools import combinations
from typing import get_args

import numpy as np
import pytest
import torch
from pictures import scene
from shared_files import needs

from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.errors import InputError
from fusionmetrics.images import grey
from fusionmetrics.methods import fuse, methods, resolve
from fusionmetrics.methods.networks.grpafusion import inference
from fusionmetrics.methods.networks.grpafusion.loss import content_target, fusion_loss
from fusionmetrics.methods.networks.grpafusion.method import Variant, shipped_weights
from fusionmetrics.methods.training import weight_file
from fusionmetrics.methods.training.recipes import recipe_for

VARIANTS = get_args(Variant)


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_file_is_small_and_was_made_by_its_recipe_to_the_end(variant):
    path = shipped_weights(variant)
    record = weight_file.read(path, "grpafusion")[1]
    recipe = recipe_for("grpafusion", variant=variant)
    assert record["recipe"] == asdict(recipe)
    assert record["step"] == recipe.steps
    assert (record["data"]["name"], record["data"]["training"]) == ("roadscene", 180)
    assert path.stat().st_size < 3e6
    assert resolve("grpafusion", variant=variant).weights == path


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_run_records_each_variants_true_size_and_data(variant):
    size = sum(p.numel() for p in inference.build(shipped_weights(variant)).parameters())
    described = resolve("grpafusion", variant=variant).describe()
    assert described["parameters"] == size
    assert described["trained_on"] == ["roadscene:train"]
    assert variant != "full" or methods()["grpafusion"].parameters == size


def test_the_variants_differ():
    results = [fuse("grpafusion", scene(0), scene(1), variant=variant) for variant in VARIANTS]
    assert all((x != y).any() for x, y in combinations(results, 2))


def test_a_variant_and_a_file_exclude_each_other():
    with pytest.raises(InputError, match="not both"):
        fuse("grpafusion", scene(0), scene(1), variant="no-psa", weights=shipped_weights("full"))


@needs("data/roadscene")
def test_the_loss_on_validation_pairs_is_well_below_the_content_targets():
    losses = []
    for pair in open_dataset("roadscene", "validation").pairs:
        a, b = (grey(source.read().pixels) for source in (pair.a, pair.b))
        fused, a, b = (torch.tensor(x / 255)[None, None] for x in (fuse("grpafusion", a, b), a, b))
        outputs = fused, content_target(a, b, "level-map")
        losses.append([fusion_loss(y, a, b, "level-map").item() for y in outputs])
    network, target = np.mean(losses, axis=0)
    assert len(losses) == 21
    assert network < 0.95 * target
    assert network < 0.09019  # that of the 8-bit results, before the border is mended

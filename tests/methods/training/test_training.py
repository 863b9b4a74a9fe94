import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from pictures import scene

from fusionmetrics.errors import InputError
from fusionmetrics.methods import fuse
from fusionmetrics.methods.networks.siamese import training as siamese_training
from fusionmetrics.methods.training import data as reading
from fusionmetrics.methods.training import weight_file
from fusionmetrics.methods.training.data import TrainingData
from fusionmetrics.methods.training.recipes import recipe_for
from fusionmetrics.methods.training.train import train

PAIRS = [(scene(2 * i, (24, 32)), scene(2 * i + 1, (24, 32), colour=True)) for i in range(4)]
DATA = TrainingData("scenes", PAIRS[:3], PAIRS[3:])
TINY = recipe_for("grpafusion", steps=4, side=16)
TINY_SIAMESE = recipe_for("lsist-cnn", steps=4, batch=4)


@pytest.fixture(autouse=True)
def few_patches(monkeypatch):
    monkeypatch.setattr(siamese_training, "VALIDATION_PLACES", 16)
    monkeypatch.setattr(siamese_training, "TRAINING_PHOTOGRAPHS", ("text.png",))
    monkeypatch.setattr(siamese_training, "VALIDATION_PHOTOGRAPHS", ("coins.png",))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "new" / "weights.safetensors"


def stop_after(steps, recipe, out, force=False):
    def interrupt(record):
        if record["step"] == steps:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(recipe, DATA, out, force=force, on_step=interrupt)


def same_weights(first, second, network):
    x, y = (weight_file.read(path, network)[0] for path in (first, second))
    return all(torch.equal(x[name], y[name]) for name in x)


@pytest.mark.parametrize("recipe", [TINY, TINY_SIAMESE], ids=lambda recipe: recipe.network)
def test_a_resumed_run_ends_exactly_like_an_unbroken_one(recipe, out):
    unbroken = train(recipe, DATA, out.with_stem("unbroken"))
    stop_after(2, recipe, out)
    assert not out.exists()
    seen = []
    resumed = train(recipe, DATA, out, on_step=lambda record: seen.append(record["step"]))
    assert seen == [2, 3, 4]
    assert resumed["curve"] == unbroken["curve"]
    assert same_weights(out, out.with_stem("unbroken"), recipe.network)
    assert sorted(path.stem for path in out.parent.iterdir()) == ["unbroken", "weights"]


def test_the_seed_matters_and_the_callers_random_numbers_do_not_move(out):
    state = torch.get_rng_state()
    train(TINY, DATA, out)
    train(replace(TINY, seed=1), DATA, out.with_stem("other"))
    assert not same_weights(out, out.with_stem("other"), "grpafusion")
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    ("method", "recipe"),
    [("grpafusion", replace(TINY, steps=150)), ("lsist-cnn", replace(TINY_SIAMESE, steps=20))],
)
def test_the_validation_loss_falls_and_the_file_fuses(method, recipe, out):
    losses = [point["validation loss"] for point in train(recipe, DATA, out)["curve"]]
    assert losses[-1] < 0.7 * losses[0]
    assert (fuse(method, *PAIRS[0], weights=out) != fuse(method, *PAIRS[0])).any()


@pytest.mark.parametrize(
    ("recipe", "data", "cause"),
    [(replace(TINY, rate=1e-4), DATA, "recipe"), (TINY, replace(DATA, training=PAIRS[1:]), "data")],
)
def test_a_checkpoint_of_another_run_is_left_alone(recipe, data, cause, out):
    stop_after(1, TINY, out)
    with pytest.raises(InputError, match=rf"other settings \({cause}\)"):
        train(recipe, data, out)
    assert train(TINY, DATA, out)["step"] == 4


def test_weights_are_never_overwritten_nor_shared_with_a_second_run(out):
    def second_run(record):
        with pytest.raises(InputError, match="Another run"):
            train(TINY, DATA, out)

    train(TINY, DATA, out, on_step=second_run)
    with pytest.raises(InputError, match="exists already"):
        train(TINY, DATA, out)


def test_force_replaces_the_weights_only_when_the_new_ones_are_ready(out):
    out.parent.mkdir()
    out.write_text("mine")
    stop_after(2, TINY, out, force=True)
    assert out.read_text() == "mine"
    seen = []
    train(TINY, DATA, out, force=True, on_step=lambda record: seen.append(record["step"]))
    assert seen == [2, 3, 4]
    assert weight_file.read(out, "grpafusion")[1]["step"] == 4


def test_a_file_that_appears_during_training_is_kept_and_so_is_the_training(out):
    with pytest.raises(InputError, match="created during training"):
        train(TINY, DATA, out, on_step=lambda record: out.write_text("mine"))
    assert out.rename(out.with_name("moved")).read_text() == "mine"
    seen = []
    train(TINY, DATA, out, on_step=lambda record: seen.append(record["step"]))
    assert seen == [4]


@pytest.mark.parametrize("kind", ["text", "finished weights", "another run's"])
def test_a_file_in_the_checkpoints_place_is_replaced_only_with_force(kind, out):
    checkpoint = out.with_name("weights.safetensors.checkpoint")
    stop_after(1, replace(TINY, seed=1), out)
    if kind == "text":
        checkpoint.write_text("mine")
    elif kind == "finished weights":
        train(TINY, DATA, out.with_stem("finished"))
        out.with_stem("finished").replace(checkpoint)
    content = checkpoint.read_bytes()
    with pytest.raises(InputError, match="--force"):
        train(TINY, DATA, out)
    assert checkpoint.read_bytes() == content
    assert len(train(TINY, DATA, out, force=True)["curve"]) == 4


def test_a_place_that_cannot_be_written_is_refused_before_training(out):
    out.parent.write_text("a file, not a folder")
    with pytest.raises(InputError, match="Cannot write"):
        train(TINY, DATA, out)


def test_a_checkpoint_in_the_first_format_resumes_to_the_same_result(out):
    """Version 0.1.0 wrote the file after step 2. The losses are a pin of its own steps 3 and 4."""
    out.parent.mkdir()
    shutil.copy(Path(__file__).with_name("format-1.checkpoint"), f"{out}.checkpoint")
    seen = []
    record = train(
        replace(TINY, channels=32, psa=False),
        DATA,
        out,
        on_step=lambda record: seen.append(record["step"]),
    )
    assert seen == [2, 3, 4]
    losses = [point["validation loss"] for point in record["curve"]]
    assert losses[2:] == pytest.approx([0.51664394, 0.51741982], rel=1e-5)


def test_a_run_that_diverges_writes_no_weights(out):
    with pytest.raises(InputError, match="diverged"):
        train(replace(TINY, rate=1e20), DATA, out)
    assert not out.exists()


def test_pairs_too_small_or_too_many_are_refused(out):
    with pytest.raises(InputError, match="at least 48×48"):
        train(replace(TINY, side=48), DATA, out)
    with pytest.raises(InputError, match="8 GB"):
        reading.read_pairs([(scene(0, (1024, 1280)),) * 2] * 12_000, 48, resize=False)
    with pytest.raises(InputError, match="8 GB"):  # a small first pair does not hide the rest
        reading.read_pairs([PAIRS[0]] + [(scene(0, (1024, 1280)),) * 2] * 12_000, 16, resize=False)


def test_the_papers_recipe():
    recipe = recipe_for("grpafusion", "paper")
    assert (recipe.side, recipe.batch, recipe.epochs, recipe.clip) == (256, 4, 4, None)
    assert {recipe.rate_at(step, 100) for step in range(100)} == {1e-4}
    assert reading.read_pairs(PAIRS, recipe.side, recipe.resize)[0].shape == (2, 256, 256)


def test_an_epoch_shows_every_pair_once_and_unchanged():
    pairs = [np.full((2, 8, 8), level, np.uint8) for level in range(6)]
    recipe = recipe_for("grpafusion", "paper")
    levels = 255 * np.concatenate([recipe.batch_at(pairs, step)[0, :, 0, 0] for step in range(3)])
    first, second = levels.reshape(2, 6)
    np.testing.assert_allclose(np.sort([first, second]), [range(6)] * 2)
    assert (first != second).any()


def test_epochs_set_the_length(out):
    assert train(recipe_for("grpafusion", "paper", side=16), DATA, out)["step"] == 3


def test_both_sources_are_cut_and_flipped_alike():
    pairs = [np.stack([scene(0)] * 2)]
    recipe = replace(TINY, relit_share=0, flat_share=0)
    batches = np.array([recipe.batch_at(pairs, step) for step in range(5)])
    np.testing.assert_array_equal(batches[:, 0], batches[:, 1])
    assert len(np.unique(batches[:, 0].reshape(10, -1), axis=0)) == 10


def test_flat_crops_hold_one_level_for_each_source_from_black_to_white():
    recipe, pairs = replace(TINY, flat_share=1), [np.stack([scene(0)] * 2)]
    batches = np.array([recipe.batch_at(pairs, step) for step in range(30)])
    assert not np.ptp(batches, axis=(3, 4)).any()
    assert (batches.min(), batches.max()) == (0, 1)
    assert (batches[:, 0] != batches[:, 1]).any()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("recipe", [TINY, TINY_SIAMESE], ids=lambda recipe: recipe.network)
def test_a_gpu_follows_the_cpu(recipe, out):
    curves = [
        train(recipe, DATA, out.with_stem(name), device=name)["curve"] for name in ("cpu", "cuda")
    ]
    assert curves[1][-1] == pytest.approx(curves[0][-1], rel=1e-2)

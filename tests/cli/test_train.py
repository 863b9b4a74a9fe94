import pytest
from command_line import call, refusal
from pictures import save, scene

from fusionmetrics.benchmark import run
from fusionmetrics.methods.training import weight_file


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_weights_trained_on_the_demo_can_be_used(tmp_path):
    status, out, err = call(
        "train", "grpafusion", "--dataset", "demo", "--steps", 2, "--variant", "no-psa"
    )
    assert status == 0
    assert "Starting at step 0 of 2, with 5 to learn from and 1 held out" in err
    assert "Step 1 of 2: training loss" in err
    assert out.startswith("Step 2 of 2")
    sources = [save(tmp_path / f"{seed}.png", scene(seed)) for seed in (0, 1)]
    assert (
        call("fuse", "grpafusion[weights=grpafusion.safetensors]", *sources, "-o", "f.png").status
        == 0
    )
    assert not weight_file.read(tmp_path / "grpafusion.safetensors", "grpafusion")[1]["recipe"][
        "psa"
    ]


def test_a_file_is_replaced_only_with_force(tmp_path):
    (tmp_path / "grpafusion.safetensors").write_text("mine")
    command = "train", "grpafusion", "--dataset", "demo", "--steps", 1, "--limit", 1
    assert "--force" in refusal(*command)
    assert (tmp_path / "grpafusion.safetensors").read_text() == "mine"
    assert call(*command, "--force").status == 0
    assert weight_file.read(tmp_path / "grpafusion.safetensors", "grpafusion")[1]["step"] == 1


@pytest.mark.parametrize(("learned", "flagged"), [("train", ["train"]), ("all", ["train", "test"])])
def test_a_leaderboard_flags_the_pairs_that_a_users_weights_have_seen(tmp_path, learned, flagged):
    for seed, source in enumerate(("ir", "vi")):
        for number, split in enumerate(["train"] * 3 + ["test"] * 2):
            save(tmp_path / f"mine/{split}/{source}/{number}.png", scene(seed + number, (48, 48)))
    training = "--dataset", "mine", "--split", learned, "--steps", 1, "--variant", "no-psa"
    assert call("train", "grpafusion", *training).status == 0
    method = "Own=grpafusion[weights=grpafusion.safetensors]"
    for split in ("train", "test"):
        done = run("mine", method, metrics="en", split=split, out=split, controls=False, jobs=1)
        assert done.methods["Own"].trained_on_these_pairs is (split in flagged)
        assert done.methods["Own"].parameters == 29_597


def test_the_papers_recipe_on_an_llvip_folder_leaves_its_test_pairs_alone(tmp_path):
    for seed, source in enumerate(("infrared", "visible")):
        for number, split in enumerate(["train"] * 3 + ["test"] * 2):
            save(
                tmp_path / "LLVIP" / source / split / f"19000{number}.jpg",
                scene(2 * number + seed, colour=True),
            )
    arguments = "--dataset", "LLVIP", "--recipe", "paper", "--steps", 1, "--batch", 1
    assert call("train", "grpafusion", *arguments).status == 0
    record = weight_file.read(tmp_path / "grpafusion.safetensors", "grpafusion")[1]
    assert (record["data"]["training"], record["data"]["validation"]) == (2, 1)
    assert record["recipe"]["channels"] == 128


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["adf"], "grpafusion"),
        (["grpafusion", "--recipe", "best"], "shipped"),
        (["grpafusion", "--variant", "no-such"], "no-psa"),
        (["lsist-cnn", "--variant", "no-psa"], "no variants"),
        (["grpafusion", "--steps", 0], "above 0"),
        (["grpafusion", "--rate", "nan"], "above 0"),
        (["grpafusion", "--seed", -1], "seed"),
        (["grpafusion", "--device", "abacus"], "abacus"),
        (["grpafusion", "--split", "train"], "train"),
    ],
)
def test_mistakes(arguments, words):
    assert words in refusal("train", *arguments, "--dataset", "demo")

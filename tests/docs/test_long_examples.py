"""The manual's `console` blocks, which need public data, a cluster or many minutes.

Each fusionmetrics command runs, cut to its first pairs and steps, with made-up files for those
that a reader would supply, and a cluster on loopback. The commands that build, install or test
the project cannot run inside its tests, so what they name is checked.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from unittest.mock import MagicMock

import pytest
from command_line import call
from dask_cluster import local_cluster
from formula_weights import checkpoint_for
from labelled_runs import coco_results, make_labelled_run, scenes, write_json, write_yolo
from pages import PAGES, blocks, files_of
from pictures import save, scene
from shared_files import REPOSITORY, needs

from fusionmetrics.benchmark import load_run

SHORTENED = {
    "run": ["--limit", "1", "--jobs", "1", "--metrics", "en", "--no-controls"],
    "reproduce": ["--limit", "1", "--jobs", "1"],
    "train": ["--limit", "2", "--steps", "1", "--batch", "2"],
}
COMMANDS = sorted(
    {
        tuple(shlex.split(line.removeprefix("python -m "), comments=True))
        for page in PAGES
        for _, code in blocks(page, "console")
        for line in re.findall(r"^ *\$ (?:\w+=\S+ )*(.*)", code.replace("\\\n", ""), re.M)
    }
)


def each_use_of(program, tasks=False):
    uses = [command[1:] for command in COMMANDS if command[0] == program]
    uses = [words for words in uses if (words[0] in ("detect", "segment")) == tasks]
    cases = [pytest.param(words, marks=[pytest.mark.slow] * is_slow(words)) for words in uses]
    return pytest.mark.parametrize("arguments", cases, ids=" ".join)


def is_slow(words):
    """These start a process for each of several networks, even on one pair."""
    several_networks = re.search(r"learned|lsist-cnn,|grpafusion,", " ".join(words))
    return words[0] == "reproduce" or bool(several_networks)


def test_no_program_is_overlooked():
    tested = {"fusionmetrics", "make", "pytest", "pip", "dask", "cat", "python"}
    assert {command[0] for command in COMMANDS} == tested


@needs("data/tno21", "data/roadscene", "data/harvard-ct-mri", "weights")
@each_use_of("fusionmetrics")
def test_our_commands_run(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (name, source) in enumerate([("ir", "infrared"), ("vis", "visible")]):
        save(tmp_path / f"{name}.png", scene(seed))
        for number, split in enumerate(["train", "train", "test"]):
            save(tmp_path / f"LLVIP/{source}/{split}/19000{number}.jpg", scene(seed + number))
    (tmp_path / "mine.py").write_text(files_of("docs/tutorial.md")["mine.py"])
    if "RoadScene.pth" in " ".join(arguments):
        checkpoint_for("superfusion", tmp_path).rename("RoadScene.pth")
    arguments = ["LLVIP" if word.upper().endswith("/LLVIP") else word for word in arguments]
    with ExitStack() as stack:
        if "--scheduler" in arguments:
            address, _ = stack.enter_context(local_cluster(tmp_path, workers=1))
            arguments[arguments.index("--scheduler") + 1] = address
        status, out, err = call(*arguments, *SHORTENED.get(arguments[0], []))
    assert status == 0, err
    assert out


@pytest.fixture(scope="module")
def labelled_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    make_labelled_run(folder, count=2)
    for old, new in {"run": "runs/mine", "data": "my-data", "data/masks": "predicted/dwt"}.items():
        shutil.copytree(folder / old, folder / new)
    write_json(folder / "dwt.json", coco_results(scenes(2)))
    write_yolo(folder / "yolo/ir", {"1": [(0, 3, 3, 10, 12, 0.9)]})
    return folder


@each_use_of("fusionmetrics", tasks=True)
def test_the_task_commands_run(arguments, labelled_folder, monkeypatch):
    """With a function in the place of the hub's model, which a slow test runs."""
    monkeypatch.chdir(labelled_folder)
    uses_hub = arguments[0] == "detect" and "--predictions" not in arguments
    status, out, err = call(*arguments, *["--detector", "models.py:detect"] * uses_hub)
    assert status == 0, err
    assert out


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@each_use_of("make")
def test_make_has_the_target(arguments):
    assert subprocess.check_output(["make", "--dry-run", *arguments], cwd=REPOSITORY)


def test_the_named_tests_and_scripts_exist():
    words = {word.split("::")[0] for command in COMMANDS for word in command}
    paths = [word for word in words if word.startswith(("tests/", "tools/"))]
    assert paths
    assert [path for path in paths if not (REPOSITORY / path).exists()] == []


@each_use_of("pip")
def test_the_extras_exist(arguments):
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert arguments[-1] in {".", *(f".[{extra}]" for extra in project["optional-dependencies"])}


@each_use_of("dask")
def test_dask_has_the_options(arguments):
    """The addresses stand for a reader's machines, so they are never used."""
    usage = subprocess.check_output(
        [sys.executable, "-m", "dask", arguments[0], "--help"], text=True
    )
    assert all(word in usage for word in arguments if word.startswith("--"))


def test_the_slurm_script_runs_with_a_local_cluster_in_slurms_place(tmp_path, monkeypatch):
    (block,) = (
        code for _, code in blocks("docs/how-to/use-a-cluster.md", "console") if "$ cat" in code
    )
    script = re.sub(r"^\$.*", "", block, flags=re.M).replace("/shared/llvip", "demo")
    monkeypatch.chdir(tmp_path)
    with local_cluster(tmp_path, workers=1) as (address, _):
        jobqueue = MagicMock()
        jobqueue.SLURMCluster().__enter__().scheduler_address = address
        monkeypatch.setitem(sys.modules, "dask_jobqueue", jobqueue)
        exec(script, {})
    assert load_run("runs/llvip").failures == []

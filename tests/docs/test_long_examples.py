"""The manual's `console` blocks, which need public data, a cluster or many minutes.

Each fusionmetrics command runs, cut to its first pairs and steps, with made-up files for those
that a reader would supply, and a cluster on loopback. The commands that build, install or test
the project cannot run inside its tests, so what they name is checked.
"""

import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from unittest.mock import MagicMock

import pytest
from command_line import call
from dask_cluster import local_cluster
from formula_weights import checkpoint_for
from pages import PAGES, blocks
from pictures import save, scene
from shared_files import REPOSITORY, needs_shared

from fusionmetrics.benchmark import load_run

SHORTENED = {
    "run": ["--limit", "1", "--jobs", "1"],
    "reproduce": ["--limit", "1", "--jobs", "1"],
    "train": ["--limit", "2", "--steps", "1", "--batch", "2"],
}
COMMANDS = sorted(
    {
        tuple(shlex.split(line, comments=True))
        for page in PAGES
        for _, code in blocks(page, "console")
        for line in re.findall(r"^ *\$ (?:\w+=\S+ )*(.*)", code.replace("\\\n", ""), re.M)
    }
)


def each_use_of(program):
    return pytest.mark.parametrize(
        "arguments", [command[1:] for command in COMMANDS if command[0] == program], ids=" ".join
    )


def test_no_program_is_overlooked():
    tested = {"fusionmetrics", "make", "pytest", "pip", "dask", "cat", "python"}
    assert {command[0] for command in COMMANDS} == tested


@needs_shared
@each_use_of("fusionmetrics")
def test_our_commands_run(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (name, source) in enumerate([("ir", "infrared"), ("vis", "visible")]):
        save(tmp_path / f"{name}.png", scene(seed))
        for number, split in enumerate(["train", "train", "test"]):
            save(tmp_path / f"LLVIP/{source}/{split}/19000{number}.jpg", scene(seed + number))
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


@each_use_of("make")
def test_make_has_the_target(arguments):
    assert subprocess.check_output(["make", "--dry-run", *arguments], cwd=REPOSITORY)


@each_use_of("pytest")
def test_the_named_tests_exist(arguments):
    paths = [REPOSITORY / word for word in arguments if word.startswith("tests/")]
    assert paths
    assert all(path.exists() for path in paths)


@each_use_of("pip")
def test_the_extras_exist(arguments):
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    assert arguments[-1] in {".", *(f".[{extra}]" for extra in project["optional-dependencies"])}


@each_use_of("dask")
def test_dask_has_the_options(arguments):
    """The addresses stand for a reader's machines, so they are never used."""
    usage = subprocess.check_output(
        [sys.executable, "-m", "dask", arguments[0], "--help"], text=True
    )
    assert all(word in usage for word in arguments if word.startswith("--"))


def test_the_slurm_script_runs_with_a_local_cluster_in_slurms_place(tmp_path, monkeypatch):
    (block,) = (code for _, code in blocks("docs/cluster.md", "console") if "$ cat" in code)
    script = re.sub(r"^\$.*", "", block, flags=re.M).replace("/shared/llvip", "demo")
    monkeypatch.chdir(tmp_path)
    with local_cluster(tmp_path, workers=1) as (address, _):
        jobqueue = MagicMock()
        jobqueue.SLURMCluster().__enter__().scheduler_address = address
        monkeypatch.setitem(sys.modules, "dask_jobqueue", jobqueue)
        exec(script, {})
    assert load_run("runs/llvip").failures == []

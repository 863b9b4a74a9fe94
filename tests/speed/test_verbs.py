"""Whole commands in a new process, against the import of the libraries that they cannot avoid."""

import os
import subprocess
import sys
import timeit
from functools import cache, partial
from itertools import count

import pytest
from made_datasets import photographs
from shared_files import needs
from speed_inputs import READY, SIZES, at_home, data_range, grid

import fusionmetrics as fm

VGA = SIZES["640x480"]


def python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)


verb = partial(python, "-m", "fusionmetrics")
IMPORTS = "import numba, scipy.fft"
imports = partial(python, "-c", IMPORTS)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A, B and the fused image as files of a one-pair dataset, and the options that they need."""

    @cache
    def written(kind, shape):
        roles = "data/ir", "data/vi", "fused"
        folder = photographs(tmp_path_factory.mktemp(kind), 1, shape, kind, roles)
        paths = [next((folder / role).iterdir()) for role in roles]
        return paths, ["--data-range", "1"] * (kind == "float")

    return written


@pytest.fixture
def fresh(tmp_path):
    """Names that no earlier round has used."""
    numbers = count()
    return lambda suffix="": tmp_path / f"{next(numbers)}{suffix}"


@grid()
@pytest.mark.parametrize("metrics", [None, pytest.param("all", marks=pytest.mark.slow)])
def test_score_verb(compare, files, kind, size, metrics):
    (a, b, fused), options = files(kind, SIZES[size])
    scoring = partial(fm.score, a, b, fused=fused, metrics=metrics, data_range=data_range(kind))
    command = partial(verb, "score", a, b, fused, *options, *["--metrics", metrics] * bool(metrics))
    allowed = 2 * min(timeit.repeat(imports, number=1, repeat=2))
    allowed += min(timeit.repeat(scoring, number=1, repeat=2))
    compare(command, allowed, "twice the imports plus the scoring", budget=1, expected=allowed)


def test_the_very_first_score(compare, files, fresh):
    command = partial(verb, "score", *files("natural", VGA)[0])
    done = compare(lambda: command(NUMBA_CACHE_DIR=str(fresh())), 20, "20 s", 1, expected=20)
    assert b"Compiling" in done.stderr


@grid()
def test_fuse_verb(on_grid, files, fresh):
    def fusing(kind, shape):
        (a, b, _), options = files(kind, shape)
        return lambda: verb("fuse", "adf", a, b, "-o", fresh(".png"), *options)

    on_grid(fusing, imports, IMPORTS)


@pytest.mark.slow
@pytest.mark.parametrize("method", READY)
def test_fuse_verb_with(compare, files, fresh, method):
    (a, b, _), _ = files("natural", SIZES["256x256"])
    compare(lambda: verb("fuse", method, a, b, "-o", fresh(".png")), imports, IMPORTS)


@grid(quick=at_home)
def test_match_verb(on_grid, files):
    def matching(kind, shape):
        paths, options = files(kind, shape)
        return partial(verb, "match", *paths, "psnr=63.6", "ssim=1.03", "qabf=0.5", *options)

    on_grid(matching, imports, IMPORTS)


@pytest.fixture
def running(files):
    def command(kind, shape):
        (a, _, _), options = files(kind, shape)
        given = "--dataset", a.parents[1], "--methods", "dwt", "--no-controls", *options
        return partial(verb, "run", *given, "--out")

    return command


@grid(quick=at_home)
def test_run_verb(on_grid, running, fresh):
    def into_a_new_folder(kind, shape):
        command = running(kind, shape)
        return lambda: command(fresh())

    on_grid(into_a_new_folder, imports, IMPORTS)


@pytest.mark.parametrize(("controls", "budget"), [("--no-controls", 1.4), ("--controls", 3)])
def test_run_on_results_against_score(compare, tmp_path, fresh, controls, budget):
    roles = "data/ir", "data/vi", "fused"
    photographs(tmp_path, 120, VGA, "colour", roles)
    a, b, fused = (tmp_path / role for role in roles)
    both_cores = partial(verb, FUSIONMETRICS_THREADS="2")
    scoring = partial(both_cores, "score", a, b, fused, "--profile", "cddfuse")
    options = "--dataset", a.parent, "--results", fused, "--profile", "cddfuse", controls, "--out"
    compare(lambda: both_cores("run", *options, fresh()), scoring, "score", budget)


@grid(quick=at_home)
def test_report_verb(on_grid, running, fresh):
    def reporting(kind, shape):
        running(kind, shape)(run := fresh())
        return lambda: verb("report", run, "--out", fresh())

    on_grid(reporting, imports, IMPORTS)


@pytest.mark.slow
def test_train_verb(compare, fresh):
    command = partial(verb, "train", "grpafusion", "--dataset", "demo", "--steps", 20, "--out")
    compare(
        lambda: command(fresh(".safetensors")),
        partial(python, "-c", "import torch"),
        "import torch",
    )


@needs("data/tno21", "data/harvard-ct-mri")
@pytest.mark.slow
@pytest.mark.parametrize("paper", ["grpafusion", "lsist-cnn"])
def test_reproduce_verb(compare, fresh, paper):
    compare(lambda: verb("reproduce", paper, "--limit", 1, "--out", fresh()))


@pytest.mark.parametrize("command", ["--help", "list metrics", "list methods", "list datasets"])
def test_light_verbs(command, compare):
    compare(partial(verb, *command.split()), imports, IMPORTS)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's account of memory")
@pytest.mark.parametrize("kind", ["natural", "16-bit"])
def test_memory_at_25_megapixels(files, capsys, kind):
    paths, _ = files(kind, (5000, 5000))
    program = (
        "import atexit, pathlib, sys; from fusionmetrics.cli import main;"
        "atexit.register(lambda: print(pathlib.Path('/proc/self/status').read_text())); main()"
    )
    status = python("-c", program, "score", *paths, FUSIONMETRICS_THREADS="2").stdout.decode()
    gigabytes = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    with capsys.disabled():
        print(f"\nscore at 25 megapixels, {kind}: {gigabytes:.2f} GB at the peak")
    assert gigabytes < 2.5

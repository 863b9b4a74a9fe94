"""Whole commands in a new process, against the import of the libraries that they cannot avoid."""

import os
import subprocess
import sys
import timeit
from functools import partial
from itertools import count

import pytest
from made_datasets import photographs
from pictures import save
from shared_files import needs_shared
from speed_inputs import KINDS, SIZES, data_range, triple

import fusionmetrics as fm

CASES = [("natural", size) for size in SIZES] + [(kind, "640x480") for kind in KINDS[1:]]


def python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)


verb = partial(python, "-m", "fusionmetrics")
IMPORTS = "import numba, scipy.fft"
imports = partial(python, "-c", IMPORTS)


def files(folder, kind, shape):
    suffix = ".tif" if kind == "float" else ".png"
    paths = [save(folder / f"{n}{suffix}", image) for n, image in enumerate(triple(kind, shape))]
    return paths, ["--data-range", "1"] * (kind == "float")


@pytest.mark.parametrize(("kind", "size"), CASES)
def test_score_verb(compare, tmp_path, kind, size):
    (a, b, fused), options = files(tmp_path, kind, SIZES[size])
    scoring = partial(fm.score, a, b, fused=fused, data_range=data_range(kind))
    allowed = 2 * min(timeit.repeat(imports, number=1, repeat=3))
    allowed += min(timeit.repeat(scoring, number=1, repeat=2))
    command = partial(verb, "score", a, b, fused, *options)
    compare(command, allowed, "twice the imports plus the scoring", budget=1)


def test_the_very_first_score(compare, tmp_path):
    paths, _ = files(tmp_path, "natural", SIZES["640x480"])
    caches = (str(tmp_path / f"cache-{number}") for number in count())
    done = compare(lambda: verb("score", *paths, NUMBA_CACHE_DIR=next(caches)), 20, "20 s", 1)
    assert b"Compiling" in done.stderr


@pytest.mark.parametrize("size", SIZES)
def test_fuse_verb(compare, tmp_path, size):
    (a, b, _), _ = files(tmp_path, "natural", SIZES[size])
    results = (tmp_path / f"fused-{number}.png" for number in count())
    compare(lambda: verb("fuse", "adf", a, b, "-o", next(results)), imports, IMPORTS)


def test_match_verb(compare, tmp_path):
    paths, _ = files(tmp_path, "natural", SIZES["640x480"])
    compare(partial(verb, "match", *paths, "psnr=63.6", "ssim=1.03", "qabf=0.5"), imports, IMPORTS)


@pytest.mark.parametrize("size", ["640x480", pytest.param("12MP", marks=pytest.mark.slow)])
def test_run_verb(compare, tmp_path, size):
    data = photographs(tmp_path / "data", 2, SIZES[size])
    folders = (tmp_path / f"run-{number}" for number in count())
    command = partial(verb, "run", "--dataset", data, "--methods", "dwt", "--no-controls", "--out")
    compare(lambda: command(next(folders)), imports, IMPORTS)


@pytest.mark.slow
def test_train_verb(compare, tmp_path):
    results = (tmp_path / f"{number}.safetensors" for number in count())
    command = partial(verb, "train", "grpafusion", "--dataset", "demo", "--steps", 20, "--out")
    compare(lambda: command(next(results)), partial(python, "-c", "import torch"), "import torch")


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("paper", ["grpafusion", "lsist-cnn"])
def test_reproduce_verb(compare, tmp_path, paper):
    folders = (tmp_path / str(number) for number in count())
    compare(lambda: verb("reproduce", paper, "--limit", 1, "--out", next(folders)))


@pytest.mark.parametrize("command", ["--help", "list metrics", "list methods", "list datasets"])
def test_light_verbs(command, compare):
    compare(partial(verb, *command.split()), imports, IMPORTS)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's account of memory")
@pytest.mark.parametrize("kind", ["natural", "16-bit"])
def test_memory_at_25_megapixels(tmp_path, capsys, kind):
    paths, _ = files(tmp_path, kind, (5000, 5000))
    program = (
        "import atexit, pathlib, sys; from fusionmetrics.cli import main;"
        "atexit.register(lambda: print(pathlib.Path('/proc/self/status').read_text())); main()"
    )
    status = python("-c", program, "score", *paths, FUSIONMETRICS_THREADS="2").stdout.decode()
    gigabytes = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    with capsys.disabled():
        print(f"\nscore at 25 megapixels, {kind}: {gigabytes:.2f} GB at the peak")
    assert gigabytes < 2.5

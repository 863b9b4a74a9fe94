"""What the harness adds to its methods and metrics."""

import hashlib
import time
from itertools import count

import pytest
from made_datasets import photographs
from speed_inputs import SIZES

import fusionmetrics as fm
from fusionmetrics.benchmark import run
from fusionmetrics.images import load_image, write_image
from fusionmetrics.methods import resolve

METHODS = ["dwt", "dct", "average"]
PAIRS = {"256x256": 16, "640x480": 6, "1280x1024": 2}


@pytest.fixture
def new_run(tmp_path):
    folders = (tmp_path / f"run-{number}" for number in count())
    return lambda data, methods: run(data, methods, out=next(folders), controls=False, jobs=1)


def plain_loop(data, out):
    """The seconds that methods and metrics take without the harness, and those of image files."""
    choices, computing, start = list(map(resolve, METHODS)), 0, time.perf_counter()
    for file in (data / "ir").iterdir():
        a, b = load_image(file), load_image(data / "vi" / file.name)
        begun = time.perf_counter()
        scorer = fm.Scorer(a, b)
        results = [choice.fuse(a, b) for choice in choices]
        list(map(scorer, results))
        computing += time.perf_counter() - begun
        for method, result in zip(METHODS, results, strict=True):
            write_image(out / method / file.name, result)
    return computing, time.perf_counter() - start - computing


@pytest.mark.parametrize("size", PAIRS)
def test_harness_overhead(compare, new_run, tmp_path, size):
    data = photographs(tmp_path / "data", PAIRS[size], SIZES[size])
    new_run(data, METHODS)
    computing, files = min(plain_loop(data, tmp_path / "plain") for _ in range(3))
    budget = round(1 + 0.15 * computing / (computing + files), 3)  # 15%, image files aside
    compare(lambda: new_run(data, METHODS), computing + files, "a plain loop", budget)


def test_four_further_methods(compare, new_run, tmp_path):
    data = photographs(tmp_path / "data", 6, SIZES["640x480"])
    five = [f"dwt[levels={levels}]" for levels in range(2, 7)]
    new_run(data, five)
    first = lambda: new_run(data, ["dwt[levels=4]"])  # noqa: E731
    compare(lambda: new_run(data, five), first, "one method", budget=1 + 4 * 0.75)


def test_a_finished_run_again(compare, tmp_path):
    data = photographs(tmp_path / "data", 100, SIZES["640x480"])

    def again():
        return run(data, ["average"], metrics="en", out=tmp_path / "run")

    def hash_inputs():
        return [hashlib.sha256(file.read_bytes()).digest() for file in data.rglob("*.png")]

    again()
    compare(again, hash_inputs, "hashing its inputs")

"""What the harness adds to its methods and metrics."""

import hashlib
import time
from functools import partial
from itertools import count

import pytest
from made_datasets import photographs
from speed_inputs import READY, SIZES, data_range, grid

import fusionmetrics as fm
from fusionmetrics.benchmark import run
from fusionmetrics.images import load_image, write_image
from fusionmetrics.methods import methods, resolve

METHODS = ["dwt", "dct", "average"]
PAIRS = {"256x256": 16, "640x480": 6, "1280x1024": 2, "12MP": 1}


@pytest.fixture
def new_run(tmp_path):
    folders = (tmp_path / f"run-{number}" for number in count())
    return lambda data, methods, **options: run(
        data, methods, out=next(folders), controls=False, jobs=1, **options
    )


def plain_loop(data, methods, out, **options):
    """The seconds that methods and metrics take without the harness, and those of image files."""
    choices, computing, start = list(map(resolve, methods)), 0, time.perf_counter()
    for file in (data / "ir").iterdir():
        a, b = (load_image(data / role / file.name, options["data_range"]) for role in ("ir", "vi"))
        begun = time.perf_counter()
        scorer = fm.Scorer(a, b, metrics=options.get("metrics"))
        results = [choice.fuse(a, b) for choice in choices]
        list(map(scorer, results))
        computing += time.perf_counter() - begun
        for method, result in zip(methods, results, strict=True):
            write_image(out / method / f"{file.stem}.png", result)
    return computing, time.perf_counter() - start - computing


@pytest.fixture
def overhead(compare, new_run, tmp_path):
    def measure(methods, kind, size, pairs, **options):
        options["data_range"] = data_range(kind)
        small = photographs(tmp_path / "small", 1, (192, 192), kind)
        new_run(small, methods, **options)
        plain_loop(small, methods, tmp_path / "plain", **options)
        data = photographs(tmp_path / "data", pairs, SIZES[size], kind)
        loop = partial(plain_loop, data, methods, tmp_path / "plain", **options)
        computing, files = min(loop() for _ in range(1 if size == "12MP" else 2))
        total = computing + files
        budget = round(1 + 0.15 * computing / total, 3)  # 15%, image files aside
        call = partial(new_run, data, methods, **options)
        compare(call, total, "a plain loop", budget, expected=total)

    return measure


@grid()
def test_harness_overhead(overhead, kind, size):
    overhead(METHODS, kind, size, PAIRS[size])


@pytest.mark.slow
@pytest.mark.parametrize("method", READY)
def test_harness_overhead_with_every_metric(overhead, method):
    overhead([method], "natural", "256x256", 1 if methods()[method].weights else 8, metrics="all")


def test_four_further_methods(compare, new_run, tmp_path):
    data = photographs(tmp_path / "data", 6, SIZES["640x480"])
    five = [f"dwt[levels={levels}]" for levels in range(2, 7)]
    new_run(data, five)
    first = lambda: new_run(data, ["dwt[levels=4]"])  # noqa: E731
    compare(lambda: new_run(data, five), first, "one method", budget=1 + 4 * 0.75)


@pytest.mark.parametrize(("size", "pairs"), [("640x480", 100), ("1280x1024", 50), ("12MP", 5)])
def test_a_finished_run_again(compare, tmp_path, size, pairs):
    data = photographs(tmp_path / "data", pairs, SIZES[size])

    def again():
        return run(data, ["average"], metrics="en", out=tmp_path / "run")

    def hash_inputs():
        return [hashlib.sha256(file.read_bytes()).digest() for file in data.rglob("*.png")]

    again()
    compare(again, hash_inputs, "hashing its inputs")
